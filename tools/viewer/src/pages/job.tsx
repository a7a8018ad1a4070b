import { useEffect } from "preact/hooks";
import { counted } from "../format";
import { useJob } from "../job";
import { Heading, Line, Problem, RunLink } from "../parts/basics";
import { redirect } from "../route";
import type { Effect, Job } from "../types";
import { EffectPage } from "./effect";

const titles = { fork: "Forking", effect: "Measuring", blame: "Looking for the step to blame" };

/** Where a finished job's answer is stored. */
function routeOf({ request, answer }: Job): string {
  const { run, experiment } = answer as { run: string; experiment: string };
  return request?.kind === "fork" ? `diff/${request.run}/${run}` : `experiment/${experiment}`;
}

export function JobPage() {
  const { job, stop } = useJob();
  useEffect(() => {
    if (job?.state === "done") redirect(routeOf(job));
    if (job?.state === "idle") redirect("runs");
  }, [job]);
  if (!job) return null;

  const { state, request, answer, looks, trials, model_calls = 0, error, remedy } = job;
  const hasEnded = state === "failed" || state === "stopped";
  const stopButton = state === "running" && <button onClick={stop}>Stop</button>;
  if (!hasEnded && request?.kind === "effect" && answer) {
    return (
      <EffectPage effect={{ ...(answer as Effect), looks }} running>
        {stopButton}
      </EffectPage>
    );
  }
  const title = state === "stopped" ? "Stopped" : hasEnded || !request ? "No answer" : titles[request.kind];
  return (
    <div class="sheet">
      <Heading title={title}>{stopButton}</Heading>
      {request && (
        <Line
          items={[
            <RunLink run={request.run} step={Number(request.at)} />,
            request.at && `step ${request.at}`,
          ]}
        />
      )}
      {state === "failed" && <Problem error={error ?? ""} remedy={remedy} />}
      {state === "stopped" && <p>It was stopped before it had an answer. Finished trials are kept.</p>}
      {!hasEnded && (
        <p class="pulse" role="status">
          {trials
            ? `${counted(trials, "trial")} and ${counted(model_calls, "model call")} so far.`
            : "Checking that the run can be reproduced, and then running it from the fork."}
        </p>
      )}
    </div>
  );
}
