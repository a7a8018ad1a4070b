import { diffArrays } from "diff";
import { counted, visible } from "../format";
import type { Changes, FileChange, Row, TableChange } from "../types";
import { Badge } from "./basics";
import { TextPair } from "./text";

const diffTimeoutMs = 150;

function EditedLines({ line, before, after }: NonNullable<FileChange["edit"]>) {
  const hunks = diffArrays(before, after, { timeout: diffTimeoutMs }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  let number = line;
  return (
    <div class="lines code">
      {hunks.flatMap(({ value, added, removed }) =>
        value.map((text) => (
          <div class={added ? "added" : removed ? "removed" : ""}>
            <span class="muted">{removed ? "" : number++}</span>
            <span>{added ? "+" : removed ? "−" : ""}</span>
            <span>{visible(text.replace(/\r$/, ""))}</span>
          </div>
        )),
      )}
    </div>
  );
}

const cellText = (value: unknown) =>
  value === undefined ? "" : value === null ? "NULL" : visible(String(value));

function ChangedRows(table: TableChange) {
  const columns = [
    ...new Set(table.rows.flatMap(({ before, after }) => Object.keys({ ...before, ...after }))),
  ];
  const kinds = (["added", "removed", "changed"] as const).filter((kind) => table[kind] > 0);
  const summary = kinds.map((kind) => `${counted(table[kind], "row")} ${kind}`);
  if (table.schema_changed) summary.push("schema changed");
  if (table.added + table.removed + table.changed > table.rows.length)
    summary.push(`${table.rows.length} shown`);
  const row = (values: Row | null, other: Row | null, kind: "added" | "removed") =>
    values && (
      <tr class={kind}>
        <td>{kind === "added" ? "+" : "−"}</td>
        {columns.map((column) => (
          <td class={other && other[column] !== values[column] ? "strong" : ""}>
            {cellText(values[column])}
          </td>
        ))}
      </tr>
    );
  return (
    <div class="scrolls">
      <table class="rows code">
        <caption>
          {visible(table.table)} <span class="muted">{summary.join(", ")}</span>
        </caption>
        <thead>
          <tr>
            {["", ...columns].map((column) => (
              <th>{visible(column)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {table.rows.flatMap(({ before, after }) => [
            row(before, after, "removed"),
            row(after, before, "added"),
          ])}
        </tbody>
      </table>
    </div>
  );
}

export function ChangeList({ files, more_files, state }: Changes) {
  if (files.length === 0 && !state) return <p class="muted">No file, row or declared state differs.</p>;
  return (
    <>
      {files.map((file) => (
        <div class="file">
          <p>
            <Badge word={file.change} />{" "}
            <bdi class="code">
              {visible(file.path)}
              {file.kind === "folder" && "/"}
            </bdi>
          </p>
          {file.problem && <p class="muted">{visible(file.problem)}</p>}
          {file.edit && <EditedLines {...file.edit} />}
          {file.tables?.map((table) => (
            <ChangedRows {...table} />
          ))}
        </div>
      ))}
      {more_files > 0 && <p class="muted">and {counted(more_files, "more file")}</p>}
      {state && (
        <div class="file">
          <p>
            <Badge word="modified" /> declared state
          </p>
          <TextPair left={state.before} right={state.after} />
        </div>
      )}
    </>
  );
}
