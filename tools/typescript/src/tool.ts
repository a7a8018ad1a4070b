// One tool call under the harness: announce it, run it if told to, report it, and obey the answer.
import { isAsyncFunction, isGeneratorFunction } from "node:util/types";

import { describe, revive, Stopped, type ErrorClass } from "./errors.js";
import { applyState, withState } from "./state.js";
import { isObject, isPlainObject, plain, rebuild, type Members } from "./values.js";
import { ask, askAsync, attached, type Answer, type Message } from "./wire.js";
import { runningCall } from "./world.js";

/**
 * Where a tool keeps what it changes. "memory": possibly in this process, so a replay runs it again and pins
 * its answer. "environment": only in the workspace or in declared state, so a replay skips it. "remote":
 * outside this machine, so a recorded call is never made again.
 */
export type Effects = "memory" | "environment" | "remote";

export interface ToolOptions<Result = unknown> {
  effects?: Effects;
  /** Names for positional arguments. A tool that takes one object needs none. */
  parameters?: string[];
  /** Arguments to leave out of the recording, such as a connection or a request id. */
  ignore?: string[];
  /** The classes of error that it throws, so that a recorded failure is thrown as one of them. */
  errors?: ErrorClass[];
  /** Makes a result from its recorded JSON, where that is more than plain data. */
  revive?: (json: never) => Result;
}

/** What the tool itself did, if it ran. */
type Attempt = { value: unknown } | { error: unknown };

/** Makes each call of a function, sync or async, a step that can be recorded, replayed and changed. */
export function tool<This, Args extends unknown[], Result>(
  name: string,
  body: (this: This, ...args: Args) => Result,
  options: ToolOptions<Awaited<Result>> = {},
): (this: This, ...args: Args) => Result {
  const { effects = "memory" } = options;
  if (typeof name !== "string" || typeof body !== "function") throw new TypeError("use tool(name, function)");
  if (!["memory", "environment", "remote"].includes(effects)) {
    throw new TypeError(`effects must be 'memory', 'environment' or 'remote', not '${effects}'`);
  }
  if (isGeneratorFunction(body)) {
    throw new TypeError("a generator cannot be a tool, since a step has one result; return an array");
  }

  function wrapper(this: This, ...args: Args): Result {
    const run = () => body.apply(this, args);
    if (!attached()) return run();
    const parent = runningCall.getStore();
    const call = new Call({ op: "call", name, effects, arguments: named(args, options), parent }, run, options);
    return (isAsyncFunction(body) ? call.makeAsync() : call.make()) as Result;
  }
  return Object.defineProperties(wrapper, { name: { value: name }, length: { value: body.length } });
}

/** The arguments as a model would write them. Frameworks pass a context after them, which is left out. */
function named(args: unknown[], { parameters, ignore = [] }: ToolOptions): unknown {
  const [first = {}, ...rest] = args;
  let members: Members = { args };
  if (parameters) members = Object.fromEntries(parameters.map((name, place) => [name, args[place]]));
  else if (isPlainObject(first) && rest.every((arg) => arg === undefined || isObject(arg))) members = first;
  return plain(Object.fromEntries(Object.entries(members).filter(([name]) => !ignore.includes(name))));
}

class Call {
  private number?: number;

  constructor(
    private readonly announcement: Message,
    private readonly run: () => unknown,
    private readonly options: ToolOptions,
  ) {}

  make(): unknown {
    const answer = applyState(ask(withState(this.announcement)));
    if (!answer.run) return this.obey(answer);
    const own = this.start(answer);
    return "value" in own && own.value instanceof Promise
      ? this.finishAsync(own)
      : this.obey(applyState(ask(this.report(own))), own);
  }

  async makeAsync(): Promise<unknown> {
    const answer = applyState(await askAsync(withState(this.announcement)));
    return answer.run ? this.finishAsync(this.start(answer)) : this.obey(answer);
  }

  private start(answer: Answer): Attempt {
    this.number = answer.call;
    try {
      return { value: runningCall.run(answer.call, this.run) };
    } catch (error) {
      return { error };
    }
  }

  private async finishAsync(started: Attempt): Promise<unknown> {
    let own = started;
    try {
      if ("value" in started) own = { value: await started.value };
    } catch (error) {
      own = { error };
    }
    return this.obey(applyState(await askAsync(this.report(own))), own);
  }

  private report(own: Attempt): Message {
    if ("error" in own && own.error instanceof Stopped) throw own.error;
    const ending = "error" in own ? { error: this.describe(own.error) } : { result: plain(own.value) ?? null };
    return withState({ op: "return", call: this.number, ...ending });
  }

  private obey(answer: Answer, own: Attempt = { value: undefined }): unknown {
    if (answer.error !== undefined) {
      const isOwn = "error" in own && this.describe(own.error) === answer.error;
      throw isOwn ? own.error : revive(answer.error, this.options.errors ?? []);
    }
    if ("result" in answer) {
      if (this.options.revive) return this.options.revive(answer.result as never);
      return rebuild(answer.result, "value" in own ? own.value : undefined);
    }
    if ("error" in own) throw own.error;
    return own.value;
  }

  private describe(error: unknown): string {
    return describe(error, this.options.errors ?? []);
  }
}
