"""The stand-in is only a fair test of a fork if it rejects what the providers reject."""

import json
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from standin import KEY, Call, Reply, StandIn

TASK = {"role": "user", "content": "hi"}


@pytest.fixture
def model():
    with StandIn(lambda _, rng: Reply(str(rng.random()), [Call("f")], thinking="hm")) as model:
        yield model


def post(model, path, key=KEY, **body):
    """The answer's JSON, or the status of an error."""
    request = Request(
        f"{model.url}/v1/{path}", json.dumps({"model": "m", **body}).encode(), {"x-api-key": key}
    )
    try:
        return json.load(urlopen(request))
    except HTTPError as error:
        return error.code


def test_it_wants_its_key_and_takes_a_seed_only_where_the_api_has_one(model):
    assert post(model, "chat/completions", key="", messages=[TASK]) == 401
    assert post(model, "responses", input="hi", seed=1) == 400
    assert post(model, "messages", messages=[TASK], seed=1) == 400

    def text():
        return post(model, "chat/completions", messages=[TASK], seed=1)["choices"][0]["message"]["content"]

    assert text() == text()
    model.honour_seeds = False
    assert text() != text()


def test_thinking_is_signed_against_its_prefix_and_model(model):
    content = post(model, "messages", messages=[TASK])["content"]
    result = {"type": "tool_result", "tool_use_id": content[-1]["id"], "content": "ok"}
    turn = [{"role": "assistant", "content": content}, {"role": "user", "content": [result]}]
    assert post(model, "messages", messages=[TASK, *turn])["type"] == "message"
    assert post(model, "messages", messages=[{**TASK, "content": "ho"}, *turn]) == 400
    assert post(model, "messages", messages=[TASK, *turn], system="New rules.") == 400
    assert post(model, "messages", messages=[TASK, turn[0]]) == 400


def test_a_response_is_unknown_once_forgotten(model):
    first = post(model, "responses", input="hi")
    results = [{"type": "function_call_output", "call_id": first["output"][-1]["call_id"], "output": "ok"}]
    assert post(model, "responses", previous_response_id=first["id"], input=results)["status"] == "completed"
    model.forget()
    assert post(model, "responses", previous_response_id=first["id"], input=results) == 400
    assert post(model, "responses", input=[{"type": "item_reference", "id": first["output"][0]["id"]}]) == 404
