// What a log can and cannot support: overlap, balance, and the room for hidden confounding.
import { areaY, dot, lineY, rectY, ruleX, ruleY } from "@observablehq/plot";
import { figure, tick, whole } from "../format";
import type { Interval } from "../types";
import { Chart, colours, Legend } from "./chart";
import { namedRows } from "./forest";

export interface Histogram {
  edges: number[];
  treated: number[];
  control: number[];
}

export function OverlapChart({ edges, treated, control }: Histogram) {
  const bars = (counts: number[], direction: number, fill: string) =>
    rectY(counts, {
      x1: (_: number, bin: number) => edges[bin],
      x2: (_: number, bin: number) => edges[bin + 1],
      y: (count: number) => direction * count,
      fill,
      fillOpacity: 0.8,
      insetLeft: 0.5,
      insetRight: 0.5,
    });
  const marks = [bars(treated, 1, colours.main), bars(control, -1, colours.other), ruleY([0])];
  const x = { label: "chance of treatment", domain: [0, 1], ticks: 5 };
  const y = {
    label: "rows",
    grid: true,
    nice: true,
    ticks: 5,
    tickFormat: (rows: number) => whole(Math.abs(rows)),
  };
  return (
    <>
      <Legend entries={{ treated: colours.main, control: colours.other }} />
      <Chart
        label="Rows of each arm by their chance of treatment"
        options={{ marginLeft: 56, x, y, marks }}
      />
    </>
  );
}

export interface Balance {
  feature: string;
  before: number;
  after: number;
}

export function BalanceChart({ rows }: { rows: Balance[] }) {
  const usualLimit = 0.1;
  const { layout, names } = namedRows(
    rows.map((row) => row.feature),
    20,
  );
  const y = (_: unknown, index: number) => index;
  const marks = [
    names,
    ruleX([0], { strokeOpacity: 0.6 }),
    ruleX([-usualLimit, usualLimit], { strokeOpacity: 0.6, strokeDasharray: "3 3" }),
    ruleY(rows, { y, x1: "before", x2: "after", strokeOpacity: 0.3 }),
    dot(rows, { y, x: "before", fill: colours.other, r: 3.5 }),
    dot(rows, { y, x: "after", fill: colours.main, r: 3.5 }),
  ];
  const x = { label: "treated minus control, in standard deviations", nice: true, ticks: 6 };
  return (
    <>
      <Legend entries={{ raw: colours.other, weighted: colours.main }} />
      <Chart label="Each covariate's imbalance, raw and weighted" options={{ ...layout, x, marks }} />
    </>
  );
}

export interface SensitivityPoint {
  odds_ratio: number;
  bounds: Interval;
  interval: Interval;
}

export function SensitivityChart({
  curve,
  format,
}: {
  curve: SensitivityPoint[];
  format: (value: number) => string;
}) {
  const end = (range: "bounds" | "interval", side: 0 | 1) => (point: SensitivityPoint) => point[range][side];
  const band = (range: "bounds" | "interval", fillOpacity: number) =>
    areaY(curve, { x: "odds_ratio", y1: end(range, 0), y2: end(range, 1), fill: colours.main, fillOpacity });
  const edge = (side: 0 | 1) =>
    lineY(curve, { x: "odds_ratio", y: end("bounds", side), stroke: colours.main });
  const marks = [band("interval", 0.14), band("bounds", 0.24), edge(0), edge(1), ruleY([0])];
  const x = { label: "hidden odds ratio", ticks: 6, tickFormat: figure };
  const y = { label: "effect", grid: true, nice: true, ticks: 5, tickFormat: tick(format) };
  const faint = `color-mix(in srgb, ${colours.main} 25%, transparent)`;
  return (
    <>
      <Legend entries={{ "the estimate's bounds": colours.main, "with sampling error": faint }} />
      <Chart
        label="The effects that fit the log as confounding grows"
        options={{ marginLeft: 56, x, y, marks }}
      />
    </>
  );
}
