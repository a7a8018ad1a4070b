import { type ChangeObject, diffWordsWithSpace } from "diff";
import { useMemo, useState } from "preact/hooks";
import { indented, isJson, visible, whole } from "../format";

const oneLineLength = 72;
const diffTimeoutMs = 150;
const contextLength = 120;

/** The first lines of a text that is well over that long. */
function folded(text: string): string {
  const head = text.slice(0, 1500).split("\n", 16).join("\n");
  return text.length > head.length + 300 ? `${head.trimEnd()} …` : text;
}

/** Text from a run. JSON is indented, and a long text is folded. */
export function Text({ text, code }: { text: string; code?: boolean }) {
  const [unfolded, setUnfolded] = useState(false);
  const full = useMemo(() => (text.length > oneLineLength ? indented(text) : text), [text]);
  const shown = unfolded ? full : folded(full);
  return (
    <>
      <div class={code || isJson(text) ? "text code" : "text"}>
        {visible(shown) || <span class="muted">(empty)</span>}
      </div>
      {shown !== full && (
        <button class="link" onClick={() => setUnfolded(true)}>
          Show all {whole(text.length)} characters
        </button>
      )}
    </>
  );
}

/** A stretch that both texts have. Only the ends of a long one are shown. */
function Common({ text }: { text: string }) {
  if (text.length < 3 * contextLength) return <>{visible(text)}</>;
  return (
    <>
      {visible(text.slice(0, contextLength))}
      <span class="elided">{whole(text.length - 2 * contextLength)} equal characters</span>
      {visible(text.slice(-contextLength))}
    </>
  );
}

function Marked({ pieces, own }: { pieces: ChangeObject<string>[]; own: "removed" | "added" }) {
  const Mark = own === "added" ? "ins" : "del";
  const draw = (piece: ChangeObject<string>) =>
    piece.added || piece.removed ? (
      piece[own] && <Mark>{visible(piece.value)}</Mark>
    ) : (
      <Common text={piece.value} />
    );
  return <div class="text code">{pieces.map(draw)}</div>;
}

/** Two texts side by side, with the words that only one has marked. */
export function TextPair({ left, right }: { left: string; right: string }) {
  const pieces = useMemo(() => {
    // Where indenting would hide the only difference, the texts are left as they are.
    const [a, b] = [indented(left), indented(right)];
    const [before, after] = a === b && left !== right ? [left, right] : [a, b];
    return diffWordsWithSpace(before, after, { timeout: diffTimeoutMs });
  }, [left, right]);
  return (
    <div class="halves">
      <div>{pieces ? <Marked pieces={pieces} own="removed" /> : <Text text={left} code />}</div>
      <div>{pieces ? <Marked pieces={pieces} own="added" /> : <Text text={right} code />}</div>
    </div>
  );
}
