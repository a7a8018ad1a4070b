// Errors, and their passage through a recording as the text "Name: message".

export type ErrorClass = new (...args: never[]) => Error;

/** A recorded or substituted failure of no class that the tool is known to throw. */
export class ToolError extends Error {}

/** The harness ended the run. */
export class Stopped extends Error {
  override name = "Stopped";
}

const builtIn: ErrorClass[] = [Error, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

export function describe(error: unknown, known: ErrorClass[]): string {
  if (!(error instanceof Error)) return String(error);
  return `${known.find((kind) => error.constructor === kind)?.name ?? error.name}: ${error.message}`;
}

/** The error that `describe` would turn into this text. */
export function revive(text: string, known: ErrorClass[]): Error {
  const [, name, message = text] = /^([A-Z]\w*): (.*)$/s.exec(text) ?? [];
  const kind = [...known, ...builtIn].find((candidate) => candidate.name === name);
  if (!kind) return Object.assign(new ToolError(message), name && { name });
  try {
    return Object.assign(new kind(message as never), { message });
  } catch {
    return Object.setPrototypeOf(new Error(message), kind.prototype); // its constructor wants more
  }
}
