from anthropic import Anthropic
from desk import PROMPT, SCHEMAS, TASK, TOOLS

client = Anthropic()
tools = [{"name": name, "input_schema": SCHEMAS[name]} for name in TOOLS]
settings = {"model": "stand-in", "max_tokens": 2048, "thinking": {"type": "adaptive"}, "system": PROMPT}
messages = [{"role": "user", "content": TASK}]
while True:
    with client.messages.stream(messages=messages, tools=tools, **settings) as stream:
        reply = stream.get_final_message()
    if reply.stop_reason != "tool_use":
        break
    results = [
        {"type": "tool_result", "tool_use_id": block.id, "content": TOOLS[block.name](**block.input)}
        for block in reply.content
        if block.type == "tool_use"
    ]
    messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
print(reply.content[-1].text)
