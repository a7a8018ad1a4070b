import { plot, type PlotOptions } from "@observablehq/plot";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export const colours = {
  main: "var(--accent)",
  other: "var(--ochre)",
  plain: "var(--muted)",
  bad: "var(--bad)",
  ground: "var(--surface)",
};

const narrowest = 440;

/** Draws a plot as wide as its place, which scrolls if it is too narrow. `label` says in words what it shows. */
export function Chart({ label, options }: { label: string; options: PlotOptions }) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width === 0) return;
    const drawing = plot({
      width: Math.max(width, narrowest),
      height: 220,
      marginTop: 28,
      marginBottom: 40,
      figure: false,
      ...options,
    });
    // The page's policy allows no style sheet but its own.
    drawing.querySelector("style")?.remove();
    box.current?.replaceChildren(drawing);
  });
  return <div ref={box} class="chart" role="img" aria-label={label} />;
}

export function Legend({ entries }: { entries: Record<string, string> }) {
  return (
    <p class="legend">
      {Object.entries(entries).map(([name, colour]) => (
        <span>
          <i style={{ background: colour }} />
          {name}
        </span>
      ))}
    </p>
  );
}
