// Any answer that has no page of its own: its members by name, and its estimate and receipt if it has them.
import { Forest } from "../charts/forest";
import { sentence, signed, visible, words } from "../format";
import { Card, Facts, Heading, Link, Table } from "../parts/basics";
import { ReceiptCard } from "../parts/evidence";
import { Text } from "../parts/text";
import type { Interval, Receipt } from "../types";

type Members = Record<string, unknown>;

const isObject = (value: unknown): value is Members => typeof value === "object" && value !== null && !Array.isArray(value);
const isScalar = (value: unknown) => typeof value !== "object" || value === null;
const isInterval = (value: unknown): value is Interval =>
  Array.isArray(value) && value.length === 2 && value.every((end) => typeof end === "number");
const isReceipt = (value: unknown): value is Receipt =>
  isObject(value) && Object.values(value).every((line) => isObject(line) && typeof line.text === "string");
const nameOf = (key: string) => visible(sentence(words(key)));

function scalarText(value: unknown): string {
  if (typeof value === "number") return String(Number.isInteger(value) ? value : Number(value.toPrecision(5)));
  return typeof value === "boolean" ? (value ? "yes" : "no") : visible(String(value ?? "–"));
}

export function Value({ name, value }: { name?: string; value: unknown }) {
  if (typeof value === "string") return name === "run" ? <Link to={`run/${value}`}>{visible(value)}</Link> : <Text text={value} />;
  if (isObject(value)) {
    return <Facts facts={Object.entries(value).map(([key, member]) => [nameOf(key), <Value name={key} value={member} />])} />;
  }
  if (!Array.isArray(value)) return <>{scalarText(value)}</>;
  if (value.every(isScalar)) return <>{value.map(scalarText).join(", ") || "none"}</>;
  if (!value.every(isObject)) return <>{value.map((item) => <div><Value value={item} /></div>)}</>;
  const keys = [...new Set(value.flatMap(Object.keys))];
  return <Table head={keys.map(nameOf)} rows={value.map((row) => keys.map((key) => <Value name={key} value={row[key]} />))} />;
}

export function PlainPage({ answer }: { answer: object }) {
  const { receipt, ...rest } = answer as Members;
  const { estimate, interval } = rest;
  return (
    <div class="sheet">
      <Heading title={typeof estimate === "number" ? "Estimate" : "Report"} />
      <div class="cards">
        {typeof estimate === "number" && isInterval(interval) && (
          <Card title="The estimate and its interval" wide>
            <Forest label="The estimate" axis="" rows={[{ label: "estimate", estimate, interval }]} format={signed} />
          </Card>
        )}
        {isReceipt(receipt) && <ReceiptCard receipt={receipt} />}
        <Card title="What the command printed" wide>
          <Value value={isReceipt(receipt) ? rest : answer} />
        </Card>
      </div>
    </div>
  );
}
