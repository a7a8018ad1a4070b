// Two runs side by side, row for row as `elsewise diff` aligns them.
import { useMemo, useState } from "preact/hooks";
import { answerOf, oneLine, outcomeOf, runName } from "../format";
import { useJob } from "../job";
import { useKeys } from "../keys";
import { Badge, Heading, Line, Link, Problem, useAttempt } from "../parts/basics";
import { ChangeList } from "../parts/changes";
import { List } from "../parts/list";
import { StepRow, stepRowHeight } from "../parts/step";
import { TextPair } from "../parts/text";
import { useResource } from "../source";
import type { Comparison, Run, RunInfo, Step } from "../types";

interface Pair {
  left?: Step;
  right?: Step;
  same: boolean;
}

const askedOf = (step?: Step) =>
  step?.kind === "model"
    ? step.input.map(({ role, text }) => `${role}: ${text}`).join("\n\n")
    : (step?.arguments ?? "");

function PairDetail({ left, right, same }: Pair) {
  const [leftAsked, rightAsked] = [askedOf(left), askedOf(right)];
  return (
    <>
      <h2>
        Step {(left ?? right)?.step} <span class="muted">{same ? "is the same in both" : "differs"}</span>
      </h2>
      {(leftAsked || rightAsked) && (
        <>
          <h3>asked</h3>
          <TextPair left={leftAsked} right={rightAsked} />
        </>
      )}
      <h3>answered</h3>
      <TextPair left={left ? answerOf(left) : ""} right={right ? answerOf(right) : ""} />
    </>
  );
}

function Side({ run, step }: { run: RunInfo; step?: Step }) {
  return (
    <p class="clipped">
      <Badge word={outcomeOf(run)} />{" "}
      <Link to={`run/${run.run}`} step={step?.step}>
        {oneLine(runName(run))}
      </Link>{" "}
      <bdi class="muted">{oneLine(run.outcome?.detail.trim().split("\n").at(-1) ?? "")}</bdi>
    </p>
  );
}

/** Offered for the fork that the page has just made. */
function Measure({ fork }: { fork: string }) {
  const { job, start } = useJob();
  const [attempt, problem] = useAttempt();
  const request = job?.request;
  if (request?.kind !== "fork" || (job?.answer as RunInfo | undefined)?.run !== fork) return null;
  return (
    <>
      {problem || <span class="muted">One fork may be luck.</span>}
      <button class="primary" onClick={() => attempt(start({ ...request, kind: "effect" }))}>
        Measure the effect
      </button>
    </>
  );
}

export function DiffPage({ left, right, first_difference, steps, changes }: Comparison) {
  const leftRun = useResource<Run>(`run/${left.run}`);
  const rightRun = useResource<Run>(`run/${right.run}`);
  const pairs = useMemo(() => {
    const stepOf = (run: Run | undefined, number: number | null) =>
      number ? run?.steps[number - 1] : undefined;
    return steps.map((row): Pair => ({
      left: stepOf(leftRun.value, row.left),
      right: stepOf(rightRun.value, row.right),
      same: row.same,
    }));
  }, [leftRun.value, rightRun.value]);
  const first = steps.findIndex((row) => !row.same);
  const [selected, setSelected] = useState(Math.max(first, 0));
  const next = steps.findIndex((row, index) => index > selected && !row.same);
  useKeys({ n: () => setSelected(next >= 0 ? next : Math.max(first, 0)) });

  const pair = pairs[selected];
  const failure = leftRun.failure ?? rightRun.failure;
  const half = (step: Step | undefined, run: RunInfo, isFirst: boolean) =>
    step ? (
      <StepRow step={step}>
        {isFirst && <Badge word="first difference" />}
        {run.parent && <Badge word={step.source} />}
      </StepRow>
    ) : (
      <div />
    );
  return (
    <div class="screen">
      <Heading
        title={
          first_difference ? `They first differ at step ${first_difference}` : "Their steps are the same"
        }
      >
        <Measure fork={right.run} />
      </Heading>
      <Line items={[right.change && oneLine(right.change)]} />
      {failure && <Problem {...failure} />}
      {right.problem && <Problem error={right.problem} />}
      <div class="panes even">
        <div class="pane">
          <div class="halves labels">
            <Side run={left} step={pair?.left} />
            <Side run={right} step={pair?.right} />
          </div>
          <List
            label="Aligned steps"
            items={pairs}
            rowHeight={stepRowHeight}
            selected={selected}
            onSelect={setSelected}
          >
            {(row) => (
              <div class={`halves pair ${row.same ? "" : "differs"} ${row === pairs[first] ? "first" : ""}`}>
                {half(row.left, left, row === pairs[first])}
                {half(row.right, right, row === pairs[first] && !row.left)}
              </div>
            )}
          </List>
        </div>
        <article class="pane detail" aria-label="The difference" tabIndex={0}>
          {pair && (pair.left ?? pair.right) && <PairDetail key={selected} {...pair} />}
          <h2 class="apart">
            At the end <span class="muted">from the left run's workspace to the right one's</span>
          </h2>
          <ChangeList {...changes} />
        </article>
      </div>
    </div>
  );
}
