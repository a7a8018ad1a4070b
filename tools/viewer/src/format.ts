import type { Interval, RunInfo, Step } from "./types";

const minus = (text: string) => text.replace("-", "−");
const fixed = (value: number, options: Intl.NumberFormatOptions) =>
  minus(value.toLocaleString("en", options));

export const whole = (count: number): string => count.toLocaleString("en");
export const counted = (count: number, noun: string): string =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share: number): string => fixed(share, { style: "percent" });
export const level = (share: number): string => fixed(share, { style: "percent", maximumFractionDigits: 2 });
export const figure = (value: number): string => fixed(value, { maximumSignificantDigits: 4 });
export const signed = (value: number): string =>
  fixed(value, { maximumSignificantDigits: 4, signDisplay: "exceptZero" });
/** A difference of two rates, in percentage points. One between rare events is not rounded to nothing. */
export function points(difference: number): string {
  const isTiny = Math.abs(difference) > 1e-9 && Math.abs(difference) < 0.001;
  const digits = isTiny
    ? { maximumSignificantDigits: 2 }
    : { minimumFractionDigits: 1, maximumFractionDigits: 1 };
  return fixed(100 * difference, { ...digits, signDisplay: "exceptZero" });
}
/** For an axis, whose ticks are round. */
export const tick = (format: (value: number) => string) => (value: number) =>
  format(value).replace(/\.0$/, "");
export const span = ([low, high]: Interval, format: (value: number) => string): string =>
  `${format(low)} to ${format(high)}`;

const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const when = (ms: number): string => (ms > 0 ? dates.format(ms) : "");
export const duration = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

export const words = (identifier: string): string => identifier.replaceAll("_", " ");
export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const shortId = (id: string): string => id.slice(0, 8);
export const runName = (run: RunInfo): string =>
  run.name || `${run.kind === "fork" ? "fork " : ""}${shortId(run.run)}`;

export function outcomeOf(run: RunInfo): string {
  if (run.outcome) return run.outcome.passed ? "passed" : "failed";
  return run.ending === "exited" ? "not graded" : words(run.ending);
}

/** Spells out control characters and those that would reorder the text around them. */
export function visible(text: string): string {
  return text.replace(/(?![\n\t]|\r\n)\p{Cc}|[\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return (code < 0x100 ? "\\x" : "\\u") + code.toString(16).padStart(2, "0");
  });
}

export const oneLine = (text: string): string => visible(text.slice(0, 400).replace(/\s+/g, " "));

/** What a step answered. */
export function answerOf(step: Step): string {
  if (step.kind === "tool") return step.result ?? "(no result)";
  const calls = (step.reply.tool_calls ?? []).map((call) => `${call.name}(${call.arguments})`);
  return [step.error, step.reply.text, ...calls].filter(Boolean).join("\n");
}

export function isJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Indents JSON token by token: parsing it would round long numbers and drop repeated keys. */
export function indented(text: string): string {
  const deepest = 20;
  if (!isJson(text)) return text;
  let depth = 0;
  const line = (change: number) => "\n" + "  ".repeat(Math.min((depth += change), deepest));
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\[\s*\]|\{\s*\}|[[\]{},:]|\s+/g, (token) => {
    if (token === "[" || token === "{") return token + line(1);
    if (token === "]" || token === "}") return line(-1) + token;
    if (token === ",") return token + line(0);
    if (token === ":") return ": ";
    // A string of many lines, such as a file that a tool is to write, is broken after each.
    return token.trim().replace(/\\./g, (escape) => (escape === "\\n" ? `${escape}${line(0)}  ` : escape));
  });
}
