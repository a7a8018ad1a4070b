"""`import` and `export` as a user meets them, on small logs made here."""

import csv
import gzip
import io
import json
import struct
import zipfile
import zlib

import zstandard


def conversation(answer="done", **more):
    call = {"id": "c1", "type": "function", "function": {"name": "lookup", "arguments": '{"id": 7}'}}
    messages = [
        {"role": "user", "content": "Refund order 7."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "balance 40"},
        {"role": "assistant", "content": answer},
    ]
    return json.dumps({"model": "m", "messages": messages, **more})


def test_a_bad_file_is_named_and_the_good_ones_are_still_stored(cli):
    cli.write("good.jsonl", conversation() + "\n{broken\n")
    cli.write("notes.txt", "no log")
    result = cli("import", "good.jsonl", "notes.txt", status=2)
    assert [(r["name"], r["model_calls"], r["tool_calls"], r["tool_results"]) for r in result["runs"]] == [
        ("good", 2, 1, 1)
    ]
    assert "cannot import notes.txt" in result.stderr
    assert "line 2: not valid JSON" in result.stderr


def test_a_folder_passes_over_other_files_but_not_a_log_cut_short(cli, workspace):
    cli.write("logs/a/trajectory.json", conversation("a"))
    (workspace / "logs/b.jsonl.gz").write_bytes(gzip.compress(conversation("b").encode()))
    cli.write("logs/README.md", "# Logs")
    cli.write("logs/config.json", '{"seed": 1}')
    result = cli.ok("import", "logs")
    assert [run["name"] for run in result["runs"]] == ["a/trajectory", "b"]
    assert result["skipped"] == ["logs/README.md", "logs/config.json"]
    cli.write("logs/cut.json", conversation()[:50])
    assert cli("import", "logs", status=2)["errors"][0]["file"] == "logs/cut.json"


def test_a_pipe_can_be_imported(cli):
    assert cli.ok("import", "/dev/stdin", input=conversation())["added"] == 1


def zstd_archive(entries):
    """Python's zipfile cannot write zstd, so entries are stored compressed and their headers then say so."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in entries.items():
            archive.writestr(name, zstandard.compress(text.encode()))
            info = archive.getinfo(name)
            info.compress_type, info.file_size, info.CRC = 93, len(text), zlib.crc32(text.encode())
            struct.pack_into("<H", buffer.getbuffer(), info.header_offset + 8, 93)
    return buffer.getvalue()


def test_an_inspect_archive_in_zstd_gives_its_attachments_and_its_score(cli, workspace):
    sample = {
        "id": 1,
        "epoch": 2,
        "messages": [{"role": "user", "content": "q"}, {"role": "assistant", "content": "attachment://ab12"}],
        "attachments": {"ab12": "the long answer"},
        "scores": {"match": {"value": "P"}},
    }
    header = {"status": "success", "eval": {"task": "quiz", "model": "openai/m"}}
    entries = {"header.json": json.dumps(header), "samples/1_epoch_2.json": json.dumps(sample)}
    (workspace / "quiz.eval").write_bytes(zstd_archive(entries))
    assert cli.ok("import", "quiz.eval")["runs"][0]["outcome"] == {"passed": False, "score": 0.5}
    assert json.loads(cli.text("export", "quiz").stdout)["steps"][1]["message"] == "the long answer"


def test_no_key_reaches_the_store(cli):
    cli.env["DATABASE_PASSWORD"] = "correct-horse-42"
    cli.write("log.json", conversation("correct-horse-42 and ghp_0123456789abcdefghijABCDEFGHIJ"))
    cli.ok("import", "log.json")
    exported = cli.text("export", "log", status=0).stdout
    assert "correct-horse" not in exported
    assert "ghp_0123" not in exported


def test_the_table_s_cells_stay_text_in_a_spreadsheet(cli):
    tags = {"=name": "=1+1", "note": 'a, "b"\nc', "shift": "-0.5", "passed": "@x"}
    cli.write("log.json", conversation(reward=1, metadata=tags))
    cli.ok("import", "log.json")
    (row,) = csv.DictReader(io.StringIO(cli.text("export", "--format", "table", status=0).stdout))
    assert (row["'=name"], row["note"], row["shift"], row["tag.passed"]) == (
        "'=1+1",
        tags["note"],
        "-0.5",
        "'@x",
    )
    assert (row["passed"], row["model"], row["tools"], row["used.lookup"]) == ("1", "m", "lookup", "1")


def test_a_recording_file_carries_a_run_to_another_store(cli, tmp_path):
    cli.write("log.json", conversation())
    run = cli.ok("import", "log.json")["runs"][0]["run"]
    for _ in range(2):
        cli.ok("export", "log", "-o", "log.elsewise")
    other = ["--store", tmp_path / "other.db"]
    assert [cli.ok("import", "log.elsewise", *other)["added"] for _ in range(2)] == [1, 0]
    assert cli.ok("export", run, *other)["content"] == cli.ok("export", run)["content"]


def test_an_export_overwrites_no_store(cli, store, tmp_path):
    cli.write("a.json", conversation("a"))
    cli.write("b.json", conversation("b"))
    cli.ok("import", "a.json")
    cli.ok("import", "b.json", "--store", tmp_path / "other.db")
    assert "the store itself" in cli("export", "a", "-o", store, status=2)["error"]
    assert "would be lost" in cli("export", "a", "-o", tmp_path / "other.db", status=2)["error"]
