"""An agent that starts once gives the same trials as one started for each."""

import shutil

import pytest
from conftest import ROOT
from rig import chancy

AGENT = """
    import subprocess, elsewise
    open("start-up.txt", "a").write("x")
    seen = elsewise.state("seen", [])
    hidden = []

    @elsewise.tool(effects="environment")
    def lookup():
        seen.append(1)
        open("log.txt", "a").write("x")
        return "0.3"

    def main():
        answer = tiny.run(lookup)
        {more}
        trace = len(seen) + len(open("log.txt").read()) + len(open("start-up.txt").read())
        elsewise.outcome(answer == "good", score=trace + elsewise.random().random())

    elsewise.start(main, reentrant={reentrant})
"""
LEAVES_A_FILE = "assert not os.path.exists(os.path.expanduser('~/x')); open(os.path.expanduser('~/x'), 'w')"
LEAVES_A_PROCESS = "subprocess.Popen(['sleep', '60'])"


def trials(rig, *options):
    effect = rig.cli.ok(
        "effect", "run", "--at", 2, "--result", 0.8, "--pairs", 3, "--jobs", 1, "--fresh", *options
    )
    runs = [trial["run"] for each in effect["trials"] for trial in (each["control"], *each["treated"])]
    return [rig.cli.ok("show", run)["outcome"] for run in runs]


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("more", ["pass", LEAVES_A_FILE], ids=["tidy", "leaves a file at home"])
def test_results_are_equal_with_every_shortcut_on_and_off(rig, tmp_path, reentrant, more):
    rig.record(AGENT.format(more=more, reentrant=reentrant), chancy, grade=None)
    (tmp_path / "home" / "x").unlink(missing_ok=True)
    quick = trials(rig)
    assert quick == trials(rig, "--no-shortcuts")
    assert {int(outcome["score"]) for outcome in quick} == {3}


@pytest.mark.parametrize("reentrant", [False, True])
def test_the_agent_is_started_once(rig, reentrant):
    code = "import elsewise\nborn = os.urandom(1)[0] + os.urandom(1)[0] / 256\n"
    code += "def main(): elsewise.outcome(True, score=born) if tiny.run(lookup) else None\n"
    code += f"def lookup(): return '0.3'\nelsewise.start(main, reentrant={reentrant})"
    rig.record(code, chancy, grade=None)
    assert len({outcome["score"] for outcome in trials(rig)}) == 1
    assert len({outcome["score"] for outcome in trials(rig, "--no-shortcuts")}) > 1


@pytest.mark.parametrize("more, restarts", [("import late", 0), (LEAVES_A_FILE, 4), (LEAVES_A_PROCESS, 4)])
def test_restarts_are_counted_and_compiling_a_module_causes_none(rig, tmp_path, more, restarts):
    (tmp_path / "home" / "late.py").touch()
    rig.cli.env["PYTHONPATH"] += f":{tmp_path / 'home'}"
    rig.cli.env.pop("PYTHONDONTWRITEBYTECODE", None)
    rig.record(AGENT.format(more=more, reentrant=False), chancy, grade=None)
    shutil.rmtree(tmp_path / "home" / "__pycache__", ignore_errors=True)
    (tmp_path / "home" / "x").unlink(missing_ok=True)
    assert rig.cli.ok("effect", "run", "--at", 2, "--result", 0.8, "--pairs", 2)["restarts"] == restarts


def test_an_agent_that_is_not_reentrant_after_all_is_refused(rig):
    rig.record(
        AGENT.format(more="hidden.append(1); tiny.say(str(hidden))", reentrant=True), chancy, grade=None
    )
    assert "cannot be reproduced" in rig.cli("effect", "run", "--at", 2, "--result", 1, status=3)["error"]


def test_a_typescript_agent_starts_once_too(rig):
    rig.cli.write(
        "agent.mjs",
        f"""
        import {{ outcome, random, start, state, tool }} from "{ROOT}/tools/typescript/dist/index.js";
        const seen = state("seen", []);
        const look = tool("look", () => seen.push(1));
        let runs = 0;
        await start(async () => {{
          look(), look();
          await new Promise((resolve) => setTimeout(resolve, 1));
          outcome(++runs > 1, look() + random()());
        }});
        """,
    )
    rig.cli.ok("record", "--name", "run", "--", "node", "agent.mjs")
    quick, slow = trials(rig), trials(rig, "--no-shortcuts")
    assert [outcome["score"] for outcome in quick] == [outcome["score"] for outcome in slow]
    assert {outcome["passed"] for outcome in quick} == {True} != {outcome["passed"] for outcome in slow}
