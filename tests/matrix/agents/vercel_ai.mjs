import { openai } from "@ai-sdk/openai";
import { jsonSchema, stepCountIs, streamText, tool } from "ai";
import { prompt, task, tools } from "./desk.mjs";

const result = streamText({
  model: openai("stand-in"),
  system: prompt,
  prompt: task,
  stopWhen: stepCountIs(8),
  tools: Object.fromEntries(
    tools.map(({ name, description, schema, run }) => [
      name,
      tool({ description, inputSchema: jsonSchema(schema), execute: run }),
    ]),
  ),
});
console.log(await result.text);
