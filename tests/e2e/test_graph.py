"""`elsewise graph`, as a user runs it."""

import pytest

ROUTING = """\
    dag {
      verifier [exposure]
      success [outcome]
      complexity -> {verifier success}
      flag -> verifier -> retries -> success
    }
"""


@pytest.fixture
def routing(cli):
    return cli.write("routing.dag", ROUTING)


def test_the_marked_effect_gets_its_adjustment_sets_and_instruments(cli, routing):
    result = cli.ok("graph", routing)
    assert result["adjustment_sets"] == [["complexity"]]
    assert result["instruments"] == [{"name": "flag", "given": []}]
    assert result["unadjusted"]["path"] == "verifier <- complexity -> success"


def test_a_mediator_is_refused_with_its_path_and_the_way_out(cli, routing):
    text = cli.text("graph", routing, "--adjust", "complexity,retries", status=3).stdout
    assert "'retries', a mediator" in text
    assert "verifier -> retries -> success" in text
    assert "enough to adjust for complexity" in text
    assert cli.ok("graph", routing, "--adjust", "complexity")["check"]["valid"]


def test_an_effect_that_nothing_identifies_is_refused(cli, routing):
    assert cli.ok("graph", routing, "--latent", "complexity")["adjustment_sets"] == []
    assert cli("graph", routing, "--latent", "complexity,flag", status=3)["instruments"] == []


def test_separation_comes_with_the_path_that_breaks_it(cli, routing):
    assert cli.ok("graph", routing, "--from", "flag", "--to", "complexity")["separated"]
    opened = cli.ok("graph", routing, "--from", "flag", "--to", "complexity", "--given", "retries")
    assert opened["path"] == "flag -> verifier <- complexity"


def test_a_misspelt_node_suggests_the_nearest(cli, routing):
    assert "complexity" in cli("graph", routing, "--adjust", "complexty", status=2)["remedy"]


def test_a_graph_saved_on_windows_reads_the_same(cli, routing):
    expected = cli.ok("graph", routing).json
    routing.write_bytes(ROUTING.replace("\n", "\r\n").encode("utf-8-sig"))
    assert cli.ok("graph", routing).json == expected
    assert cli.ok("graph", "-", input=ROUTING).json == expected
    routing.write_bytes(ROUTING.encode("utf-16"))
    assert "UTF-16" in cli("graph", routing, status=2)["error"]
