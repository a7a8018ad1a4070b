"""Usage: agent.py ERA SERVER... An agent on the official MCP client, which leaves its answer in a file."""

import asyncio
import json
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult
from openai import OpenAI


async def agree(_context, _params):
    return ElicitResult(action="accept", content={"sure": True})


async def main(era, command, *args):
    model = OpenAI()
    server = StdioServerParameters(command=command, args=list(args))
    async with Client(server, mode=era, elicitation_callback=agree) as client:
        listed = (await client.list_tools()).tools
        tools = [
            {"type": "function", "function": {"name": t.name, "parameters": t.input_schema}} for t in listed
        ]
        messages = [{"role": "user", "content": "Settle order 7."}]
        while True:
            reply = (
                model.chat.completions.create(model="stand-in", messages=messages, tools=tools)
                .choices[0]
                .message
            )
            if not reply.tool_calls:
                return reply.content
            messages.append(reply)
            for call in reply.tool_calls:
                result = await client.call_tool(call.function.name, json.loads(call.function.arguments))
                # Some frameworks prefer the structure to the text, as this one does.
                content = json.dumps(result.structured_content or result.content[0].text)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": content})


Path("answer.txt").write_text(asyncio.run(main(*sys.argv[1:])))
