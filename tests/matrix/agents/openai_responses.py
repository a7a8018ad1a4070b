import json

from desk import PROMPT, SCHEMAS, TASK, TOOLS
from openai import OpenAI

client = OpenAI()
tools = [{"type": "function", "name": name, "parameters": SCHEMAS[name]} for name in TOOLS]
settings = {"model": "stand-in", "instructions": PROMPT, "tools": tools}
response = client.responses.create(input=TASK, **settings)
while calls := [item for item in response.output if item.type == "function_call"]:
    results = [
        {
            "type": "function_call_output",
            "call_id": call.call_id,
            "output": TOOLS[call.name](**json.loads(call.arguments)),
        }
        for call in calls
    ]
    response = client.responses.create(previous_response_id=response.id, input=results, **settings)
print(response.output_text)
