import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { prompt, task, tools } from "./desk.mjs";

const reply = await new Anthropic().beta.messages.toolRunner({
  model: "stand-in",
  max_tokens: 2048,
  stream: true,
  system: prompt,
  messages: [{ role: "user", content: task }],
  tools: tools.map(({ schema, ...tool }) => betaTool({ ...tool, inputSchema: schema })),
});
console.log(reply.content.at(-1).text);
