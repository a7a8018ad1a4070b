"""An agent's loop on the standard library alone, so that a trial starts in milliseconds."""

import http.client
import json
import os
from urllib.parse import urlsplit


def post(body, path="/chat/completions"):
    url = urlsplit(os.environ["OPENAI_BASE_URL"])
    connection = http.client.HTTPConnection(url.netloc)
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    connection.request(
        "POST", url.path + path, data, {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    )
    return connection.getresponse()


def ask(messages, attempts=3, **extra):
    for _ in range(attempts):
        response = post({"model": "tiny", "messages": messages, **extra})
        if response.status not in (429, 500, 502):
            break
    return json.load(response)["choices"][0]["message"]


def say(text):
    return ask([{"role": "user", "content": text}])["content"]


def result_for(call, text):
    return {"role": "tool", "tool_call_id": call["id"], "content": text}


def run(*tools, task="Begin.", system="Be brief.", each=map):
    """Runs until the model stops calling tools, and writes its last words to answer.txt."""
    by_name = {tool.__name__: tool for tool in tools}

    def call(asked):
        try:
            value = by_name[asked["function"]["name"]](**json.loads(asked["function"]["arguments"]))
        except Exception as error:
            value = f"error: {error}"
        text = value if isinstance(value, str) else json.dumps(value)
        return result_for(asked, text)

    messages = [{"role": "system", "content": system}, {"role": "user", "content": task}]
    while (reply := ask(messages)).get("tool_calls"):
        messages += [reply, *each(call, reply["tool_calls"])]
    with open("answer.txt", "w") as file:
        file.write(reply["content"])
    return reply["content"]
