import { dot, line, pointerX, rectX, ruleX, text, tip } from "@observablehq/plot";
import { percent, span } from "../format";
import type { Interval } from "../types";
import { Chart, colours } from "./chart";

export interface CurvePoint {
  step: number;
  failed: number;
  trials: number;
  rate: number;
  interval: Interval;
}

/** How often the run fails when it is kept up to each step, with the rise at each blamed step shaded. */
export function BlameCurve({ curve, blamed }: { curve: CurvePoint[]; blamed: number[] }) {
  const name = (step: number) => (step === 0 ? "start" : String(step));
  const describe = ({ step, failed, trials, interval }: CurvePoint) =>
    `${step === 0 ? "From the start" : `After step ${step}`}: ${failed} of ${trials} fail (${span(interval, percent)})`;
  const at = { x: "step", y: "rate" };
  const ends = { y1: (point: CurvePoint) => point.interval[0], y2: (point: CurvePoint) => point.interval[1] };
  const marks = [
    rectX(blamed, {
      x1: (step: number) => step - 1,
      x2: (step: number) => step,
      fill: colours.bad,
      fillOpacity: 0.1,
    }),
    text(blamed, {
      x: (step: number) => step - 0.5,
      text: (step: number) => `step ${step}`,
      frameAnchor: "top",
      dy: -16,
    }),
    ruleX(curve, {
      x: "step",
      ...ends,
      stroke: colours.main,
      strokeOpacity: 0.4,
      strokeWidth: 3,
      strokeLinecap: "round",
    }),
    line(curve, { ...at, stroke: colours.plain, strokeWidth: 1, strokeOpacity: 0.6, strokeDasharray: "2 4" }),
    dot(curve, { ...at, fill: colours.main, stroke: colours.ground, r: "trials" }),
    tip(curve, pointerX({ ...at, title: describe, lineWidth: 40 })),
  ];
  const last = Math.max(1, ...blamed, ...curve.map((point) => point.step));
  const x = {
    label: "last step kept",
    domain: [0, last],
    ticks: Math.min(last, 12),
    tickFormat: name,
    inset: 16,
  };
  const y = { label: "fails", domain: [0, 1], ticks: 4, grid: true, tickFormat: percent };
  return (
    <Chart
      label={curve.map(describe).join("; ")}
      options={{ height: 280, marginLeft: 48, x, y, r: { range: [2, 9] }, marks }}
    />
  );
}
