import type { ComponentChildren } from "preact";
import { answerOf, counted, duration, oneLine, visible } from "../format";
import type { Message, ModelStep, Step, ToolStep } from "../types";
import { Badge, Line } from "./basics";
import { Text } from "./text";

export const stepRowHeight = 56;

export function StepRow({ step, children }: { step: Step; children?: ComponentChildren }) {
  return (
    <div class={`step ${step.kind}`}>
      <span class="number">{step.step}</span>
      <span class="node" role="img" aria-label={step.kind} />
      <span class="title">
        {step.kind === "model" ? (
          <bdi class="name">{oneLine(step.name) || "model"}</bdi>
        ) : (
          <span class="name">
            <bdi class="strong">{oneLine(step.name)}</bdi> <bdi class="muted">{oneLine(step.arguments)}</bdi>
          </span>
        )}
        {step.conversation > 0 && <Badge word={`thread ${step.conversation}`} />}
        {step.is_error && <Badge word="error" />}
        {children}
      </span>
      <span class="preview">{oneLine(answerOf(step))}</span>
    </div>
  );
}

export function Part({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="part">
      <h3>{label}</h3>
      <div>{children}</div>
    </div>
  );
}

function MessageParts({ role, text, reasoning, tool_calls = [] }: Message) {
  return (
    <>
      {reasoning && (
        <Part label="thinking">
          <div class="muted">
            <Text text={reasoning} />
          </div>
        </Part>
      )}
      {(text || tool_calls.length === 0) && (
        <Part label={role}>
          <Text text={text} />
        </Part>
      )}
      {tool_calls.map((call) => (
        <Part label="calls">
          <p class="code strong">{visible(call.name)}</p>
          <Text text={call.arguments} code />
        </Part>
      ))}
    </>
  );
}

function ModelParts({ input, reply, error }: ModelStep) {
  return (
    <>
      {input.map((message) => (
        <MessageParts {...message} />
      ))}
      {error === undefined ? (
        <MessageParts {...reply} />
      ) : (
        <Part label="error">
          <Text text={error} code />
        </Part>
      )}
    </>
  );
}

function ToolParts(step: ToolStep) {
  return (
    <>
      <Part label="arguments">
        <Text text={step.arguments} code />
      </Part>
      <Part label={step.is_error ? "error" : "result"}>
        {step.result === null ? (
          <p class="muted">The log has no result.</p>
        ) : (
          <Text text={step.result} code />
        )}
      </Part>
    </>
  );
}

const doors: Record<string, string> = {
  proxy: "through the model proxy",
  sdk: "through the SDK",
  mcp: "through MCP",
};

export function StepDetail({ step }: { step: Step }) {
  const isModel = step.kind === "model";
  const tokens = isModel ? step.usage.input_tokens + step.usage.output_tokens : 0;
  return (
    <>
      <div class="heading">
        <h2>
          <span class="muted">Step {step.step}</span> <bdi>{oneLine(step.name)}</bdi>
        </h2>
        <Badge word={step.source} />
      </div>
      <Line
        items={[
          `${step.kind} call`,
          doors[step.door],
          step.duration_ms > 0 && duration(step.duration_ms),
          tokens > 0 && counted(tokens, "token"),
          isModel && step.attempts > 1 && counted(step.attempts, "attempt"),
        ]}
      />
      {isModel ? <ModelParts {...step} /> : <ToolParts {...step} />}
    </>
  );
}
