import { useMemo, useState } from "preact/hooks";
import { answerOf, counted, figure, oneLine, outcomeOf, runName, shortId, visible, when } from "../format";
import { useJob } from "../job";
import { Badge, Facts, Heading, Line, Link, Loaded, RunLink, useAttempt } from "../parts/basics";
import { ChangeList } from "../parts/changes";
import { List } from "../parts/list";
import { matching, Search } from "../parts/search";
import { Part, StepDetail, StepRow, stepRowHeight } from "../parts/step";
import { Text } from "../parts/text";
import { useAddress } from "../route";
import { has, report, useResource } from "../source";
import type { Changes, ExperimentEntry, Run, RunInfo, Step } from "../types";
import { WhatIf } from "./what_if";

function textOf(step: Step): string {
  const asked = step.kind === "tool" ? [step.arguments] : step.input.map((message) => message.text);
  return [step.name, step.is_error ? "error" : "", ...asked, answerOf(step)].join(" ");
}

function Summary({ run }: { run: Run }) {
  const score = run.outcome?.score;
  return (
    <Line
      items={[
        counted(run.steps.length, "step"),
        typeof score === "number" && `score ${figure(score)}`,
        oneLine(run.model),
        run.kind,
        when(run.created_ms),
        <span class="code">{shortId(run.run)}</span>,
        run.parent && (
          <>
            from <RunLink run={run.parent} step={run.forked_at} /> at step {run.forked_at}
          </>
        ),
        run.parent && <Link to={`diff/${run.parent}/${run.run}`}>compare with its parent</Link>,
      ]}
    />
  );
}

/** How the run was made and judged, and what has been tried on it. */
function About({ run }: { run: Run }) {
  const forks = useResource<{ runs: RunInfo[] }>(`forks/${run.run}`).value?.runs ?? [];
  const all = useResource<{ experiments: ExperimentEntry[] }>("experiments").value?.experiments ?? [];
  const experiments = all.filter((entry) => entry.run === run.run);
  const tried = [
    ...experiments.map(({ experiment, type, title }) => [`experiment/${experiment}`, type, title] as const),
    ...forks.map((fork) => [`diff/${run.run}/${fork.run}`, outcomeOf(fork), `fork: ${fork.change}`] as const),
  ];
  const tags = Object.entries(run.tags).map(([key, value]) => `${key}=${value}`);
  const verdict = run.problem ?? run.outcome?.detail.trim().split("\n").at(-1);
  const code = (text?: string) => text && <Text text={text} code />;
  return (
    <div class="about">
      <details>
        <summary>
          {verdict ? (
            <bdi>
              {run.problem ? "" : "Grader: "}
              {oneLine(verdict)}
            </bdi>
          ) : (
            "Details"
          )}
        </summary>
        <Facts
          facts={[
            ["Problem", code(run.problem)],
            ["Grader's output", code(run.outcome?.detail.trim())],
            ["Grader", code(run.grade)],
            ["Agent", code(run.command.join(" "))],
            ["Change", run.change && visible(run.change)],
            ["Tags", visible(tags.join(", "))],
            ["Id", run.run],
          ]}
        />
      </details>
      {tried.length > 0 && (
        <details>
          <summary>
            {counted(forks.length, "fork")}, {counted(experiments.length, "experiment")}
          </summary>
          {tried.map(([to, word, title]) => (
            <p class="clipped">
              <Badge word={word} /> <Link to={to}>{oneLine(title)}</Link>
            </p>
          ))}
        </details>
      )}
    </div>
  );
}

export function RunPage({ run, step: opened }: { run: Run; step?: number }) {
  const [query, setQuery] = useState("");
  const [number, setNumber] = useState(opened || run.forked_at || 1);
  const shown = useMemo(() => matching(run.steps, query, textOf), [run, query]);
  const changed = useMemo(() => new Set(run.changed_steps), [run]);
  const selected = Math.max(
    0,
    shown.findIndex((step) => step.step === number),
  );
  const step = shown[selected];
  const canRerun = !report && run.command.length > 0;
  const { start } = useJob();
  const [attempt, problem] = useAttempt();
  const select = (index: number) => setNumber(shown[index]?.step ?? 1);
  useAddress(step && has(`run/${run.run}`) ? `run/${run.run}/${step.step}` : null);
  return (
    <div class="screen">
      <Heading title={runName(run)} badge={outcomeOf(run)}>
        {canRerun && run.outcome?.passed === false && (
          <button onClick={() => attempt(start({ kind: "blame", run: run.run }))}>
            Find the step to blame
          </button>
        )}
      </Heading>
      {problem}
      <Summary run={run} />
      <About run={run} />
      <div class="panes">
        <div class="pane">
          <Search label="Search steps" value={query} onChange={setQuery} />
          <List label="Steps" items={shown} rowHeight={stepRowHeight} selected={selected} onSelect={select}>
            {(row) => (
              <StepRow step={row}>
                {changed.has(row.step) && <Badge word="writes" />}
                {run.parent && <Badge word={row.source} />}
              </StepRow>
            )}
          </List>
        </div>
        <article key={step?.step} class="pane detail" aria-label="The step" tabIndex={0}>
          {step && <StepDetail step={step} />}
          {step && changed.has(step.step) && (
            <Part label="wrote">
              <Loaded path={`changes/${run.run}/${step.step}`}>
                {(changes: Changes) => <ChangeList {...changes} />}
              </Loaded>
            </Part>
          )}
          {step && canRerun && <WhatIf run={run} step={step} />}
        </article>
      </div>
    </div>
  );
}
