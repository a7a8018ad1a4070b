// Randomness, the clock and the outcome.
import { AsyncLocalStorage } from "node:async_hooks";

import { applyState, withState } from "./state.js";
import { ask, attached, type Message } from "./wire.js";

export const runningCall = new AsyncLocalStorage<number | undefined>();

/**
 * A stand-in for `Math.random` whose draws are recorded, and shared by the two arms of an experiment.
 * Draws are counted apart for each purpose, so an extra draw for one shifts no other.
 */
export function random(purpose = "default"): () => number {
  return () => (attached() ? read({ op: "draw", purpose }) / 2 ** 53 : Math.random());
}

/** Milliseconds since 1970, as `Date.now()` gives them. A replay reads the recorded time. */
export function now(): number {
  return attached() ? Math.round(read({ op: "now" }) * 1000) : Date.now();
}

/** Says how the run went, in place of a grader. */
export function outcome(passed: boolean, score?: number): void {
  if (attached()) applyState(ask(withState({ op: "outcome", passed: Boolean(passed), score })));
}

function read(message: Message): number {
  return Number(applyState(ask({ ...message, call: runningCall.getStore() })).value);
}
