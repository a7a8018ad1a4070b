import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { oneLine, runName, sentence, shortId, visible } from "../format";
import { has, useResource } from "../source";
import type { Failure, RunInfo } from "../types";

interface Children {
  children?: ComponentChildren;
}

export function Problem({ error, remedy }: Failure) {
  return (
    <div class="problem" role="alert">
      <p>{visible(sentence(error))}</p>
      {remedy && <p class="muted">{visible(remedy)}</p>}
    </div>
  );
}

export function Loaded<T>({ path, children }: { path: string; children: (value: T) => ComponentChildren }) {
  const { value, failure } = useResource<T>(path);
  if (failure) return <Problem {...failure} />;
  return value === undefined ? <p class="loading">Loading…</p> : <>{children(value)}</>;
}

/** Plain text where a report does not hold the target. */
export function Link({ to, step, children }: { to: string; step?: number } & Children) {
  return has(to) ? <a href={`#/${to}${step ? `/${step}` : ""}`}>{children}</a> : <span>{children}</span>;
}

export function RunLink({ run, step }: { run: string; step?: number }) {
  const { value } = useResource<RunInfo>(`info/${run}`);
  return (
    <Link to={`run/${run}`} step={step}>
      {value ? oneLine(runName(value)) : shortId(run)}
    </Link>
  );
}

const tones = new Map([
  ...["passed", "pass", "added", "observed"].map((word) => [word, "good"] as const),
  ...["failed", "fail", "removed", "error", "harmful"].map((word) => [word, "bad"] as const),
  ...["substituted", "undecided", "unresolved", "broken", "diverged", "first difference"].map(
    (word) => [word, "warn"] as const,
  ),
  ...["live", "modified", "identified under assumptions"].map((word) => [word, "info"] as const),
]);

/** A word whose colour only repeats what it says. */
export function Badge({ word }: { word: string }) {
  return <span class={`badge ${tones.get(word) ?? ""}`}>{word}</span>;
}

export function Heading({ title, badge, children }: { title: string; badge?: string } & Children) {
  useEffect(() => void (document.title = `${title} · Elsewise`), [title]);
  return (
    <div class="heading">
      <h1>{oneLine(title)}</h1>
      {badge && <Badge word={badge} />}
      <div class="actions">{children}</div>
    </div>
  );
}

export function Card({
  title,
  note,
  wide,
  children,
}: { title: string; note?: string; wide?: boolean } & Children) {
  return (
    <section class={wide ? "card wide" : "card"} aria-label={title}>
      <h2>{title}</h2>
      {note && <p class="muted">{note}</p>}
      {children}
    </section>
  );
}

/** Short items on one line, less those that are empty. */
export function Line({ items }: { items: ComponentChildren[] }) {
  return (
    <p class="line">
      {items.filter(Boolean).map((item) => (
        <span>{item}</span>
      ))}
    </p>
  );
}

export function Facts({ facts }: { facts: [string, ComponentChildren][] }) {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
    </dl>
  );
}

export function Table({ head, rows }: { head: string[]; rows: ComponentChildren[][] }) {
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {head.map((name) => (
              <th>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface ChoiceProps<T> {
  label: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

export function Choice<T extends string>({ label, options, value, onChange }: ChoiceProps<T>) {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map((option) => (
        <button type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}

/** Runs a request of the server's, and keeps its failure to be shown. */
export function useAttempt(): [(work: Promise<unknown>) => void, ComponentChildren] {
  const [failure, setFailure] = useState<Failure | null>(null);
  return [(work) => void work.then(() => setFailure(null), setFailure), failure && <Problem {...failure} />];
}
