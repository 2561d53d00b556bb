// The shapes of the data that the modules share. Nothing here is served or run.

type Kind = "values" | "gradients" | "weights" | "weight_gradients" | "given" | Sample;
/** Some entries of a large weight, for its thumbnail. */
type Sample = "weights_sample" | "weight_gradients_sample";
/** A time axis: "encoder", "decoder", or one of `Drawing.axes`. */
type Side = string;
type AxisName = "batch" | "time" | "feature" | "unit" | "output" | "word" | "attended";
type Span = [start: number, stop: number];
// biome-ignore lint/suspicious/noExplicitAny: requests and replies are JSON that the server validates
type Json = any;

/** One number of a run. The same address serves hover, the inspector, edits and links. */
interface Address {
  kind: Kind;
  name: string;
  index: number[];
}

/** A rectangular part of a tensor. */
interface Box {
  kind: Kind;
  name: string;
  spans: Span[];
}

interface About {
  axes: AxisName[];
  side: Side;
  /** The time axis that an attention's last axis runs over. */
  attended: Side;
  symbol: string;
  title: string;
  meaning: string;
  first_step: number;
}

/** A tensor as a cell's equation reads it. Its name lacks the lane's, and its shape is that of one position. */
interface Operand {
  name: string;
  block: number | null;
  previous: boolean;
  role: "value" | "weight" | "given";
  shape: number[];
}

/** A sign is an operator or a function's name, as it is typed. */
type Expression = Operand | { number: number } | { sign: string; operands: Expression[] };

interface Equation {
  out: Operand;
  expression: Expression;
  /** The expression as it would be typed. */
  text: string;
}

interface ShippedCell {
  name: string;
  title: string;
  idea: string;
  paper: string;
  notes: string;
  classic: boolean;
  text: string;
}

/** One direction of one recurrent layer. */
interface Lane {
  name: string;
  title: string;
  layer: string;
  side: Side;
  backward: boolean;
  /** The name of a cell that ships, or "typed". */
  cell: string;
  cell_title: string;
  text: string;
  /** Whether it is one of the three that Keras and PyTorch have too. */
  classic: boolean;
  units: number;
  activation: string;
  gate_activation: string;
  masked: boolean;
  /** Of a classic cell: what the blocks of its weights make. */
  gates: string[];
  states: string[];
  /** The first state that the next step reads. */
  memory: string;
  /** The states that the next step reads. */
  carried: string[];
  reads_input: boolean;
  /** For each matrix, the a and b of the outer(a, b) that it is made from, or [] if there are several. */
  matrices: Record<string, string[]>;
  /** The named ones, in order. A shape is [] for one number, and has two sizes for a matrix. */
  values: { name: string; shape: number[]; gate: boolean }[];
  /** `blocks` names what each block of columns makes, where that is clear. It multiplies the past of `states`. */
  weights: { name: string; shape: number[]; blocks: string[]; states: string[] }[];
  source: string;
  output: string;
  starts_from: string[];
  /** The tensors that its states start from, where layers make them. */
  first_states: string[];
  equations: Equation[];
}

type Place = [variable: string | null, offset: number, table: string | null, stride: number];
type Read = [kind: Kind, name: string, index: Place[]];

/** `out` is made from `reads`, in index notation, wherever the guards in `when` hold. */
interface Term {
  out: Read;
  reads: Read[];
  ranges: Record<string, Span>;
  when: [table: string, at: Place[], wanted: boolean][];
}

/** The largest finite size, the root mean square and the count of what is not zero, and the range. */
interface Spread {
  largest: number;
  typical: number;
  count: number;
  low: number;
  high: number;
}

interface Packed {
  shape: number[];
  offset: number[];
  size: number[];
  dtype: string;
  /** Without it, the numbers have not been sent. */
  data?: string;
  /** The one row that `data` holds. */
  row?: number;
  /** The only steps of that row that it holds, and how the numbers of the whole row are spread. */
  steps?: Span;
  spread?: Spread;
  /** A digest of a weight. */
  key?: string;
}

interface Drawing {
  rows: Span;
  readout: "each_step" | "final" | "last_step" | "feedback" | "decoder";
  output: "softmax" | "sigmoid" | "linear";
  /** Whether its outputs are guesses at the next token of its input. */
  is_language_model: boolean;
  /** As the setting has it. An imported model's own attention counts as none. */
  attention: "none" | "dot" | "additive";
  free: boolean;
  chosen: Json;
  /** In a free run, how many steps of each row were given. */
  prompt_lengths: number[] | null;
  /** For each row, how many targets a free run ended too soon to reach. */
  unreached: number[];
  stateful: boolean;
  cuts: number[];
  /** By row and step: the top output and its share, were the input to end there. */
  target_shares: Json;
  so_far: ([output: number, share: number] | null)[][] | null;
  holds: { name: string; box: Span[] }[];
  /** Each layer's output, from the input up. */
  order: string[];
  layers: PlainLayer[];
  /** The tensor that the last layer reads. */
  under_head: string;
  output_side: Side;
  /** Whether it is a stack that reads the input as it comes, with neither branches nor windows. */
  is_plain: boolean;
  axes: Record<Side, TimeAxis>;
  lanes: Lane[];
  cut_off: { count: number; at_end: boolean; tokens: string[]; ids: number[] }[];
  guesses: { ids: Json; values: Json };
  output_names: Record<number, string>;
  /** Of each H, by row and step, and of each H0, by row. */
  gradient_norms: Record<string, Json[]>;
  about: Record<string, About>;
  tensors: Record<Kind, Record<string, Packed>>;
  tables: Record<string, Json>;
  terms: Term[];
}

