// What the server says of the space of states. docs/questions.md describes each field.

type CloudSource = "examples" | "random" | "batch";

interface Colouring {
  names: string[];
  values: number[];
}

interface Stop {
  step: number | null;
  token: string;
  at: number[];
}

interface Flow {
  word: string | null;
  is_exact: boolean;
  starts: number[][];
  ends: (number | null)[][];
}

interface StateMap {
  name: string;
  entries: number;
  axes: string;
  across: { title: string; share: number; unit: number };
  up: StateMap["across"];
  has_head: boolean;
  frame: number[];
  path: Stop[];
  cloud: {
    source: CloudSource;
    x: number[];
    y: number[];
    rows: number[];
    places: number[];
    colours: Record<string, Colouring>;
    texts: string[];
  };
  regions: { answer: string; corners: number[][] }[];
  flow: Flow | null;
  notes: string[];
}

interface FixedPoint {
  at: number[];
  kind: string;
  unstable: number;
  speed: number;
  distance: number;
  eigenvalues: number[][];
  times: (number | null)[];
}

interface FixedPoints {
  word: string | null;
  points: FixedPoint[];
  slow: FixedPoint[];
  starts: number;
  left_out: string[];
}

interface TrainingMap {
  points: number[][];
  share: number;
  colours: Colouring;
  coloured_by: string;
  is_final: boolean;
}
