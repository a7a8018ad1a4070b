import type { ComponentChildren } from "preact";
import { colours } from "../charts/chart";
import { Forest } from "../charts/forest";
import { Narrowing } from "../charts/narrowing";
import { counted, figure, level, oneLine, percent, points, signed, span, visible } from "../format";
import { Card, Choice, Facts, Heading, Line, RunLink } from "../parts/basics";
import { Cautions, costOf, Headline, ReceiptCard } from "../parts/evidence";
import { PairTable } from "../parts/pair_table";
import { SaveScenario } from "../parts/save_scenario";
import { useRemembered } from "../route";
import { report } from "../source";
import type { Arm, ArmEffect, Causation, Effect } from "../types";

const endings: Record<string, string> = {
  sign_known: "stopped when the sign was known",
  precise: "stopped when the interval was narrow enough",
  pair_limit: "stopped at the limit on pairs, undecided",
  budget: "stopped when the budget ran out",
  interrupted: "stopped by the user",
};

function readingOf({ estimate, interval: [low, high] }: ArmEffect): string {
  if (estimate === null) return "No pair finished, so nothing is known";
  if (low > 0) return "The change helps";
  return high < 0 ? "The change harms" : "These trials do not show that the change matters";
}

function PassRates({ treated, control, sufficiency, necessity, score }: ArmEffect) {
  const row = (label: string, { rate, interval }: Arm, colour: string) => ({
    label,
    estimate: rate,
    interval,
    colour,
  });
  const tally = ({ passed, failed, broken }: Arm) =>
    `${passed} of ${passed + failed} pass${broken > 0 ? `, and ${broken} broke` : ""}`;
  const share = (causation: Causation | null, meaning: string) =>
    causation &&
    `${percent(causation.estimate)} of ${meaning} (at these rates, any coupling gives ${span(causation.bounds, percent)})`;
  const rows = [row("treated", treated, colours.main), row("control", control, colours.other)];
  return (
    <Card title="Pass rates">
      <Forest label="Pass rates" axis="trials that pass" rows={rows} format={percent} domain={[0, 1]} />
      <Facts
        facts={[
          ["Treated", tally(treated)],
          ["Control", tally(control)],
          ["Sufficiency", share(sufficiency, "the control's failures pass with the change")],
          ["Necessity", share(necessity, "the treated passes fail without it")],
          [
            "Score",
            score &&
              `${figure(score.treated)} against ${figure(score.control)}, a difference of ${signed(score.estimate)}` +
                (score.interval ? ` (${span(score.interval, signed)})` : ""),
          ],
        ]}
      />
    </Card>
  );
}

function Where({ runs, at }: Effect) {
  const [only] = runs;
  if (!only || runs.length > 1)
    return (
      <>
        at {oneLine(at)} of {counted(runs.length, "run")}
      </>
    );
  return (
    <>
      at step {only.step} of <RunLink {...only} />
    </>
  );
}

export function EffectPage({
  effect,
  running,
  children,
}: {
  effect: Effect;
  running?: boolean;
  children?: ComponentChildren;
}) {
  const names = effect.arms.map((_, index) => `change ${index + 1}`);
  const [name, setName] = useRemembered("arm", "change 1");
  const index = names.indexOf(name);
  const arm = effect.arms[index] as ArmEffect;
  const estimates = effect.arms.map((each, i) => ({ ...each, label: `${i + 1}. ${each.change}` }));
  return (
    <div class="sheet">
      <Heading
        title={running ? "Measuring" : readingOf(arm)}
        badge={running || effect.decided ? undefined : "undecided"}
      >
        {names.length > 1 && <Choice label="Change" options={names} value={name} onChange={setName} />}
        {children}
      </Heading>
      <Line
        items={[
          <Where {...effect} />,
          counted(arm.pairs, "pair"),
          !running && endings[effect.stopped],
          ...costOf(effect),
        ]}
      />
      <Headline figure={arm.estimate === null ? "?" : points(arm.estimate)} unit="points">
        <p role="status">
          {level(effect.level)} interval <span class="strong">{span(arm.interval, points)}</span>
          {arm.interval_these_runs &&
            ` for runs like these, and ${span(arm.interval_these_runs, points)} for just these`}
        </p>
        <p class="muted">in the pass rate, when {visible(arm.change)}</p>
      </Headline>
      <Cautions notes={effect} />
      <div class="cards">
        {names.length > 1 && (
          <Card title="Every change" note="The intervals hold together." wide>
            <Forest label="Effects" axis="points" rows={estimates} format={points} />
          </Card>
        )}
        {effect.looks && (
          <Card title="As the trials arrived" note="Each interval is valid whenever you stop." wide>
            <Narrowing looks={effect.looks} />
          </Card>
        )}
        <PassRates {...arm} />
        <PairTable table={arm.table} trials={effect.trials} arm={index} />
        {!report && effect.experiment && effect.request && <SaveScenario experiment={effect.experiment} />}
        {!running && <ReceiptCard receipt={effect.receipt} />}
      </div>
    </div>
  );
}
