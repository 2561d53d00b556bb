// The shapes of stored models, data sets and training runs. Nothing here is served or run.

interface Measure {
  name: string;
  value: number;
  baseline: number;
  baseline_rule: string;
  examples: number;
  of?: string;
}

interface StoredModel {
  missing: string;
  captured: boolean;
  id: string;
  name: string;
  built_in: boolean;
  problem: string | null;
  bytes: number;
  architecture: string;
  readout: string;
  tokenizer: string;
  parameters: number;
  labels: string[];
  features: string[];
  medium: Medium | null;
  description: string;
  data: string;
  credit: string;
  weaknesses: string;
  score: Measure | null;
  overlap: Record<string, number>;
  is_language_model: boolean;
  is_stream: boolean;
  has_attention: boolean;
  latest: Json;
  example: Json;
  origin: { format: string; guessed: string[]; notes: string[]; stopped_at: string } | null;
  assumptions: Json;
}

interface Medium {
  column: number;
  gives_row: boolean;
  kind: "series" | "sensors" | "images" | "audio" | "video";
  window: number;
  horizon: number;
  change: "none" | "difference" | "log_difference";
  scaling: string;
  size: number;
  brightest: number;
  isolate: boolean;
}

interface Line {
  times: string[];
  columns: number[][];
  filled: number[];
  starts?: number[];
  unseen_from: number;
}

interface Backtest {
  first: number;
  next_values: number[];
  score: Measure | null;
}

/** A file, as a model reads it. */
interface Material {
  /** The assumptions under which it was tested. */
  assumed?: string;
  scalings?: Json;
  inputs: number[][][];
  texts: string[][] | null;
  targets: Json;
  notes: string[];
  columns: string[];
  sounds: string[];
  line: Line | null;
  backtest: Backtest | null;
}

interface DatasetSummary {
  kind: Medium["kind"] | null;
  id: string | null;
  name: string;
  task: string;
  tokenizer: string;
  built_in: boolean;
  description: string;
  credit: string;
  recipe: Json;
  problem?: string | null;
}

/** The optional fields come with an upload. */
interface DatasetDetails extends DatasetSummary {
  examples: number;
  preview: string[][];
  labels: Record<string, number>;
  medium: Medium | null;
  features: string[];
  vectors: number[][][];
  line: Line | null;
  numeric_columns?: number[];
  chosen_columns?: number[];
  form?: string;
  notes?: { code: string; message: string }[];
  read_as?: string;
  encoding?: string | null;
  candidates?: { kind: string; evidence: string }[];
  columns?: string[];
  header?: boolean;
  source_column?: number;
  answer_column?: number;
}

interface Started {
  model: string;
  task: string;
  recipe: Json;
  parameters: number;
  baseline_loss: number;
  samples: string[][];
  medium: Medium | null;
  vectors: number[][][];
  line: Line | null;
}

interface Snapshot {
  step: number;
  epoch: number;
  seconds: number;
  loss: number | null;
  held_out_loss: number | null;
  gradient_norm: number | null;
  score: Measure;
  predictions: string[];
  probe_tokens: string[];
  probe_states: number[][];
  probe_prediction: string;
  backtest: Backtest | null;
  map: TrainingMap | null;
}

interface Finished {
  model: string;
  score: Measure;
  message: string;
  best_step: number;
  /** A report of an earlier version has neither. */
  overlap?: Record<string, number>;
  by_length: { shortest: number; longest: number; examples: number; right: number }[];
}
