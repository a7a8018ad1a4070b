// Usage: agent.mjs SERVER... An agent on the official MCP client, which leaves its answer in a file.
import { writeFileSync } from "node:fs";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import OpenAI from "openai";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "clerk", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));

const model = new OpenAI();
const listed = (await client.listTools()).tools;
const tools = listed.map(({ name, inputSchema }) => ({ type: "function", function: { name, parameters: inputSchema } }));
const messages = [{ role: "user", content: "Settle order 7." }];
for (;;) {
  const reply = (await model.chat.completions.create({ model: "stand-in", messages, tools })).choices[0].message;
  if (!reply.tool_calls?.length) {
    writeFileSync("answer.txt", reply.content);
    break;
  }
  messages.push(reply);
  for (const call of reply.tool_calls) {
    const result = await client.callTool({ name: call.function.name, arguments: JSON.parse(call.function.arguments) });
    messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(result) });
  }
}
await client.close();
