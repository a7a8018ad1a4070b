import { useMemo } from "preact/hooks";
import { oneLine, shortId, when } from "../format";
import { Badge, Heading } from "../parts/basics";
import { List } from "../parts/list";
import { matching, Search } from "../parts/search";
import { go, useRemembered } from "../route";
import type { ExperimentEntry } from "../types";

const textOf = (entry: ExperimentEntry) => [entry.experiment, entry.type, entry.run, entry.title].join(" ");

export function ExperimentsPage({ experiments }: { experiments: ExperimentEntry[] }) {
  const [query, setQuery] = useRemembered("query", "");
  const [selected, setSelected] = useRemembered("selected", 0);
  const shown = useMemo(() => matching(experiments, query, textOf), [experiments, query]);
  return (
    <div class="screen">
      <Heading title="Experiments">
        <Search label="Search experiments" value={query} onChange={setQuery} />
      </Heading>
      <div class="pane">
        <div class="columns experiments labels" aria-hidden="true">
          <span>Kind</span>
          <span>Experiment</span>
          <span>On run</span>
          <span class="right">When</span>
          <span>Id</span>
        </div>
        <List
          label="Experiments"
          items={shown}
          rowHeight={42}
          selected={Math.min(selected, shown.length - 1)}
          onSelect={setSelected}
          onOpen={({ experiment }) => go(`experiment/${experiment}`)}
        >
          {(entry) => (
            <div class="columns experiments">
              <span>
                <Badge word={entry.type} />
              </span>
              <bdi>{oneLine(entry.title)}</bdi>
              <span class="muted code">{shortId(entry.run)}</span>
              <span class="muted right">{when(entry.created_ms)}</span>
              <span class="muted code">{shortId(entry.experiment)}</span>
            </div>
          )}
        </List>
      </div>
    </div>
  );
}
