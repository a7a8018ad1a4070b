import { useErrorBoundary, useRef } from "preact/hooks";
import { JobContext, useJob, useJobControl } from "./job";
import { shortcuts, useKeys } from "./keys";
import { AnswerPage } from "./pages/answer";
import { DiffPage } from "./pages/diff";
import { ExperimentsPage } from "./pages/experiments";
import { JobPage } from "./pages/job";
import { RunPage } from "./pages/run";
import { RunsPage } from "./pages/runs";
import { Loaded, Problem } from "./parts/basics";
import { useRoute } from "./route";
import { report } from "./source";
import type { Comparison, ExperimentEntry, Run, RunInfo } from "./types";

function Page({ route }: { route: string }) {
  const [error] = useErrorBoundary() as [unknown, unknown];
  if (error) return <Problem error={`this cannot be drawn (${String(error)})`} />;
  const [kind, id, step] = route.split("/");
  switch (kind) {
    case "runs":
      return <Loaded path="runs">{({ runs }: { runs: RunInfo[] }) => <RunsPage runs={runs} />}</Loaded>;
    case "run":
      return <Loaded path={`run/${id}`}>{(run: Run) => <RunPage run={run} step={Number(step)} />}</Loaded>;
    case "diff":
      return <Loaded path={route}>{(comparison: Comparison) => <DiffPage {...comparison} />}</Loaded>;
    case "experiments":
      return (
        <Loaded path={route}>
          {(list: { experiments: ExperimentEntry[] }) => <ExperimentsPage {...list} />}
        </Loaded>
      );
    case "job":
      return <JobPage />;
    default:
      return <Loaded path={route}>{(answer: object) => <AnswerPage answer={answer} />}</Loaded>;
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function Navigation({ route }: { route: string }) {
  const { job } = useJob();
  const link = (target: string, label: string) => (
    <a href={`#/${target}`} aria-current={route === target ? "page" : undefined}>
      {label}
    </a>
  );
  if (report) return <nav>{link(report.start, "Report")}</nav>;
  return (
    <nav>
      {link("runs", "Runs")}
      {link("experiments", "Experiments")}
      {job?.state === "running" ? (
        <span class="pulse">{link("job", "Running")}</span>
      ) : (
        job?.request && link("job", "Last tried")
      )}
    </nav>
  );
}

export function App() {
  const route = useRoute();
  const help = useRef<HTMLDialogElement>(null);
  const showHelp = () => help.current?.showModal();
  useKeys({ t: switchTheme, "?": showHelp });
  return (
    <JobContext.Provider value={useJobControl()}>
      <header class="bar">
        <span class="wordmark">Elsewise</span>
        <Navigation route={route} />
        <button class="quiet" onClick={showHelp}>
          Keys
        </button>
        <button class="quiet" onClick={switchTheme} aria-label="Switch between light and dark">
          <span class="half-moon" />
        </button>
      </header>
      <main>
        <Page key={route} route={route} />
      </main>
      <dialog ref={help} aria-label="Keys" onClick={() => help.current?.close()}>
        <dl class="facts">
          {shortcuts.map(([keys, action]) => (
            <>
              <dt>
                {keys.split("  ").map((key) => (
                  <kbd>{key}</kbd>
                ))}
              </dt>
              <dd>{action}</dd>
            </>
          ))}
        </dl>
      </dialog>
    </JobContext.Provider>
  );
}
