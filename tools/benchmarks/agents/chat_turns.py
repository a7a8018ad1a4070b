"""An unmodified agent: TURNS model calls, each followed by a tool result of SIZE random characters.

Writes the median milliseconds that a call took to the file that TIMING names, if it is set.
"""

import http.client
import json
import os
import random
import sys
import time
from urllib.parse import urlsplit

LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 "

turns, size = map(int, sys.argv[1:3])
rng = random.Random(0)
url = urlsplit(os.environ["OPENAI_BASE_URL"])
connection = http.client.HTTPConnection(url.netloc)
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
messages = [json.dumps({"role": "user", "content": "Begin." + " " * int(os.environ.get("PADDING", 0))})]
times = []
for _ in range(turns):
    body = ('{"model": "m", "messages": [' + ", ".join(messages) + "]}").encode()
    start = time.perf_counter()
    connection.request("POST", url.path + "/chat/completions", body, headers)
    answer = connection.getresponse().read()
    times.append(time.perf_counter() - start)
    reply = json.loads(answer)["choices"][0]["message"]
    result = {
        "role": "tool",
        "tool_call_id": reply["tool_calls"][0]["id"],
        "content": "".join(rng.choices(LETTERS, k=size)),
    }
    messages += [json.dumps(reply), json.dumps(result)]
if "TIMING" in os.environ:
    with open(os.environ["TIMING"], "w") as file:
        print(1000 * sorted(times)[len(times) // 2], file=file)
