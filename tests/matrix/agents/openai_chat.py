import json

from desk import PROMPT, SCHEMAS, TASK, TOOLS
from openai import OpenAI

client = OpenAI()
tools = [{"type": "function", "function": {"name": name, "parameters": SCHEMAS[name]}} for name in TOOLS]
messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": TASK}]
while True:
    with client.chat.completions.stream(model="stand-in", messages=messages, tools=tools) as stream:
        reply = stream.get_final_completion().choices[0].message
    if not reply.tool_calls:
        break
    messages.append(reply)
    for call in reply.tool_calls:
        result = TOOLS[call.function.name](**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
print(reply.content)
