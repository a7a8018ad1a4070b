"""A Ray cluster of two worker nodes gives the numbers of one machine. tools/check-suites runs this."""

import itertools
import os
import tempfile
from pathlib import Path

import pytest
from bank import EMPTY_ACCOUNT, numbers, script
from test_view_guards import ask, job_of

pytest_plugins = ["browser_fixtures"]

SUITE = (
    EMPTY_ACCOUNT
    + """\
budget: {trials: 12}
matrix:
  - {name: rate, expect: {pass_rate: {at_least: 0.4}, file: answer.txt}}
  - {name: effect, write: {note.txt: hello}, expect: {effect: {at_least: -0.1}}}
  - {name: query, expect: {sql: {database: bank.db, query: SELECT count(*) FROM payments, equals: 0}}}
"""
)
EFFECT = ["effect", "bill", "--at", "tool:lookup", "--result", '{"balance": 0}', "--pairs", 24]
ON_RAY = ["--executor", "ray", "--jobs", 4]


@pytest.fixture
def cluster(bank, monkeypatch):
    assert len(Path("/proc/net/route").read_text().splitlines()) <= 1, "run this through tools/check-suites"
    # Without this file Ray's head asks the clouds' metadata services where it is, even with statistics off.
    Path(bank.cli.env["HOME"], "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    bank.cli.env["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # every node's address is then loopback
    with tempfile.TemporaryDirectory() as short_enough_for_sockets:
        bank.cli.env["RAY_TMPDIR"] = short_enough_for_sockets
        for name in set(os.environ) - set(bank.cli.env):
            monkeypatch.delenv(name)
        for name, value in bank.cli.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("PYTEST_CURRENT_TEST", "ray")  # pytest expects to find it again
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            small = {"node_ip_address": "127.0.0.1", "object_store_memory": 80 << 20}
            cluster.add_node(num_cpus=0, include_dashboard=False, **small)
            for _ in range(2):
                cluster.add_node(num_cpus=1, **small)
            bank.cli.env.update(os.environ, RAY_ADDRESS=cluster.address)  # with the settings that Ray chose
            yield cluster
        finally:
            cluster.shutdown()


def findings(result):
    """Without the cost, which counts trials that ran ahead, or twice."""
    costs = ("model_calls", "tokens", "usage", "shared_answers", "repair", "receipt")
    if isinstance(result, dict):
        return {key: findings(value) for key, value in numbers(result).items() if key not in costs}
    return [findings(item) for item in result] if isinstance(result, list) else result


def test_ray_gives_the_numbers_of_one_machine_even_when_a_node_is_killed(bank, cluster):
    cli = bank.cli
    bank.model.policy = policy = script(slips=0.3)
    cli.write("suite.yaml", SUITE)
    bank.edit("agent.py", "import json", "# today's code has to be shipped\nimport json")
    bank.edit("rules.txt", "\n", " Be brief.")
    here = cli("test", "suite.yaml")
    bank.model.requests.clear()
    assert findings(cli("test", "suite.yaml", *ON_RAY, status=here.status).json) == findings(here.json)
    assert all(request.conversation.system.endswith("Be brief.") for request in bank.model.requests)

    doomed = cli.ok("fork", "bill", "--at", 2, "--result", '{"balance": 0}', "--prompt", "Pay.")["run"]
    blame = ["blame", doomed, "--min-effect", 0.5, "--fresh"]
    assert findings(cli.ok(*blame, *ON_RAY).json) == findings(cli.ok(*blame).json)

    effect = cli.ok(*EFFECT, "--fresh")
    assert 0 < effect["table"]["harmed"] < 24
    calls = itertools.count()

    def kill_a_node_midway(conversation, rng):
        if next(calls) == 20:
            cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
        return policy(conversation, rng)

    bank.model.policy = kill_a_node_midway
    on_ray = cli.ok(*EFFECT, "--fresh", *ON_RAY)
    assert len(cluster.worker_nodes) == 1
    assert findings(on_ray.json) == findings(effect.json)
    assert cli.ok("replay", on_ray["trials"][-1]["treated"][0]["run"])["identical"]
    cli.ok("verify")


def test_the_viewer_runs_one_experiment_after_another_on_ray(bank, cluster, view):
    bank.model.policy = script(slips=0.3)
    url = view(*map(str, ON_RAY))
    change = {"run": "bill", "at": "tool:lookup", "change": {"result": '{"balance": 0}'}}
    answers = []
    for request in ({"kind": "effect", "pairs": 24}, {"kind": "fork"}):
        ask(url, "/api/job", change | request)
        job = job_of(url)
        assert job["state"] == "done", job
        answers.append(job["answer"])
    effect, fork = answers
    assert effect["table"] == bank.cli.ok(*EFFECT, "--fresh")["table"]
    assert bank.cli.ok("replay", fork["run"])["identical"]
