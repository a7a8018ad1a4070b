import { counted, oneLine, visible } from "../format";
import { Badge, Heading, Line, Link, RunLink } from "../parts/basics";
import { Text } from "../parts/text";

type Verdict = "pass" | "fail" | "undecided";

interface Expectation {
  expect: string;
  verdict: Verdict;
  found: string;
  advice?: string;
  failing?: { run: string | null; why: string };
}

interface Scenario {
  name: string;
  verdict: Verdict;
  file: string;
  line: number;
  run: string;
  step: number;
  change: string;
  trials: number;
  model_calls: number;
  expectations: Expectation[];
  notes: string[];
  reason?: string;
}

export interface Suite {
  verdict: Verdict;
  counts: Record<Verdict, number>;
  model_calls: number;
  shard?: { index: number; count: number };
  scenarios: Scenario[];
}

const worstFirst: Verdict[] = ["fail", "undecided", "pass"];
const titles = { pass: "The suite passes", fail: "The suite fails", undecided: "The suite is undecided" };

function Finding({ expect, verdict, found, advice, failing }: Expectation) {
  return (
    <div class="verdict">
      <Badge word={verdict} />
      <div>
        <p>
          Expected {visible(expect)}: <span class="muted">{visible(found)}</span>
        </p>
        {advice && <p class="muted">{advice}</p>}
        {verdict === "fail" && failing?.why && <Text text={failing.why.trim()} code />}
        {failing?.run && <Link to={`run/${failing.run}`}>A trial that failed</Link>}
      </div>
    </div>
  );
}

function ScenarioRow({ name, verdict, file, line, run, step, change, reason, ...scenario }: Scenario) {
  return (
    <details class="card wide scenario" open={verdict !== "pass"}>
      <summary class="verdict">
        <Badge word={verdict} />
        <bdi class="strong">{visible(name)}</bdi>
        <span class="muted">{counted(scenario.trials, "trial")}</span>
      </summary>
      <Line
        items={[
          <span class="code">{oneLine(`${file}:${line}`)}</span>,
          <RunLink run={run} step={step} />,
          oneLine(change),
          counted(scenario.model_calls, "model call"),
        ]}
      />
      {reason && <Text text={reason} code />}
      {scenario.expectations.map((expectation) => (
        <Finding {...expectation} />
      ))}
      {scenario.notes.map((note) => (
        <p class="caution">{visible(note)}</p>
      ))}
    </details>
  );
}

export function SuitePage({ verdict, counts, model_calls, shard, scenarios }: Suite) {
  return (
    <div class="sheet">
      <Heading title={titles[verdict]} badge={shard && `shard ${shard.index} of ${shard.count}`} />
      <Line
        items={[
          `${counts.pass} passed`,
          `${counts.fail} failed`,
          `${counts.undecided} undecided`,
          counted(model_calls, "model call"),
        ]}
      />
      <div class="cards">
        {worstFirst
          .flatMap((kind) => scenarios.filter((scenario) => scenario.verdict === kind))
          .map((scenario) => (
            <ScenarioRow {...scenario} />
          ))}
      </div>
    </div>
  );
}
