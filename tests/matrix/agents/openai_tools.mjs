import OpenAI from "openai";
import { prompt, task, tools } from "./desk.mjs";

const runner = new OpenAI().chat.completions.runTools({
  model: "stand-in",
  stream: true,
  messages: [
    { role: "system", content: prompt },
    { role: "user", content: task },
  ],
  tools: tools.map(({ name, description, schema, run }) => ({
    type: "function",
    function: { name, description, parameters: schema, parse: JSON.parse, function: run },
  })),
});
console.log(await runner.finalContent());
