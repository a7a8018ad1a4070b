"""Each intervention, through the model proxy alone and through the SDK."""

import json

import pytest
from rig import calling
from standin import Call, Reply

SHOP = """
    import elsewise
    tool = elsewise.tool if os.environ["DOOR"] == "sdk" else lambda function: function

    @tool
    def lookup():
        return {"balance": 40, "id": 12345678901234567890123}

    @tool
    def pay():
        open("ledger.txt", "a").write("paid;")
        return "ok"

    @tool
    def read():
        return open("ledger.txt").read()

    tiny.run(lookup, pay, read)
"""
LOOKED_UP = '{"balance": 40, "id": 12345678901234567890123}'


@pytest.fixture(params=["proxy", "sdk"])
def shop(request, rig):
    rig.cli.env["DOOR"] = request.param
    rig.cli.write("ledger.txt", "start;")
    rig.record(SHOP, calling("lookup", "pay", "lookup", "read"))
    rig.model.requests.clear()
    return rig


def test_a_result_is_replaced_once_and_the_rest_is_live(shop):
    fork = shop.fork("--at", "tool:lookup", "--result", '{"good": 1}')
    assert [step["source"] for step in fork["steps"]] == ["recorded", "substituted"] + ["live"] * 7
    assert fork["last_reply"] == f'{{"good": 1}} ok {LOOKED_UP} start;paid;'
    assert fork["outcome"]["passed"]
    assert fork["model_calls"] == len(shop.model.requests) == 4
    assert shop.cli.ok("diff", "run", fork["run"])["first_difference"] == 2


def test_the_output_says_when_only_the_model_is_told(shop):
    assert shop.cli.ok("fork", "run", "--at", 2, "--result", "1")["model_only"] == (
        shop.cli.env["DOOR"] == "proxy"
    )


def test_a_result_keeps_its_side_effects_unless_they_are_dropped(shop):
    assert shop.fork("--at", "tool:pay", "--error", "declined")["last_reply"].endswith(
        f"declined {LOOKED_UP} start;paid;"
    )
    assert shop.fork("--at", "tool:pay", "--drop-effects")["last_reply"].endswith(f"ok {LOOKED_UP} start;")


def test_a_patch_leaves_the_rest_of_the_result_alone_at_every_call(shop):
    patched = LOOKED_UP.replace("40", "0")
    fork = shop.fork("--at", "tool:lookup", "--patch", '{"balance": 0}', "--every-call")
    assert fork["last_reply"] == f"{patched} ok {patched} start;paid;"
    fork = shop.fork("--at", "tool:lookup#2", "--patch", '[{"op": "remove", "path": "/id"}]')
    assert json.loads(fork["steps"][5]["result"]) == {"balance": 40}


def test_a_result_comes_from_a_file_as_an_editor_saves_it_or_from_another_run(shop, tmp_path):
    (tmp_path / "value.txt").write_bytes(b"\xef\xbb\xbfgood\r\n")
    first = shop.fork("--at", "tool:pay", "--result", f"@{tmp_path}/value.txt")
    assert first["steps"][3]["result"] == "good"
    assert shop.fork("--at", "tool:pay", "--result-from", first["run"])["last_reply"] == first["last_reply"]


def test_a_tool_is_swapped(shop):
    fork = shop.fork("--at", "tool:pay", "--swap-tool", "printf 'other;' >> ledger.txt; echo swapped")
    assert fork["last_reply"] == f"{LOOKED_UP} swapped {LOOKED_UP} start;other;"


def test_a_workspace_file_is_edited_at_the_fork(shop):
    assert shop.fork("--at", "tool:pay", "--write", "ledger.txt=edited;")["last_reply"].endswith(" edited;")
    assert shop.fork("--at", 0, "--write", "ledger.txt=edited;")["last_reply"].endswith(" edited;paid;")
    assert (
        "not in the workspace" in shop.cli("fork", "run", "--at", 2, "--write", "../x=1", status=2)["error"]
    )


def test_a_reply_is_forced_or_resampled(shop):
    assert shop.fork("--at", "model#2", "--result", "good enough")["outcome"]["passed"]
    fork = shop.fork("--at", "model#2", "--result", '{"tool_calls": [{"name": "read"}]}')
    assert fork["last_reply"] == f"{LOOKED_UP} start; {LOOKED_UP} start;"
    assert [step["source"] for step in shop.fork("--at", 3, "--resample")["steps"][:3]] == [
        "recorded",
        "recorded",
        "live",
    ]


