"""Reading scenario files: mistakes, the forms that people write, and the schema."""

import json
import re

import jsonschema
import pytest
import yaml
from bank import EMPTY_ACCOUNT
from conftest import ROOT

SCHEMA = json.loads((ROOT / "tools/python/elsewise/scenario.schema.json").read_text())
EXPECT = "expect:\n  pass_rate: {at_least: 0.8}\n"
GOOD = EMPTY_ACCOUNT + EXPECT

MISTAKES = [
    (GOOD.replace("result", "reslt"), 5, "Did you mean 'result'?"),
    (GOOD.replace("pass_rate", "passrate"), 7, "Did you mean 'pass_rate'?"),
    (GOOD.replace("at_least", "atleast"), 7, "Did you mean 'at_least'?"),
    (GOOD.replace("0.8", "80%"), 7, "a number from 0 to 1"),
    (GOOD.replace("{at_least: 0.8}", "0.8"), 7, "{at_least: 0.8}"),
    (GOOD + "at: 3\n", 8, "given twice"),
    (GOOD + "budget: 50\n", 8, "{trials: N}"),
    (GOOD + "randomness: pared\n", 8, "paired"),
    (GOOD + "prompt: '@absent.txt'\n", 8, "absent.txt"),
    (GOOD + "state: ../up\n", 8, "inside the workspace"),
    (GOOD + "tags: [a\nseed: 1", 9, "not YAML"),
    ('{"run": "bill",\n "expect": {"called": "pay"}},', 2, "a stray comma"),
    (GOOD + "matrix: {model: []}", 8, "empty"),
    (GOOD + "seed:\u00a01\ntags: a", 9, "no-break"),
    (GOOD + "also: &loop [*loop]", 8, "nests too deeply"),
    (GOOD.replace("at: tool:lookup\n", ""), 4, "needs 'at'"),
    (EMPTY_ACCOUNT, 1, "needs 'expect'"),
    (EMPTY_ACCOUNT + "expect: {called: []}", 6, "never fail"),
    (GOOD.replace("tool:lookup", "tool:lokup"), 4, "lookup"),
    (GOOD.replace("run: bill", "run: bil"), 2, "Did you mean 'bill'?"),
    (EMPTY_ACCOUNT + "expect: {never_called: pays}", 6, "Did you mean 'pay'?"),
    ("run: bill\nexpect: {effect: {at_least: 0}}", 2, "nothing is changed"),
    (f"{GOOD}---\n{GOOD}", 9, "also called"),
]


def test_a_mistake_gets_its_line_and_the_way_out(bank):
    for text, line, advice in MISTAKES:
        bank.cli.write("suite.yaml", text)
        message = bank.cli.text("test", "suite.yaml", status=2).stderr
        assert f"suite.yaml:{line}: " in message
        assert advice in message


def names_in(bank, content):
    (bank.workspace / "suite.yaml").write_bytes(content)
    return [each["name"] for each in bank.cli.ok("test", "suite.yaml", "--list")["scenarios"]]


def test_a_file_reads_alike_however_it_was_saved(bank):
    text = GOOD.replace("empty account", "café")
    forms = [
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        json.dumps(yaml.safe_load(text)).encode(),
    ]
    assert [names_in(bank, form) for form in forms] == [["café"]] * 3


def test_a_matrix_crosses_its_lists_and_anchors_are_followed(bank):
    text = """
    - &first {name: a, run: bill, at: 2, expect: {called: pay}, matrix: {model: [x, y], result: [{n: 1}, '']}}
    - {<<: *first, name: b, matrix: [{name: down, error: '503'}, {result: 7}]}
    """
    assert names_in(bank, text.encode()) == [
        'a [model=x, result={"n":1}]',
        "a [model=x, result=]",
        'a [model=y, result={"n":1}]',
        "a [model=y, result=]",
        "b [down]",
        "b [result=7]",
    ]


@pytest.mark.parametrize(
    ("part", "source"), [("scenario", "scenario_file.cpp"), ("expect", "expectation_file.cpp")]
)
def test_the_schema_has_the_readers_keys(part, source):
    code = (ROOT / "harness/experiment/suites" / source).read_text()
    if part == "scenario":
        keys = {*re.findall(r'^    \{"(\w+)", (?:\[\]|read_)', code, re.M), "matrix", "scenarios"}
    else:
        keys = set(re.findall(r'"(\w+)"', re.search(r"expect\.allow\(\s*\{(.*?)\}", code, re.S)[1]))
    assert set(SCHEMA["definitions"][part]["properties"]) == keys


def test_the_schema_accepts_the_examples_and_rejects_a_mistake():
    documented = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/scenarios.md").read_text(), re.S)
    examples = [suite.read_text() for suite in ROOT.glob("scenarios/*/suite.yaml")]
    for text in examples + [block for block in documented if "expect:" in block]:
        jsonschema.validate(yaml.safe_load(text), SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(GOOD.replace("at_least", "atleast")), SCHEMA)
