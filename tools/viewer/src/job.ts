// The one experiment that the server is running, or last ran.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { go } from "./route";
import { get, post, report } from "./source";
import type { Failure, Job, Request } from "./types";

const pollMs = 200;

export interface JobControl {
  /** Null until the server has said. */
  job: Job | null;
  start(request: Request): Promise<void>;
  stop(): void;
}

export function useJobControl(): JobControl {
  const [job, setJob] = useState<Job | null>(null);
  const follow = (status: Promise<Job>) =>
    void status.then(setJob, (failure: Failure) => setJob({ state: "failed", ...failure }));
  useEffect(() => {
    if (report || (job && job.state !== "running")) return;
    const timer = setTimeout(() => follow(get("job")), job ? pollMs : 0);
    return () => clearTimeout(timer);
  }, [job]);
  return {
    job,
    async start(request) {
      setJob(await post<Job>("job", request));
      go("job");
    },
    stop: () => follow(post("stop")),
  };
}

export const JobContext = createContext(null as unknown as JobControl);
export const useJob = (): JobControl => useContext(JobContext);
