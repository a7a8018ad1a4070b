// The JSON that the commands print, as far as the page reads it.

export type Interval = [number, number];
export type Receipt = Record<string, { status: string; text: string }>;

export interface Usage {
  input_tokens: number;
  output_tokens: number;
}

export interface RunInfo {
  run: string;
  name: string;
  kind: string;
  created_ms: number;
  tags: Record<string, string>;
  seed: number;
  ending: string;
  problem?: string;
  outcome: { passed: boolean; score: number | null; detail: string } | null;
  model: string;
  model_steps: number;
  tool_steps: number;
  usage: Usage;
  parent?: string;
  forked_at?: number;
  change?: string;
}

export interface Message {
  role: string;
  text: string;
  reasoning?: string;
  tool_calls?: { name: string; arguments: string }[];
}

interface StepHead {
  step: number;
  name: string;
  source: string;
  door: string;
  conversation: number;
  is_error: boolean;
  duration_ms: number;
}

export interface ModelStep extends StepHead {
  kind: "model";
  input: Message[];
  reply: Message;
  usage: Usage;
  attempts: number;
  error?: string;
}

export interface ToolStep extends StepHead {
  kind: "tool";
  arguments: string;
  result: string | null;
}

export type Step = ModelStep | ToolStep;

export interface Run extends RunInfo {
  command: string[];
  grade: string;
  steps: Step[];
  changed_steps?: number[];
}

export type Row = Record<string, unknown>;

export interface TableChange {
  table: string;
  schema_changed: boolean;
  added: number;
  removed: number;
  changed: number;
  rows: { before: Row | null; after: Row | null }[];
}

export interface FileChange {
  path: string;
  change: string;
  kind: string;
  tables?: TableChange[];
  problem?: string;
  edit?: { line: number; before: string[]; after: string[] };
}

export interface Changes {
  files: FileChange[];
  more_files: number;
  state?: { before: string; after: string };
}

export interface Comparison {
  left: RunInfo;
  right: RunInfo;
  first_difference: number | null;
  steps: { left: number | null; right: number | null; same: boolean }[];
  changes: Changes;
}

export interface ExperimentEntry {
  experiment: string;
  type: string;
  run: string;
  title: string;
  created_ms: number;
}

export interface Trial {
  run: string;
  passed: boolean | null;
}

export interface Arm {
  rate: number | null;
  interval: Interval | null;
  passed: number;
  failed: number;
  broken: number;
}

export type Cell = "always" | "helped" | "harmed" | "never";

export interface Causation {
  estimate: number;
  bounds: Interval;
}

export interface ArmEffect {
  change: string;
  estimate: number | null;
  interval: Interval;
  interval_these_runs?: Interval;
  pairs: number;
  table: Record<Cell, number>;
  treated: Arm;
  control: Arm;
  necessity: Causation | null;
  sufficiency: Causation | null;
  score: { treated: number; control: number; estimate: number; interval: Interval | null } | null;
}

/** The estimate as it stood after so many pairs. */
export interface Look {
  pairs: number;
  estimate: number | null;
  interval: Interval;
}

/** What any experiment says of the conditions that its trials ran in. */
export interface LabNotes {
  model_calls: number;
  usage?: Usage;
  reused_trials?: number;
  stopped_by_limits?: number;
  dropped_thinking?: boolean;
  noisy?: string[];
  changed_tools?: string[];
  blocked_hosts?: string[];
  drift?: unknown[];
  model_only?: boolean;
  grader_output?: string;
}

export interface Effect extends LabNotes {
  experiment?: string;
  at: string;
  level: number;
  stopped: string;
  decided: boolean;
  runs: { run: string; step: number }[];
  arms: ArmEffect[];
  trials: { control: Trial; treated: Trial[] }[];
  looks?: Look[];
  request?: Request;
  receipt: Receipt;
}

export interface Change {
  result?: string;
  error?: string;
  every_call?: boolean;
  drop_effects?: boolean;
  resample?: boolean;
  prompt?: string;
  model?: string;
}

export interface Request {
  kind: "fork" | "effect" | "blame";
  run: string;
  at?: string;
  change?: Change;
  pairs?: number;
  seed?: number;
}

export interface Failure {
  error: string;
  remedy?: string;
}

export interface Job extends Partial<Failure> {
  state: "idle" | "running" | "done" | "stopped" | "failed";
  request?: Request;
  looks?: Look[];
  trials?: number;
  model_calls?: number;
  answer?: unknown;
}
