// The task and the tools of every JavaScript agent here. None of them knows of Elsewise.
import { readFileSync, writeFileSync } from "node:fs";

export const prompt = "You work at a refund desk.";
export const task = "The customer wants order 7 refunded.";

const takes = (name) => ({ type: "object", properties: { [name]: { type: "string" } }, required: [name] });

export const tools = [
  {
    name: "read_record",
    description: "Reads one record.",
    schema: takes("name"),
    run: ({ name }) => readFileSync(`${name}.txt`, "utf8"),
  },
  {
    name: "decide",
    description: "Settles the request.",
    schema: takes("action"),
    run: ({ action }) => {
      writeFileSync("decision.txt", action);
      return "noted";
    },
  },
];
