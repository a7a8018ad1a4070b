import random
import re
import subprocess
import sys

import pytest
from conftest import ROOT
from refund.script import CONFUSED, TRUE_EFFECT, policy
from standin import Conversation, Message


def test_the_demo_fails_forks_and_finds_the_true_effect(cli):
    demo = [sys.executable, ROOT / "scenarios" / "refund" / "demo.py"]
    printed = subprocess.run(demo, env=cli.env, capture_output=True, text=True)
    assert printed.returncode == 0, printed.stdout + printed.stderr
    assert re.search(r"Recorded run .* failed\n.*refunded 80.*Forked as .* passed", printed.stdout, re.DOTALL)
    low, high = map(float, re.search(r"interval \[(\S+), (\S+)\]", printed.stdout).groups())
    assert 0 < low < 100 * TRUE_EFFECT < high


@pytest.mark.parametrize("result", ['{"refunded": true}', "no such order", "[]"])
def test_the_demo_s_model_answers_whatever_a_fork_tells_it(result):
    told = Conversation("stand-in", messages=[Message("tool", result, name="lookup")])
    assert policy(told, random.Random(0)) == CONFUSED
