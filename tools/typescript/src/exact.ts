// Declared state as JSON that loses nothing, and back into the objects that the agent already holds.
// Whatever is not plain JSON names its type: {"$type": "Set", "value": [1, 2]}.
import { isObject, isPlainObject, mapMembers, type Members } from "./values.js";

const prototypes = new Map<string, object | null>([["Object", Object.prototype]]);

const scalars: Record<string, (text: string) => unknown> = {
  undefined: () => undefined,
  number: Number,
  bigint: BigInt,
  Date: (text) => new Date(text),
  Buffer: (text) => Buffer.from(text, "base64"),
  Uint8Array: (text) => Uint8Array.from(Buffer.from(text, "base64")),
};

export function save(value: unknown): unknown {
  if (value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value)) return value;
  if (typeof value in scalars) return { $type: typeof value, value: String(value) };
  if (Array.isArray(value)) return value.map(save);
  if (isPlainObject(value) && !("$type" in value)) return mapMembers(value, save);
  if (value instanceof Map) return { $type: "Map", value: save([...value]) };
  if (value instanceof Set) return { $type: "Set", value: save([...value]) };
  if (value instanceof Date) return { $type: "Date", value: value.toJSON() };
  if (value instanceof Uint8Array) {
    return { $type: value.constructor.name, value: Buffer.from(value).toString("base64") };
  }
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (!isObject(value) || kind !== "Object") {
    throw new TypeError(`declared state holds a ${kind}, which cannot be saved; keep it outside`);
  }
  const $type = value.constructor?.name ?? "Object";
  prototypes.set($type, Object.getPrototypeOf(value));
  return { $type, value: mapMembers(value, save) };
}

/** The saved value. Where `present` is a container of its type, it is that object, refilled. */
export function load(saved: unknown, present?: unknown): unknown {
  if (!isObject(saved)) return saved;
  if (Array.isArray(saved)) return refillArray(Array.isArray(present) ? present : [], saved);
  const { $type, value } = "$type" in saved ? saved : { $type: "Object", value: saved };
  const kind = String($type);
  if (Object.hasOwn(scalars, kind)) return scalars[kind]?.(String(value));
  if (kind === "Map") return refillMap(present instanceof Map ? present : new Map(), value as unknown[][]);
  if (kind === "Set") return refillSet(present instanceof Set ? present : new Set(), value as unknown[]);
  const isSame = isObject(present) && (present.constructor?.name ?? "Object") === kind;
  return refillObject(isSame ? present : empty(kind), value as Members);
}

export function declareClass(kind: { name: string; prototype: object }): void {
  prototypes.set(kind.name, kind.prototype);
}

function empty(kind: string): Members {
  const prototype = prototypes.get(kind);
  if (prototype !== undefined) return Object.create(prototype);
  throw new TypeError(`the recorded state holds a ${kind}; name that class in state(name, value, [${kind}])`);
}

function refillObject(target: Members, saved: Members): Members {
  const members = mapMembers(saved, (item, key) => load(item, Object.hasOwn(target, key) ? target[key] : null));
  for (const key of Object.keys(target)) Reflect.deleteProperty(target, key);
  return Object.defineProperties(target, Object.getOwnPropertyDescriptors(members));
}

/** An item that is still there stays the same object, wherever it has moved to. */
function refillArray(target: unknown[], saved: unknown[]): unknown[] {
  const before = target.splice(0);
  const places = new Map(before.map((item, place) => [JSON.stringify(save(item)), place]));
  const kept = saved.map((item) => {
    const text = JSON.stringify(item);
    const place = places.get(text);
    places.delete(text);
    return place;
  });
  const taken = new Set(kept);
  kept.forEach((from, place) => {
    const spare = taken.has(place) ? undefined : before[place];
    target.push(from === undefined ? load(saved[place], spare) : before[from]);
  });
  return target;
}

function refillMap(target: Map<unknown, unknown>, saved: unknown[][]): Map<unknown, unknown> {
  const before = new Map(target);
  target.clear();
  for (const [savedKey, item] of saved) {
    const key = load(savedKey);
    target.set(key, load(item, before.get(key)));
  }
  return target;
}

function refillSet(target: Set<unknown>, saved: unknown[]): Set<unknown> {
  const items = refillArray([...target], saved);
  target.clear();
  for (const item of items) target.add(item);
  return target;
}
