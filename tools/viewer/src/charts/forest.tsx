import { axisY, dot, ruleX, ruleY, text } from "@observablehq/plot";
import { oneLine, span, tick } from "../format";
import type { Interval } from "../types";
import { Chart, colours } from "./chart";

export interface Tree {
  label: string;
  estimate: number | null;
  interval?: Interval | null;
  colour?: string;
}

interface Props {
  label: string;
  axis: string;
  rows: Tree[];
  format: (value: number) => string;
  domain?: Interval;
}

const characterWidth = 7;
const longestLabel = 26;

/** The options that set one named row under another, and the mark that names them. */
export function namedRows(names: string[], rowHeight: number) {
  const marginLeft =
    14 + characterWidth * Math.min(longestLabel, Math.max(...names.map((name) => name.length)));
  return {
    layout: {
      height: 48 + rowHeight * names.length,
      marginTop: 4,
      marginLeft,
      y: { type: "point", domain: names.map((_, index) => index), label: null },
    },
    names: axisY({
      tickSize: 0,
      tickFormat: (index: number) => oneLine(names[index] ?? ""),
      textOverflow: "ellipsis",
      lineWidth: (marginLeft - 8) / 12,
    }),
  } as const;
}

/** Estimates with their intervals, one to a row. */
export function Forest({ label, axis, rows, format, domain }: Props) {
  const figures = rows.map(({ estimate, interval }) =>
    estimate === null ? "unknown" : format(estimate) + (interval ? `  (${span(interval, format)})` : ""),
  );
  const marginRight = 20 + (characterWidth - 0.5) * Math.max(...figures.map((figure) => figure.length));
  const { layout, names } = namedRows(
    rows.map((row) => row.label),
    32,
  );
  const y = (_: unknown, index: number) => index;
  const colour = (row: Tree) => row.colour ?? colours.main;
  const ends = { x1: (row: Tree) => row.interval?.[0], x2: (row: Tree) => row.interval?.[1] };
  const marks = [
    names,
    ruleX([0], { strokeOpacity: 0.6 }),
    ruleY(rows, { y, ...ends, stroke: colour, strokeWidth: 2.5, strokeLinecap: "round" }),
    dot(rows, { y, x: "estimate", fill: colour, stroke: colours.ground, r: 5.5 }),
    text(figures, { y, text: String, frameAnchor: "right", textAnchor: "end", dx: marginRight - 2 }),
  ];
  const x = {
    label: axis,
    labelAnchor: "center",
    labelArrow: false,
    grid: true,
    nice: true,
    ticks: 4,
  } as const;
  return (
    <Chart
      label={`${label}. ${rows.map((row, index) => `${row.label}: ${figures[index]}`).join("; ")}`}
      options={{
        ...layout,
        marginRight,
        x: { ...x, domain, tickFormat: tick(format) },
        color: { type: "identity" },
        marks,
      }}
    />
  );
}
