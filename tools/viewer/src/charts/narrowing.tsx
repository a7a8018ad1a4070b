import { areaY, dot, lineY, ruleY } from "@observablehq/plot";
import { points, tick } from "../format";
import type { Look } from "../types";
import { Chart, colours } from "./chart";

/** The effect and its interval after each pair. */
export function Narrowing({ looks }: { looks: Look[] }) {
  const ends = { y1: (look: Look) => look.interval[0], y2: (look: Look) => look.interval[1] };
  const marks = [
    ruleY([0], { strokeOpacity: 0.6 }),
    areaY(looks, { x: "pairs", ...ends, fill: colours.main, fillOpacity: 0.16 }),
    lineY(looks, { x: "pairs", y: "estimate", stroke: colours.main, strokeWidth: 2 }),
    dot(looks.slice(-1), { x: "pairs", y: "estimate", fill: colours.main, r: 4 }),
  ];
  const x = { label: "pairs", domain: [1, Math.max(looks.length, 8)], ticks: 6, tickFormat: "d" };
  const y = { label: "points", domain: [-1, 1], ticks: 4, grid: true, tickFormat: tick(points) };
  return (
    <Chart label="The effect and its interval after each pair" options={{ marginLeft: 48, x, y, marks }} />
  );
}