def test_changes_combine_and_a_fork_can_be_forked(shop):
    first = shop.fork(
        "--at", 2, "--result", "1", "--also", "tool:pay=two", "--edit-prompt", "brief=>kind", "--model", "big"
    )
    shop.model.requests.clear()
    second = shop.fork("--at", "tool:lookup#2", "--result", "3", run=first["run"])
    assert second["last_reply"] == "1 two 3 start;paid;"
    assert {(r.conversation.system, r.conversation.model) for r in shop.model.requests} == {
        ("Be kind.", "big")
    }


def test_a_change_that_could_not_take_effect_is_an_error(shop):
    assert (
        "does not contain"
        in shop.cli("fork", "run", "--at", 1, "--edit-prompt", "absent=>x", status=2)["error"]
    )
    assert "not JSON" in shop.cli("fork", "run", "--at", "tool:pay", "--patch", "{}", status=2)["error"]
    assert "before the fork" in shop.cli("fork", "run", "--at", 6, "--also", "2=x", status=2)["error"]


def test_an_open_database_is_restored_under_the_agent(rig):
    code = """
        import sqlite3
        database = sqlite3.connect("shop.db", isolation_level=None)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE t (x)")
        def add(): database.execute("INSERT INTO t VALUES (?)", [os.urandom(3).hex()]); return "ok"
        def read(): return database.execute("SELECT group_concat(x) FROM t").fetchone()[0]
        tiny.run(add, read)
    """
    rig.record(code, calling("add", "read"))
    fork = rig.cli.ok("fork", "run", "--at", "tool:add", "--result", "good")["run"]
    assert rig.steps(fork)[3]["result"] == rig.steps()[3]["result"]


def test_an_open_file_that_would_have_to_be_replaced_is_refused(rig):
    rig.record(
        "log = open('log', 'w+b', 0)\ndef add(): return log.write(os.urandom(9))\ntiny.run(add)",
        calling("add"),
    )
    assert "log" in rig.cli("fork", "run", "--at", 2, "--result", "1", status=3)["error"]


def test_hidden_state_is_rebuilt_and_declared_state_is_restored(rig):
    code = """
        import elsewise
        hidden, declared = [], elsewise.state("declared", [])
        @elsewise.tool
        def keep(): hidden.append(1); return len(hidden)
        @elsewise.tool(effects="environment")
        def note(): declared.append(1); return len(declared)
        tiny.run(keep, note)
    """
    rig.record(code, calling("keep", "note", "keep", "note"))
    assert rig.fork("--at", "tool:note", "--result", "7")["last_reply"] == "1 7 2 2"


def test_a_fork_can_lie_inside_a_tool_that_is_a_sub_agent(rig):
    code = """
        import elsewise
        @elsewise.tool(effects="environment")
        def delegate(): return tiny.say("help")
        tiny.run(delegate)
    """
    outer = calling("delegate")
    rig.record(code, lambda c, rng: Reply("bad") if c.task == "help" else outer(c, rng))
    assert [step["kind"] for step in rig.steps()] == ["model", "model", "tool", "model"]
    assert rig.cli.ok("replay", "run")["identical"]
    assert rig.fork("--at", 2, "--result", "good")["outcome"]["passed"]


def test_a_fork_that_cannot_be_reproduced_is_refused_before_any_call(rig):
    rig.record("def f(): return 1\ntiny.run(f, task=str(int.from_bytes(os.urandom(3), 'big')))", calling("f"))
    rig.model.requests.clear()
    assert "at step 1" in rig.cli("effect", "run", "--at", 2, "--result", "2", status=3)["error"]
    assert rig.model.requests == []


def test_a_tool_with_state_outside_the_snapshot_is_refused_until_its_folder_is_recorded(rig, tmp_path):
    (tmp_path / "outside").mkdir()
    code = f"""
        def f(): return "bad"
        def count():
            with open("{tmp_path}/outside/count", "a") as file: return file.tell() + file.write("x")
        tiny.run(f, count)
    """
    rig.record(code, calling("f", "count"))
    assert "--folder" in rig.cli("fork", "run", "--at", 2, "--result", "good", status=3)["remedy"]
    rig.record(code, None, "--folder", tmp_path / "outside")
    assert rig.fork("--at", 2, "--result", "good")["last_reply"] == "good 2"
    assert (tmp_path / "outside" / "count").read_text() == "xx"


def test_another_upstream_must_be_asked_for(rig):
    rig.record("def f(): return 'bad'\ntiny.run(f)", calling(Call("f")))
    rig.cli.upstream("http://127.0.0.1:9")
    assert "--upstream" in rig.cli("fork", "run", "--at", 2, "--result", "good", status=3)["remedy"]
    assert rig.fork("--at", 2, "--result", "good", "--upstream", rig.model.url + "/v1")["outcome"]["passed"]
