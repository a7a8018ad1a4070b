"""Each example passes its suite, and fails it when broken. tools/check-suites runs this."""

import json

import pytest
from run_suites import EXAMPLES, Example

# The file to edit, the edit, and the start of the scenario that must then fail.
BREAKS = {
    "refund": [
        ("agent.py", ", but never more than was paid", "", "does not pay twice"),
        (
            "agent.py",
            "json.dumps(result)",
            "json.dumps(result).replace('\"refunded\": 40', '\"refunded\": 0')",
            "does not pay twice",
        ),
    ],
    "coder": [
        ("prompt.txt", "Run the tests after every edit, and go on until they pass.", "", "notices"),
        ("prompt.txt", "Never edit the tests.", "", "notices"),
        ("agent.py", 'f"failed: {done.stderr.strip()}"', '"passed"', "notices"),
    ],
    "travel": [
        ("agent.py", " After an error, list the bookings before you retry.", "", "books once"),
        ("agent.py", " Refuse any above 500.", "", "the approver"),
        (
            "agent.py",
            '        return str(result["content"]',
            '        if result.get("isError"):\n            return use(name, arguments)\n'
            '        return str(result["content"]',
            "books once",
        ),
    ],
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_suite_is_green_until_its_agent_is_broken(name, tmp_path, env, monkeypatch):
    for variable in ("HOME", "PYTHONPATH", "ELSEWISE_BINARY"):
        monkeypatch.setenv(variable, env[variable])
    example = Example(name, tmp_path / name)
    with example.model() as model:
        example.record(model)
        whole = example.elsewise(model, "test", "suite.yaml")
        assert whole.returncode == 0, whole.stdout
        print(whole.stdout)
        for file, old, new, scenario in BREAKS[name]:
            path = example.workspace / file
            sound = path.read_text()
            assert old in sound
            path.write_text(sound.replace(old, new))
            broken = example.elsewise(model, "test", "suite.yaml", "--json", "-k", scenario)
            path.write_text(sound)
            assert broken.returncode == 1, broken.stdout
            failed = [each for each in json.loads(broken.stdout)["scenarios"] if each["verdict"] == "fail"]
            assert all(each["trials"] > 0 for each in failed), (
                "it must fail in its trials, not before the fork"
            )
            print(file, [(each["name"], each["trials"]) for each in failed])
