import { colours } from "../charts/chart";
import {
  type Balance,
  BalanceChart,
  type Histogram,
  OverlapChart,
  SensitivityChart,
  type SensitivityPoint,
} from "../charts/diagnostics";
import { Forest, type Tree } from "../charts/forest";
import { counted, figure, level, oneLine, points, signed, span, whole } from "../format";
import { Card, Facts, Heading, Line } from "../parts/basics";
import { Headline, ReceiptCard } from "../parts/evidence";
import type { Interval, Receipt } from "../types";

export interface Estimate {
  estimate: number;
  interval: Interval;
  level: number;
  n: number;
  unadjusted: { estimate: number; interval: Interval };
  identified: boolean;
  reversal: boolean;
  treatment: string;
  outcome: string;
  binary: boolean;
  estimand: string;
  description: string;
  strata: Tree[];
  segment: string;
  segments: (Tree & { simultaneous_interval?: Interval })[];
  overlap: {
    histogram: Histogram;
    ess_treated: number;
    ess_control: number;
    max_weight: number;
    rows_without_overlap: number;
    rows_trimmed: number;
  };
  balance: Balance[];
  missing: { treated_outcomes: number; control_outcomes: number; treatments: number; interval: Interval };
  sensitivity: {
    curve: SensitivityPoint[];
    estimate_reaches_zero: number | null;
    interval_reaches_zero: number | null;
    e_value: { point: number; limit: number } | null;
  };
  receipt: Receipt;
}

const mostRows = 24;
const populations: Record<string, string> = {
  ate: "over all rows",
  att: "among the treated",
  target: "in the target mix",
};
const formatOf = ({ binary }: Estimate) => (binary ? points : signed);

function Effects(answer: Estimate) {
  const { estimate, interval, unadjusted, identified, segments, strata, binary, outcome } = answer;
  const rows: Tree[] = [{ ...unadjusted, label: "unadjusted", colour: colours.other }];
  if (identified) rows.push({ label: "adjusted", estimate, interval });
  const parts =
    segments.length > 0 ? segments.map((row) => ({ ...row, interval: row.simultaneous_interval })) : strata;
  const showsParts = parts.length > 1 && (segments.length > 0 || strata.length <= mostRows);
  if (showsParts) rows.push(...parts.map((row) => ({ ...row, colour: colours.plain })));
  const note =
    segments.length > 0
      ? `In grey, the effect by ${oneLine(answer.segment)}; those intervals hold together.`
      : showsParts
        ? "In grey, the difference within each stratum."
        : undefined;
  return (
    <Card title="Effects" note={note} wide>
      <Forest
        label="Effects"
        axis={binary ? "points" : oneLine(outcome)}
        rows={rows}
        format={formatOf(answer)}
      />
    </Card>
  );
}

function Cautions(answer: Estimate) {
  const { identified, reversal, overlap, missing } = answer;
  const dropped = overlap.rows_without_overlap + overlap.rows_trimmed;
  const incomplete = missing.treated_outcomes + missing.control_outcomes + missing.treatments;
  const cautions = [
    !identified && "Nothing was adjusted for, so this is an association and may be no effect at all.",
    reversal && "Adjusting reverses the sign: the raw log points the other way.",
    dropped > 0 && `This says nothing of ${counted(dropped, "row")} without overlap.`,
    incomplete > 0 &&
      `The estimate leaves out ${counted(incomplete, "row")} without an outcome or a treatment. ` +
        `If those may hold any outcome, the interval is ${span(missing.interval, formatOf(answer))}.`,
  ];
  return <>{cautions.map((caution) => caution && <p class="caution">{caution}</p>)}</>;
}

function Diagnostics(answer: Estimate) {
  const { overlap, balance, sensitivity } = answer;
  const ratio = (value: number | null) =>
    value === null ? "beyond every odds ratio tried" : `at an odds ratio of ${value.toFixed(2)}`;
  const { e_value } = sensitivity;
  const worst = balance.toSorted((a, b) => Math.abs(b.after) - Math.abs(a.after)).slice(0, mostRows / 2);
  const shown = balance.filter(
    (row, index) => index < mostRows / 2 || worst.includes(row) || balance.length <= mostRows,
  );
  return (
    <>
      <Card title="Overlap" note="The arms can be compared only where both have rows.">
        <OverlapChart {...overlap.histogram} />
        <Facts
          facts={[
            [
              "Effective rows",
              `${whole(Math.round(overlap.ess_treated))} treated, ${whole(Math.round(overlap.ess_control))} control`,
            ],
            ["Largest weight", figure(overlap.max_weight)],
          ]}
        />
      </Card>
      <Card
        title="Hidden confounding"
        note="If something unlogged changed the odds of treatment by this factor."
      >
        <SensitivityChart curve={sensitivity.curve} format={formatOf(answer)} />
        <Facts
          facts={[
            ["Estimate reaches zero", ratio(sensitivity.estimate_reaches_zero)],
            ["Interval reaches zero", ratio(sensitivity.interval_reaches_zero)],
            [
              "E-value",
              e_value && `${e_value.point.toFixed(2)}, and ${e_value.limit.toFixed(2)} for the interval`,
            ],
          ]}
        />
      </Card>
      {balance.length > 0 && (
        <Card
          title="Balance"
          note={`Weighting should bring every covariate inside the dashed lines.${shown.length < balance.length ? ` The worst ${shown.length} of ${balance.length} are shown.` : ""}`}
          wide
        >
          <BalanceChart rows={shown} />
        </Card>
      )}
    </>
  );
}

export function EstimatePage(answer: Estimate) {
  const { treatment, outcome, identified } = answer;
  const format = formatOf(answer);
  return (
    <div class="sheet">
      <Heading
        title={
          identified ? `The effect of ${treatment} on ${outcome}` : `How ${treatment} goes with ${outcome}`
        }
      />
      <Line items={[counted(answer.n, "row"), oneLine(answer.description)]} />
      <Headline figure={format(answer.estimate)} unit={answer.binary ? "points" : ""}>
        <p>
          {level(answer.level)} interval <span class="strong">{span(answer.interval, format)}</span>
        </p>
        <p class="muted">
          {populations[answer.estimand]}
          {identified && ", if the assumptions in the receipt hold"}
        </p>
      </Headline>
      <Cautions {...answer} />
      <div class="cards">
        <Effects {...answer} />
        <Diagnostics {...answer} />
        <ReceiptCard receipt={answer.receipt} />
      </div>
    </div>
  );
}
