// Arguments and results as the plain JSON that a person would read and type, and results back from it.

export type Members = Record<string, unknown>;

export function isObject(value: unknown): value is Members {
  return typeof value === "object" && value !== null;
}

export function isPlainObject(value: unknown): value is Members {
  return isObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

export function mapMembers(value: object, change: (item: unknown, key: string) => unknown): Members {
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, change(item, key)]));
}

export function plain(value: unknown, within: unknown[] = []): unknown {
  if (typeof value === "bigint") return value.toString();
  if (!isObject(value)) return typeof value === "function" ? undefined : value;
  if (within.includes(value)) return "<cycle>";
  const inner = (item: unknown) => plain(item, [...within, value]);
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (value instanceof Map) return mapMembers(Object.fromEntries(value), inner);
  if (value instanceof Set || Array.isArray(value)) return [...value].map(inner);
  return typeof value.toJSON === "function" ? inner(value.toJSON()) : mapMembers(value, inner);
}

/** The JSON value in the types of `model`, the tool's own result. What does not fit is handed on as it is. */
export function rebuild(value: unknown, model: unknown): unknown {
  if (typeof model === "string") return typeof value === "string" ? value : JSON.stringify(value);
  if (typeof model === "bigint" && /^-?\d+$/.test(String(value))) return BigInt(String(value));
  if (typeof value === "string") {
    if (model instanceof Date) return new Date(value);
    return model instanceof Uint8Array ? Buffer.from(value, "base64") : value;
  }
  if (!isObject(value) || !isObject(model)) return value;
  if (Array.isArray(value)) {
    const models = model instanceof Set || Array.isArray(model) ? [...model] : [];
    const items = value.map((item, place) => rebuildPart(item, models[place] ?? models[0]));
    return model instanceof Set ? new Set(items) : items;
  }
  if (model instanceof Map) {
    const [[firstKey, firstItem] = []] = model;
    const keyOf = (key: string) => (typeof firstKey === "number" ? Number(key) : key);
    return new Map(Object.entries(value).map(([key, item]) => [keyOf(key), rebuildPart(item, firstItem)]));
  }
  const members = mapMembers(value, (item, key) => rebuildPart(item, model[key]));
  const isInstance = Object.prototype.toString.call(model) === "[object Object]";
  return isInstance ? Object.setPrototypeOf(members, Object.getPrototypeOf(model)) : members;
}

/** Only a whole result is turned into text: a member that was changed to null stays null. */
function rebuildPart(value: unknown, model: unknown): unknown {
  return typeof model === "string" ? value : rebuild(value, model);
}
