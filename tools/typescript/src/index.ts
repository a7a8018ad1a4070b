// Attach an agent's tools, state, randomness and clock to Elsewise.
// Outside Elsewise everything here still works: tools are called directly and nothing is recorded.
export { Stopped, ToolError } from "./errors.js";
export { start } from "./start.js";
export { state } from "./state.js";
export { tool, type Effects, type ToolOptions } from "./tool.js";
export { now, outcome, random } from "./world.js";
