"""Traffic recorded from the real providers, sent through the proxy."""

import csv
import gzip
import json
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest
import yaml
from canned import Answer, canned_upstream, record_sender
from conftest import ROOT

TRACES = ROOT.parent / "shared" / "traces"
BASES = {
    "api.openai.com": ("OPENAI_BASE_URL", "/v1"),
    "api.anthropic.com": ("ANTHROPIC_BASE_URL", ""),
    "generativelanguage.googleapis.com": ("GOOGLE_GEMINI_BASE_URL", ""),
}
OFFICIAL_CLIENT = """
    import json, openai

    completions = openai.OpenAI().chat.completions
    with open("answers.bin", "wb") as answers:
        for body in json.load(open("bodies.json")):
            with completions.with_streaming_response.create(**body) as response:
                answers.write(response.read())
                parsed = response.parse()
                assert any(each.choices for each in (parsed if body.get("stream") else [parsed]))
"""


class Loader(yaml.SafeLoader):
    """Also reads Ruby's tag for bytes."""


Loader.add_constructor("!binary", Loader.construct_yaml_binary)


@dataclass
class Exchange:
    request: tuple
    answer: Answer
    plain: bytes  # the answer's body without its compression


def body_of(message):
    if "parsed_body" in message:
        return json.dumps(message["parsed_body"]).encode()
    body = message["body"]["string"] if isinstance(message["body"], dict) else message["body"]
    return body.encode() if isinstance(body, str) else body


def read_exchange(request, response):
    url = urlsplit(request["uri"])
    variable, prefix = BASES[url.netloc]
    path = request["uri"].partition(url.netloc + prefix)[2]
    headers = {name.lower(): values[0] for name, values in response["headers"].items()}
    headers.pop("content-length", None)
    body = body_of(response)
    return Exchange(
        (variable, request["method"].upper(), path, body_of(request).decode()),
        Answer([body], response["status"]["code"], headers),
        gzip.decompress(body) if "content-encoding" in headers else body,
    )


def read_cassette(name):
    cassette = yaml.load((TRACES / name).read_text(), Loader)
    interactions = cassette.get("interactions") or cassette["http_interactions"]
    return [read_exchange(each["request"], each["response"]) for each in interactions]


def cassettes(folders):
    names = sorted(str(path.relative_to(TRACES)) for path in TRACES.glob(f"{folders}/*"))
    return names or [pytest.param("", marks=pytest.mark.skip("../shared, with the cassettes, is absent"))]


def check_run(cli, run, name, exchanges):
    assert (cli.workspace / "answers.bin").read_bytes() == b"".join(each.plain for each in exchanges)

    with open(TRACES / "expected.tsv") as table:
        expected = next(row for row in csv.DictReader(table, delimiter="\t") if row["file"] == name)
    steps = cli.ok("show", run)["steps"]
    replies = [step for step in steps if step["kind"] == "model" and not step.get("is_error")]
    assert len(replies) == int(expected["model_calls"])
    assert sum(len(step["reply"].get("tool_calls", [])) for step in replies) == int(expected["tool_calls"])
    assert sum(step["kind"] == "tool" for step in steps) == int(expected["tool_results"])

    replay = cli.ok("replay", run)  # which also compares the final workspace, and so answers.bin
    assert replay["identical"]
    assert replay["model_calls"] == 0


@pytest.mark.parametrize("name", cassettes("vcr_*"))
def test_a_cassette_records_and_replays_with_its_counts(cli, name):
    exchanges = read_cassette(name)
    with canned_upstream(cli, [each.answer for each in exchanges]):
        run = record_sender(cli, [each.request for each in exchanges])
    check_run(cli, run, name, exchanges)


@pytest.mark.parametrize("name", cassettes("vcr_openai_chat"))
def test_the_official_client_gets_a_cassette_byte_for_byte(cli, name):
    exchanges = read_cassette(name)
    cli.write("agent.py", OFFICIAL_CLIENT)
    cli.write("bodies.json", json.dumps([json.loads(each.request[-1]) for each in exchanges]))
    with canned_upstream(cli, [each.answer for each in exchanges]):
        run = cli.ok("record", "--", "python", "agent.py")["run"]
    check_run(cli, run, name, exchanges)
