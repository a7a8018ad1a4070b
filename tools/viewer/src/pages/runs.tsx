import { useMemo } from "preact/hooks";
import { counted, oneLine, outcomeOf, runName, shortId, when, whole } from "../format";
import { Badge, Choice, Heading } from "../parts/basics";
import { List } from "../parts/list";
import { matching, Search } from "../parts/search";
import { go, useRemembered } from "../route";
import { has } from "../source";
import type { RunInfo } from "../types";

const filters = ["all", "failed", "passed"] as const;

const tagsOf = (run: RunInfo) => Object.entries(run.tags).map(([key, value]) => `${key}=${value}`);
const aboutOf = (run: RunInfo) => [run.change, ...tagsOf(run)].filter(Boolean).join("  ");
const textOf = (run: RunInfo) =>
  [run.run, run.name, run.kind, run.model, outcomeOf(run), aboutOf(run)].join(" ");

function RunRow({ run }: { run: RunInfo }) {
  return (
    <div class="columns runs">
      <span>
        <Badge word={outcomeOf(run)} />
      </span>
      <span>
        <bdi class="strong">{oneLine(runName(run))}</bdi> <bdi class="muted">{oneLine(aboutOf(run))}</bdi>
      </span>
      <span class="muted">{run.kind}</span>
      <span class="muted">{oneLine(run.model)}</span>
      <span class="right">{whole(run.model_steps + run.tool_steps)}</span>
      <span class="muted right">{when(run.created_ms)}</span>
      <span class="muted code">{shortId(run.run)}</span>
    </div>
  );
}

export function RunsPage({ runs }: { runs: RunInfo[] }) {
  const [query, setQuery] = useRemembered("query", "");
  const [filter, setFilter] = useRemembered<(typeof filters)[number]>("filter", "all");
  const [selected, setSelected] = useRemembered("selected", 0);
  const shown = useMemo(
    () => matching(runs, query, textOf).filter((run) => filter === "all" || outcomeOf(run) === filter),
    [runs, query, filter],
  );
  const fromTheTop =
    <T,>(set: (value: T) => void) =>
    (value: T) => {
      set(value);
      setSelected(0);
    };
  return (
    <div class="screen">
      <Heading title="Runs">
        <span class="muted" role="status">
          {shown.length < runs.length && `${whole(shown.length)} of `}
          {counted(runs.length, "run")}
        </span>
        <Choice label="Outcome" options={filters} value={filter} onChange={fromTheTop(setFilter)} />
        <Search label="Search runs" value={query} onChange={fromTheTop(setQuery)} />
      </Heading>
      <div class="pane">
        <div class="columns runs labels" aria-hidden="true">
          <span>Outcome</span>
          <span>Run</span>
          <span>Kind</span>
          <span>Model</span>
          <span class="right">Steps</span>
          <span class="right">When</span>
          <span>Id</span>
        </div>
        <List
          label="Runs"
          items={shown}
          rowHeight={42}
          selected={selected}
          onSelect={setSelected}
          onOpen={({ run }) => has(`run/${run}`) && go(`run/${run}`)}
        >
          {(run) => <RunRow run={run} />}
        </List>
      </div>
    </div>
  );
}