interface Reply {
  tokens: string[][] | null;
  ids: number[][] | null;
  mask: boolean[][];
  decoder_tokens: string[][] | null;
  decoder_mask: boolean[][] | null;
  vocabulary: Record<string, number>;
  labels: string[] | null;
  objective: string;
  targets: Json;
  loss: number | null;
  loss_curve: (number | null)[];
  unknown_words: string[];
  predictions: Json[];
  parameters: number;
  warnings: { code: string; message: string }[];
  drawing: Drawing;
}

/** What is being looked at. Changing it never changes the numbers. */
interface View {
  example: string;
  row: number;
  /** The moment being played, or -1 to show the whole run. */
  cursor: number;
  folded: boolean;
  lane: string;
  wholeBatch: boolean;
  batchTensor: string;
  tall: boolean;
  /** Whether the heatmaps' rows are ordered so that units which move alike stand together. */
  alike: boolean;
  /** Whether a heatmap that is nearly of one colour is drawn on a scale of its own. */
  ownRange: boolean;
  /** Whether State draws more than the main values, and Gradient more than the states. */
  everyValue: boolean;
  everyGradient: boolean;
  /** Whether the cell's equations are open. */
  editing: boolean;
  zoom: number;
  /** The first column in view on the time axis, or -1 to let the page choose. */
  column: number;
  /** Where the page is scrolled to, as "panel" or "panel/pixels into it", or "" for the top. */
  panel: string;
  /** As "kind/name/1,2,3", or "". */
  selected: string;
  /** The step whose wiring is open, as "lane/step" or "lane/step/operation", or "". */
  cell: string;
  difference: boolean;
  /** Names of parts, with commas between them. */
  hidden: string;
  large: boolean;
  /** Whether a forecast is drawn beside “same as the last value”. */
  baseline: boolean;
  tool: string;
  /** The open tool's own settings. */
  options: Record<string, Json>;
  /** Settings and answers that this wiring cannot use, kept for one that can. */
  aside: Record<string, Json>;
}

interface Rect {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Where on a panel some of a tensor's numbers are drawn. */
interface Region {
  kind: Kind;
  name: string;
  bounds: Rect;
  /** The index of the number drawn at a point. */
  locate(x: number, y: number): number[] | null;
  /** The rectangles around the part of `spans` that is drawn here. */
  cover(spans: Span[]): Rect[];
}

interface Outline extends Box {
  label: string;
  style: "first" | "second";
}

/** A measure painted on the words of the time axis. */
interface Shading {
  legend: string;
  signed: boolean;
  values: Partial<Record<Side, (number | null)[]>>;
}

interface Example {
  id: string;
  title: string;
  description: string;
  /** Set on the starter of each of the five wirings. */
  shape?: string;
  request: Json;
  view?: Partial<View>;
  /** Settings that fit only the example's own text, and go when other text is typed. */
  release?: string[];
  /** The settings that the description speaks of. It is shown while they are the example's. */
  describes?: string[];
}

/** A question for the Investigate slot. */
interface Tool {
  id: string;
  question: string;
  /** What to notice in the answer. */
  notice: string;
  applies?(run: import("lens/model/run.js").Run): boolean;
  open(slot: import("lens/tools/slot.js").Slot): void;
}

interface Entry extends Address {
  label: string;
  place: string;
  value: number | null;
}

interface Factor {
  entry: Entry;
  minus: Entry | null;
  written: string;
}

interface Group {
  symbols: string;
  products: { coefficient: number; factors: Factor[]; value: number | null }[];
  rest_count: number;
  rest: number | null;
  total: number | null;
}

interface Explanation {
  entry: Entry;
  twin: Entry | null;
  numerator: Factor | null;
  groups: Group[];
  symbols: string;
  numbers: string;
  sentence: string;
}

declare const Plotly: {
  react(element: HTMLElement, data: object[], layout: object, config: object): Promise<unknown>;
  purge(element: HTMLElement): void;
};

/** What the server replied to a question, as a saved page keeps it. */
interface Answer {
  route: string;
  body: Json;
  reply: Json;
}

interface Slide {
  caption: string;
  /** The panel that it shows. */
  subject?: string;
  request: Json;
  view: Partial<View>;
}

interface Slides {
  list: Slide[];
  at: number;
}

/** A layer of an imported model that stands outside time. */
interface TimeAxis {
  mask: boolean[][];
  words: string[][] | null;
  /** Where its steps lie, in those of the axis that its windows slide along. */
  over: { parent: Side; stride: number; centre: number } | null;
}

interface PlainLayer {
  /** Its layer's own output. An attention has several rows. */
  layer: string;
  output: string;
  sources: string[];
  reads:
    | "same"
    | "all"
    | "final"
    | "last_step"
    | "first_step"
    | "window"
    | "mirror"
    | "shared"
    | "scores"
    | "attended";
  window?: { stride: number; offsets: number[] };
  title: string;
  weights: string[];
}
