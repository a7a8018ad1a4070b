// The form that changes one step, and starts a fork or an experiment with the change.
import { useRef, useState } from "preact/hooks";
import { useJob } from "../job";
import { useKeys } from "../keys";
import { Choice, useAttempt } from "../parts/basics";
import { modelOnly } from "../parts/evidence";
import type { Change, ModelStep, Request, Run, Step } from "../types";

/** One way to change a step: the member of `Change` that it sets, and the text to start from. */
interface Way {
  member: "result" | "error" | "prompt" | "model" | "resample";
  text: string;
}

function replyOf({ reply: { text, tool_calls } }: ModelStep): string {
  if (!tool_calls) return text;
  return JSON.stringify(
    { text, tool_calls: tool_calls.map((call) => ({ name: call.name, arguments: call.arguments })) },
    null,
    2,
  );
}

function promptAt(run: Run, step: ModelStep): string {
  const systemOf = (earlier: Step) =>
    earlier.kind === "model" && earlier.conversation === step.conversation
      ? earlier.input.filter((message) => message.role === "system").map((message) => message.text)
      : [];
  return (
    run.steps
      .slice(0, step.step)
      .map(systemOf)
      .findLast((texts) => texts.length > 0)
      ?.join("\n\n") ?? ""
  );
}

function waysAt(run: Run, step: Step): Record<string, Way> {
  const again: Way = { member: "resample", text: "" };
  if (step.kind === "tool") {
    return {
      "another result": { member: "result", text: step.result ?? "" },
      "an error": { member: "error", text: "The service is unavailable." },
      "run it again": again,
    };
  }
  return {
    "another reply": { member: "result", text: replyOf(step) },
    "another prompt": { member: "prompt", text: promptAt(run, step) },
    "another model": { member: "model", text: step.name },
    "ask again": again,
  };
}

/** A text box turns CR LF into LF, which would be a second change that the user did not make. */
const withLineEndsOf = (original: string, text: string) =>
  original.includes("\r\n") && !/(?<!\r)\n/.test(original) ? text.replace(/\r?\n/g, "\r\n") : text;

/** What was typed at each step, kept while the user looks at a fork or at other steps. */
const drafts = new Map<string, string>();

export function WhatIf({ run, step }: { run: Run; step: Step }) {
  const ways = waysAt(run, step);
  const [name, setName] = useState(Object.keys(ways)[0] ?? "");
  const { member, text: original } = ways[name] as Way;
  const draft = `${run.run}/${step.step}/${member}`;
  const editsAnswer = step.kind === "tool" && member !== "resample";
  const { start } = useJob();
  const [attempt, problem] = useAttempt();
  const form = useRef<HTMLFormElement>(null);
  useKeys({ e: () => form.current?.querySelector("textarea")?.focus() });

  const submit = (kind: Request["kind"]) => {
    if (!form.current?.reportValidity()) return;
    const fields = new FormData(form.current);
    const number = (field: string) => (fields.get(field) ? Number(fields.get(field)) : undefined);
    const text = drafts.get(draft) ?? original;
    const change: Change = {
      [member]: member === "resample" || (member === "model" ? text.trim() : withLineEndsOf(original, text)),
      every_call: fields.has("every_call"),
      drop_effects: fields.has("drop_effects"),
    };
    attempt(
      start({
        kind,
        run: run.run,
        at: String(step.step),
        change,
        pairs: number("pairs"),
        seed: number("seed"),
      }),
    );
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit("effect");
  };
  return (
    <form
      ref={form}
      class="what-if"
      aria-label="What if"
      onKeyDown={onKeyDown}
      onSubmit={(event) => event.preventDefault()}
    >
      <div class="heading">
        <h2>What if</h2>
        <Choice label="The change" options={Object.keys(ways)} value={name} onChange={setName} />
      </div>
      {member !== "resample" && (
        <textarea
          key={draft}
          class="code"
          aria-label={name}
          spellcheck={false}
          value={drafts.get(draft) ?? original}
          onInput={(event) => drafts.set(draft, event.currentTarget.value)}
        />
      )}
      {editsAnswer && (
        <div class="controls">
          <label>
            <input type="checkbox" name="every_call" /> at every later call too
          </label>
          <label>
            <input type="checkbox" name="drop_effects" /> undo its side effects
          </label>
        </div>
      )}
      <div class="controls">
        <button type="button" class="primary" onClick={() => submit("effect")}>
          Measure the effect
        </button>
        <button type="button" onClick={() => submit("fork")}>
          Fork once
        </button>
        <label>
          pairs <input type="number" name="pairs" min={1} max={10000} placeholder="auto" />
        </label>
        <label>
          seed <input type="number" name="seed" min={0} placeholder="0" />
        </label>
      </div>
      {editsAnswer && step.door === "proxy" && <p class="line">{modelOnly}</p>}
      {problem}
    </form>
  );
}
