// Tells by its members which command printed an answer, and draws it.
import { useErrorBoundary } from "preact/hooks";
import type { Comparison, Effect, Run, RunInfo } from "../types";
import { type Blame, BlamePage } from "./blame";
import { DiffPage } from "./diff";
import { EffectPage } from "./effect";
import { type Estimate, EstimatePage } from "./estimate";
import { PlainPage } from "./plain";
import { RunPage } from "./run";
import { RunsPage } from "./runs";
import { type Suite, SuitePage } from "./suite";
import { type Sweep, SweepPage } from "./sweep";

export function AnswerPage({ answer }: { answer: object }) {
  // An answer that another version printed may not fit its page, and is still worth reading.
  const [misfit] = useErrorBoundary() as [unknown, unknown];
  const has = (...members: string[]) => !misfit && members.every((member) => member in answer);
  if (has("error")) return <PlainPage answer={answer} />;
  if (has("scenarios", "counts")) return <SuitePage {...(answer as Suite)} />;
  if (has("faults", "complete")) return <SweepPage {...(answer as Sweep)} />;
  if (has("arms", "trials")) return <EffectPage effect={answer as Effect} />;
  if (has("verdict", "curve")) return <BlamePage {...(answer as Blame)} />;
  if (has("overlap", "balance", "sensitivity")) return <EstimatePage {...(answer as Estimate)} />;
  if (has("first_difference", "left")) return <DiffPage {...(answer as Comparison)} />;
  if (has("steps", "command")) return <RunPage run={answer as Run} />;
  if (has("runs") && Object.keys(answer).length === 1)
    return <RunsPage {...(answer as { runs: RunInfo[] })} />;
  return <PlainPage answer={answer} />;
}
