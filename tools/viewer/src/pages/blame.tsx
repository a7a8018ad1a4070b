import { BlameCurve, type CurvePoint } from "../charts/blame_curve";
import { answerOf, counted, level, oneLine, percent, points, span, visible } from "../format";
import { Card, Heading, Line, Link, RunLink } from "../parts/basics";
import { Cautions, costOf, Headline, ReceiptCard } from "../parts/evidence";
import { Part } from "../parts/step";
import { Text, TextPair } from "../parts/text";
import type { Interval, LabNotes, Receipt, Step } from "../types";

interface Count {
  failed: number;
  trials: number;
}

interface Cause {
  step: number;
  selector: string;
  estimate: number;
  interval: Interval;
  level: number;
  share: number;
  basis: string;
  with: Count;
  without: Count;
  batch: number[];
  recorded: Step;
  instead: { times: number; run: string | null; step: Step }[];
}

interface Repair {
  steps: number[];
  run: string;
  command: string;
}

export interface Blame extends LabNotes {
  verdict: string;
  summary: string;
  run: string;
  steps: Cause[];
  curve: CurvePoint[];
  repair: Repair | null;
  standing: Cause[];
  standing_repair: Repair | null;
  stopped: string;
  narrowed: Interval | null;
  more_model_calls: number | null;
  trials: number;
  receipt: Receipt;
}

const bases: Record<string, string> = {
  beside_later: "when it is kept and the later fault is repeated",
  masked: "when it is repeated and the earlier fault is repaired",
  replaced: "with its recorded answer instead of another",
};

const limits: Record<string, string> = {
  budget: "The budget did not cover the rest of the search.",
  trial_limit: "The search reached its limit on trials.",
  broken: "The search ended because too many trials broke.",
  interrupted: "The search was stopped before its end.",
};

const outOf = ({ failed, trials }: Count) => `${failed} of ${trials}`;

function CauseCard({ cause, run }: { cause: Cause; run: string }) {
  const { recorded, instead, batch } = cause;
  return (
    <Card title={`Step ${cause.step}, ${oneLine(cause.selector)}`} wide>
      <Headline figure={points(cause.estimate)} unit="points">
        <p>
          {level(cause.level)} interval <span class="strong">{span(cause.interval, points)}</span>, in the
          chance of failure {bases[cause.basis] ?? "when it is kept"}
        </p>
        <Line
          items={[
            `on fresh seeds ${outOf(cause.with)} trials failed with it, and ${outOf(cause.without)} without`,
            cause.share < 1 && `about ${percent(cause.share)} of the blame`,
            batch.length > 0 && `cannot be told apart from step ${batch.join(" or ")}`,
            <Link to={`run/${run}`} step={cause.step}>
              open the step
            </Link>,
          ]}
        />
      </Headline>
      {instead.length === 0 && (
        <Part label="recorded">
          <Text text={answerOf(recorded)} code />
        </Part>
      )}
      {instead.map((other) => (
        <div>
          <div class="halves">
            <h3>recorded</h3>
            <h3>
              <Link to={`run/${other.run}`} step={other.step.step}>
                in {counted(other.times, "passing rerun")}
              </Link>
            </h3>
          </div>
          <TextPair left={answerOf(recorded)} right={answerOf(other.step)} />
        </div>
      ))}
    </Card>
  );
}

function Findings({ causes, repair, run }: { causes: Cause[]; repair: Repair | null; run: string }) {
  const title = repair?.steps.length
    ? "The smallest repair found"
    : "A rerun from before the step that passed";
  return (
    <>
      {causes.map((cause) => (
        <CauseCard cause={cause} run={run} />
      ))}
      {repair && (
        <Card title={title} wide>
          <div class="text code">{visible(repair.command)}</div>
          <p>
            <Link to={`diff/${run}/${repair.run}`}>See it beside the failed run</Link>
          </p>
        </Card>
      )}
    </>
  );
}

function Unfinished({ verdict, repair, stopped, narrowed, more_model_calls }: Blame) {
  const sentences = [
    limits[stopped],
    verdict === "doomed" &&
      !repair &&
      "Rerunning cannot find such a fault. Check the grader, and measure another answer at a step that you suspect.",
    narrowed &&
      `It suspects ${narrowed[0] === narrowed[1] ? `step ${narrowed[0]}` : `one of steps ${span(narrowed, String)}`}, unconfirmed.`,
    more_model_calls && `An answer would take roughly ${counted(more_model_calls, "more model call")}.`,
  ].filter(Boolean);
  return sentences.length > 0 ? <p class="caution">{sentences.join(" ")}</p> : null;
}

export function BlamePage(blame: Blame) {
  const { verdict, run, steps, curve, repair } = blame;
  const [title = "", ...more] = blame.summary.split(/(?<=\.) (?=[A-Z])/);
  return (
    <div class="sheet">
      <Heading title={title} badge={verdict === "inconclusive" ? "undecided" : undefined} />
      <Line items={[<RunLink run={run} />, counted(blame.trials, "trial"), ...costOf(blame)]} />
      {more.length > 0 && <p>{visible(more.join(" "))}</p>}
      <Unfinished {...blame} />
      <Cautions notes={blame} />
      <div class="cards">
        {curve.length > 0 && (
          <Card
            title="The chance of failure"
            note="When the run is kept up to a step and the rest is run again. A larger dot rests on more trials."
            wide
          >
            <BlameCurve curve={curve} blamed={steps.map((cause) => cause.step)} />
          </Card>
        )}
        <Findings causes={steps} repair={repair} run={run} />
        <Findings causes={blame.standing} repair={blame.standing_repair} run={run} />
        <ReceiptCard receipt={blame.receipt} />
      </div>
    </div>
  );
}
