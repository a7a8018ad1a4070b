"""The commands that look after a store: verify, merge and gc."""

import json
import sqlite3
from contextlib import closing

import pytest


def add_run(cli, store, text):
    """Imports a short conversation, and returns the run's id."""
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": "Done."}]
    return cli.ok("import", cli.write(f"{text}.json", json.dumps(messages)), "--store", store)["runs"][0][
        "run"
    ]


@pytest.fixture
def two_runs(cli, store):
    return add_run(cli, store, "first"), add_run(cli, store, "second")


def test_merging_twice_adds_each_run_once_and_leaves_the_source_alone(cli, store, two_runs, tmp_path):
    other = tmp_path / "other.db"
    add_run(cli, other, "third")
    before = other.read_bytes()
    assert cli.ok("merge", other)["records"] == 1
    assert cli.ok("merge", other, store).json == {"records": 0, "objects": 0, "already_there": 4}
    assert cli.ok("verify")["records"] == 3
    assert other.read_bytes() == before
    assert list(tmp_path.glob("other.db*")) == [other]


def test_a_merge_with_one_bad_name_writes_nothing(cli, store, tmp_path):
    add_run(cli, tmp_path / "good.db", "first")
    notes = cli.write("notes.txt", "not a store")
    assert "not an Elsewise store" in cli.text("merge", tmp_path / "good.db", notes, status=2).stderr
    assert not store.exists()


def test_gc_removes_only_the_named_run(cli, two_runs):
    first, second = two_runs
    assert cli.ok("gc")["records"] == 0
    cli.text("gc", first, "no-such-run", status=2)
    assert cli.ok("gc", first[:8])["records"] == 1
    assert cli.ok("verify")["records"] == 1
    assert cli.ok("gc", second)["records"] == 1
    assert cli.ok("verify")["objects"] == 0


def test_gc_is_refused_while_the_store_is_open_elsewhere(cli, store, two_runs):
    with closing(sqlite3.connect(store)) as reader:
        reader.execute("SELECT count(*) FROM records").fetchall()
        assert "in use" in cli.text("gc", two_runs[0], status=3).stderr
    assert cli.ok("verify")["records"] == 2


def test_verify_names_a_damaged_run_and_its_remedy_works(cli, store, two_runs):
    with closing(sqlite3.connect(store)) as db, db:
        db.execute("UPDATE records SET summary = summary || ' ' WHERE id = ?", [two_runs[0]])
    assert cli("verify", status=1)["damaged"] == [two_runs[0]]
    remedy = cli.text("verify", status=1).stdout.splitlines()[-1].split()
    cli.ok(*remedy[1:])
    assert cli.ok("verify")["records"] == 1


def test_verify_fails_on_a_file_that_was_cut_short(cli, store, two_runs):
    store.write_bytes(store.read_bytes()[:-5000])
    assert "damaged" in cli.text("verify", status=2).stderr


@pytest.mark.parametrize("command", ["verify", "gc"])
def test_a_missing_store_is_not_made(cli, store, command):
    assert "there is no store" in cli.text(command, status=2).stderr
    assert not store.parent.exists()
