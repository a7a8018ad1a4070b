import { colours } from "../charts/chart";
import { Forest } from "../charts/forest";
import { counted, oneLine, points, visible } from "../format";
import { Badge, Card, Heading, Line, Link, RunLink, Table } from "../parts/basics";
import { Cautions, costOf, ReceiptCard } from "../parts/evidence";
import type { Interval, LabNotes, Receipt } from "../types";

interface Fault {
  step: number;
  at: string;
  fault: string;
  harmful?: boolean;
  estimate?: number | null;
  interval?: Interval;
  survived?: number;
  pairs?: number;
  problem?: string;
  failing?: { run: string };
}

export interface Sweep extends LabNotes {
  run: string;
  complete: boolean;
  faults: Fault[];
  receipt?: Receipt;
}

export function SweepPage(sweep: Sweep) {
  const { run, faults } = sweep;
  const harmful = faults.filter((fault) => fault.harmful).length;
  const trees = faults.map(({ at, fault, estimate = null, interval, harmful }) => ({
    label: `${at} ${fault}`,
    estimate,
    interval,
    colour: harmful ? colours.bad : colours.plain,
  }));
  const row = (fault: Fault) => [
    <Link to={`run/${run}`} step={fault.step}>
      {oneLine(fault.at)}
    </Link>,
    fault.fault,
    typeof fault.estimate === "number" ? `${fault.survived} of ${fault.pairs}` : `not measured. ${visible(fault.problem ?? "")}`,
    fault.harmful && <Badge word="harmful" />,
    fault.failing && <Link to={`run/${fault.failing.run}`}>A trial that failed</Link>,
  ];
  return (
    <div class="sheet">
      <Heading
        title={`Harm is shown for ${harmful} of ${counted(faults.length, "fault")}`}
        badge={sweep.complete ? undefined : "unfinished"}
      />
      <Line items={[<RunLink run={run} />, ...costOf(sweep)]} />
      <Cautions notes={sweep} />
      <div class="cards">
        <Card title="What each fault does to the pass rate" wide>
          <Forest label="Effects of the faults" axis="points" rows={trees} format={points} />
        </Card>
        <Card title="Trials" wide>
          <Table head={["Step", "Fault", "Survived", "", ""]} rows={faults.map(row)} />
        </Card>
        {sweep.receipt && <ReceiptCard receipt={sweep.receipt} />}
      </div>
    </div>
  );
}
