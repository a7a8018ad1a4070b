// Any answer that has no page of its own: its members by name, and its estimate and receipt if it has them.
import { colours } from "../charts/chart";
import { Forest, type Tree } from "../charts/forest";
import { figure, sentence, visible, words } from "../format";
import { Card, Facts, Heading, Line, Link, Problem, Table } from "../parts/basics";
import { ReceiptCard } from "../parts/evidence";
import { Text } from "../parts/text";
import type { Interval, Receipt } from "../types";

type Members = Record<string, unknown>;

const isObject = (value: unknown): value is Members =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isScalar = (value: unknown) => typeof value !== "object" || value === null;
const isInterval = (value: unknown): value is Interval =>
  Array.isArray(value) && value.length === 2 && value.every((end) => typeof end === "number");
const isReceipt = (value: unknown): value is Receipt =>
  isObject(value) && Object.values(value).every((line) => isObject(line) && typeof line.text === "string");
const nameOf = (key: string) => visible(sentence(words(key)));

function scalarText(value: unknown): string {
  if (typeof value === "number")
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(5)));
  return typeof value === "boolean" ? (value ? "yes" : "no") : visible(String(value ?? "–"));
}

function Value({ name, value }: { name?: string; value: unknown }) {
  if (typeof value === "string")
    return name === "run" ? <Link to={`run/${value}`}>{visible(value)}</Link> : <Text text={value} />;
  if (isObject(value)) {
    return (
      <Facts
        facts={Object.entries(value).map(([key, member]) => [
          nameOf(key),
          <Value name={key} value={member} />,
        ])}
      />
    );
  }
  if (!Array.isArray(value)) return <>{scalarText(value)}</>;
  if (value.every(isScalar)) return <>{value.map(scalarText).join(", ") || "none"}</>;
  if (!value.every(isObject))
    return (
      <>
        {value.map((item) => (
          <div>
            <Value value={item} />
          </div>
        ))}
      </>
    );
  const keys = [...new Set(value.flatMap(Object.keys))];
  return (
    <Table
      head={keys.map(nameOf)}
      rows={value.map((row) => keys.map((key) => <Value name={key} value={row[key]} />))}
    />
  );
}

/** The answer's own estimate, and those of its members. */
function estimatesIn(answer: Members): Tree[] {
  return [["estimate", answer] as const, ...Object.entries(answer)].flatMap(([key, member]) =>
    isObject(member) && typeof member.estimate === "number" && isInterval(member.interval)
      ? [
          {
            label: words(key),
            estimate: member.estimate,
            interval: member.interval,
            colour: member === answer ? colours.main : colours.plain,
          },
        ]
      : [],
  );
}

export function PlainPage({ answer }: { answer: object }) {
  const { receipt, error, remedy, warnings, ...rest } = answer as Members;
  const estimates = estimatesIn(rest);
  return (
    <div class="sheet">
      <Heading title={error ? "No estimate can be trusted" : estimates.length > 0 ? "Estimate" : "Report"} />
      {typeof rest.description === "string" && <Line items={[visible(rest.description)]} />}
      {typeof error === "string" && <Problem error={error} remedy={String(remedy ?? "")} />}
      {Array.isArray(warnings) && warnings.map((warning) => <p class="caution">{scalarText(warning)}</p>)}
      <div class="cards">
        {!error && estimates.length > 0 && (
          <Card title="Estimates and their intervals" wide>
            <Forest label="Estimates" axis="" rows={estimates} format={figure} />
          </Card>
        )}
        {isReceipt(receipt) && <ReceiptCard receipt={receipt} />}
        <Card title="What the command printed" wide>
          <Value value={rest} />
        </Card>
      </div>
    </div>
  );
}
