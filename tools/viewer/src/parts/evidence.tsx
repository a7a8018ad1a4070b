// What goes with every estimate: the figure and its interval, the conditions, and the receipt.
import type { ComponentChildren } from "preact";
import { counted, sentence, visible } from "../format";
import type { LabNotes, Receipt } from "../types";
import { Badge, Card } from "./basics";
import { Text } from "./text";

export function Headline({
  figure,
  unit,
  children,
}: {
  figure: string;
  unit: string;
  children: ComponentChildren;
}) {
  return (
    <div class="headline">
      <p class="figure">
        {figure} <small>{unit}</small>
      </p>
      <div>{children}</div>
    </div>
  );
}

export function ReceiptCard({ receipt }: { receipt: Receipt }) {
  return (
    <Card title="Receipt" note="What this answer rests on." wide>
      <dl class="receipt">
        {Object.entries(receipt).map(([topic, { status, text }]) => (
          <div>
            <dt>{sentence(topic)}</dt>
            <dd>{visible(text)}</dd>
            <dd>
              <Badge word={status} />
            </dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}

export function costOf({ model_calls, usage, reused_trials }: LabNotes): (string | false)[] {
  const tokens = usage ? usage.input_tokens + usage.output_tokens : 0;
  return [
    counted(model_calls, "model call"),
    tokens > 0 && counted(tokens, "token"),
    !!reused_trials && `${counted(reused_trials, "trial")} reused`,
  ];
}

export const modelOnly =
  "This tool runs inside the agent, so the change reaches what the model sees and not the agent's own variables.";

export function Cautions({ notes }: { notes: LabNotes }) {
  const naming = (what: string, names?: string[]) =>
    !!names?.length && `${what}: ${visible(names.join(", "))}.`;
  const cautions = [
    notes.model_only && modelOnly,
    !!notes.stopped_by_limits &&
      `${counted(notes.stopped_by_limits, "trial")} reached the step or time limit and counted as failed.`,
    naming("Noisy, varying from one rerun to the next", notes.noisy),
    naming("Steadily otherwise than when recorded", notes.changed_tools),
    naming("Blocked by the sandbox", notes.blocked_hosts),
    !!notes.drift?.length && `Dates or ids moved in ${counted(notes.drift.length, "recorded request")}.`,
    notes.dropped_thinking &&
      "Earlier thinking blocks were dropped: they are signed for the old prompt or model.",
  ].filter(Boolean);
  return (
    <>
      {cautions.map((caution) => (
        <p class="caution">{caution}</p>
      ))}
      {notes.grader_output !== undefined && (
        <div class="caution">
          <p>Every trial failed. Check that the grader works; it printed:</p>
          <Text text={notes.grader_output} code />
        </div>
      )}
    </>
  );
}
