"""An unmodified agent, whose model asks for each page and is then shown the last one. Usage: PAGES SIZE"""

import http.client
import json
import os
import sys
from urllib.parse import urlsplit

from reader_tool import read

pages, size = map(int, sys.argv[1:])
url = urlsplit(os.environ["OPENAI_BASE_URL"])
connection = http.client.HTTPConnection(url.netloc)
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
messages = [{"role": "user", "content": "Read on."}]
for page in range(pages + 1):
    body = json.dumps({"model": "m", "messages": messages})
    connection.request("POST", url.path + "/chat/completions", body, headers)
    reply = json.load(connection.getresponse())["choices"][0]["message"]
    result = {"role": "tool", "tool_call_id": reply["tool_calls"][0]["id"], "content": read(page, size)}
    messages[1:] = [reply, result]
