// Declared state: objects that are part of every snapshot, and are put back in place at a fork.
import { declareClass, load, save } from "./exact.js";
import { isObject, mapMembers } from "./values.js";
import { attached, type Answer, type Message } from "./wire.js";

const declared = new Map<string, unknown>();

/**
 * Declares an object, array, Map or Set as part of the environment, and returns it.
 * `classes` are those whose instances it may come to hold.
 */
export function state<Value extends object>(
  name: string,
  value: Value,
  classes: (abstract new (...args: never[]) => unknown)[] = [],
): Value {
  if (!isObject(value) || value instanceof Date || value instanceof Uint8Array) {
    throw new TypeError(`state '${name}' must be an object, array, Map or Set that can be changed in place`);
  }
  classes.forEach(declareClass);
  if (attached()) save(value); // what cannot be saved is refused here, and not at some later tool call
  declared.set(name, value);
  return value;
}

/** Adds the state to a message. Always all of it, since concurrent messages may arrive in any order. */
export function withState(message: Message): Message {
  return declared.size === 0 ? message : { ...message, state: mapMembers(Object.fromEntries(declared), save) };
}

/** Restores whatever state an answer carries. */
export function applyState(answer: Answer): Answer {
  for (const [name, saved] of Object.entries(answer.state ?? {})) {
    if (declared.has(name)) load(saved, declared.get(name));
  }
  return answer;
}
