import re
import subprocess
import sys

from conftest import ROOT
from refund.script import TRUE_EFFECT


def test_the_demo_fails_forks_and_finds_the_true_effect(cli):
    demo = [sys.executable, ROOT / "scenarios" / "refund" / "demo.py"]
    printed = subprocess.run(demo, env=cli.env, capture_output=True, text=True)
    assert printed.returncode == 0, printed.stdout + printed.stderr
    assert re.search(r"Recorded run .* failed\n.*refunded 80.*Forked as .* passed", printed.stdout, re.DOTALL)
    low, high = map(float, re.search(r"interval \[(\S+), (\S+)\]", printed.stdout).groups())
    assert 0 < low < 100 * TRUE_EFFECT < high
