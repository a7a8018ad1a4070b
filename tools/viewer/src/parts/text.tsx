import { diffWordsWithSpace } from "diff";
import { useMemo, useState } from "preact/hooks";
import { indented, isJson, visible, whole } from "../format";

const foldedLength = 4000;
const diffTimeoutMs = 150;

/** Text from a run. JSON is indented, and a long text is folded. */
export function Text({ text, code }: { text: string; code?: boolean }) {
  const [unfolded, setUnfolded] = useState(false);
  const full = useMemo(() => indented(text), [text]);
  const isFolded = !unfolded && full.length > foldedLength;
  return (
    <>
      <div class={code || isJson(text) ? "text code" : "text"}>
        {visible(isFolded ? `${full.slice(0, foldedLength)}…` : full) || <span class="muted">(empty)</span>}
      </div>
      {isFolded && (
        <button class="quiet" onClick={() => setUnfolded(true)}>
          Show all {whole(text.length)} characters
        </button>
      )}
    </>
  );
}

/** Two texts side by side, with the words that only one has marked. */
export function TextPair({ left, right }: { left: string; right: string }) {
  const pieces = useMemo(
    () => diffWordsWithSpace(indented(left), indented(right), { timeout: diffTimeoutMs }),
    [left, right],
  );
  const side = (text: string, Mark: "del" | "ins") => {
    if (!pieces) return <Text text={text} code />;
    const own = pieces.filter((piece) => !(Mark === "del" ? piece.added : piece.removed));
    return (
      <div class="text code">
        {own.map(({ added, removed, value }) => (added || removed ? <Mark>{visible(value)}</Mark> : visible(value)))}
      </div>
    );
  };
  return (
    <div class="halves">
      <div>{side(left, "del")}</div>
      <div>{side(right, "ins")}</div>
    </div>
  );
}
