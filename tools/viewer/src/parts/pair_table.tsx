import { counted, whole } from "../format";
import { useRemembered } from "../route";
import type { Cell, Effect, Trial } from "../types";
import { Card, Link } from "./basics";

function cellOf(control: Trial, treated: Trial): Cell | "broken" {
  if (control.passed === null || treated.passed === null) return "broken";
  if (treated.passed) return control.passed ? "always" : "helped";
  return control.passed ? "harmed" : "never";
}

const verb = ({ passed }: Trial) => (passed === null ? "broke" : passed ? "passed" : "failed");

interface Props {
  table: Record<Cell, number>;
  trials: Effect["trials"];
  arm: number;
}

/** The pairs by how each arm ended. A cell opens its pairs. */
export function PairTable({ table, trials, arm }: Props) {
  const [open, setOpen] = useRemembered<Cell | "broken" | null>("cell", null);
  const pairs = trials.map(({ control, treated }, index) => ({
    control,
    treated: treated[arm] as Trial,
    number: index + 1,
  }));
  const pairsIn = (cell: typeof open) =>
    pairs.filter(({ control, treated }) => cellOf(control, treated) === cell);
  const toggle = (cell: typeof open) => ({
    "aria-pressed": open === cell,
    onClick: () => setOpen(open === cell ? null : cell),
  });
  const button = (cell: Cell) => (
    <button class={cell} disabled={table[cell] === 0} {...toggle(cell)}>
      <span class="figure">{whole(table[cell])}</span> {cell}
    </button>
  );
  const broken = pairsIn("broken").length;
  return (
    <Card title="Pairs" note="One seed, with the change and without. A cell opens its trials.">
      <div class="two-by-two">
        <span />
        <span>control passes</span>
        <span>control fails</span>
        <span>treated passes</span>
        {button("always")}
        {button("helped")}
        <span>treated fails</span>
        {button("harmed")}
        {button("never")}
      </div>
      {broken > 0 && <button {...toggle("broken")}>{counted(broken, "pair")} with a broken trial</button>}
      {open && (
        <ol class="trials" aria-label={`Pairs: ${open}`}>
          {pairsIn(open).map(({ control, treated, number }) => (
            <li>
              <span class="muted">pair {number}</span>
              <Link to={`run/${control.run}`}>control {verb(control)}</Link>
              <Link to={`run/${treated.run}`}>treated {verb(treated)}</Link>
              <Link to={`diff/${control.run}/${treated.run}`}>side by side</Link>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}
