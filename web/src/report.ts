// The data of a page, as src/output/html_*.c writes it. It mirrors the shapes in src/result.
// Page and data always come from one executable, so this is not a stored format.

export interface Report {
  version: string;
  command: string;
  /** The names of the input files. */
  subject: string;
  /** What the command line left out, such as "-p chrome"; empty for the whole input. */
  selection: string;
  warnings: Warning[];
  notes: string[];
  tables: Table[];
  profiles: Profile[];
  timeline: Timeline | null;
}

export interface Warning {
  code: string;
  message: string;
}

/** null was not measured. An integer that a double cannot hold comes as its digits. */
export type Cell = string | number | null;

export interface Column {
  name: string;
  /** "s", "%" and so on; empty or absent for a plain count, a ratio or text. */
  unit?: string;
  /** An amount adds up over rows; a ratio does not. */
  kind: "text" | "id" | "amount" | "ratio";
  /** Says which row this is, rather than what was measured. */
  key: boolean;
  decimals: number;
  /** The rows whose value rests on few samples, or was scaled. */
  rough: number[];
  /** Shown only when all columns are asked for. */
  minor?: boolean;
  help?: string;
}

export interface Table {
  name: string;
  title: string;
  columns: Column[];
  rows: Cell[][];
  /** Rows that --top, or the limit on a page's size, cut off. */
  leftOut: number;
}

/** In postfix order. A number is a constant, [n] is the nth operand, and ~ negates. */
export type Formula = (number | [number] | "+" | "-" | "*" | "/" | "~")[];

export interface Metric {
  name: string;
  /** "%", "GHz" and so on; empty for a plain ratio. */
  unit: string;
  better: "higher" | "lower" | "neither";
  /** Its operands are the profile's sample types. */
  formula: Formula;
}

export interface SampleType {
  name: string;
  unit: string;
}

export interface Profile {
  /** What the stacks are of, such as "samples" or "wakeups". */
  name: string;
  types: SampleType[];
  metrics: Metric[];
  modules: string[];
  files: string[];
  /** One per function: its name ("[MODULE]" without symbols), and indexes of its module and source file. */
  frames: [name: string, module: number, file: number][];
  /** Labels, such as "app.exe (120)". */
  processes: string[];
  threads: [process: number, label: string][];
  /** A tree of calls. A parent comes before its children, and is -1 at the top. */
  nodes: { parent: number[]; frame: number[] };
  /** Each stack's thread and innermost node, and its value of every type. */
  stacks: { thread: number[]; node: number[]; values: number[][] };
  /** How many rare stacks lost their middle frames to keep the page small. */
  thinned: number;
  /** How many light threads are shown only under their program's name, for the same reason. */
  merged: number;
}

/** Stretches of time in seconds, in order and without overlap. Where one ends before the next starts is a gap. */
export interface Spans {
  start: number[];
  end: number[];
  /** What rates divide by: less than its length if a span holds pauses. */
  measured: number[];
  /** False if the rounds' length is unknown; each then stands as one second. */
  timed: boolean;
}

/** A value for each span; null was not measured. */
export type Track = (number | null)[];

export interface Series {
  /** The input's name, if there are several runs. */
  trace: string;
  origin: string;
  /** What the owner is: "process", "cpu" or "core", say. */
  by: string;
  owner: string;
  name: string;
  note: string;
  unit: string;
  kind: "count" | "metric";
  /** Index into the timeline's `spans`. */
  spans: number;
  /** This and `peaks` are indexes into the timeline's `tracks`. */
  values: number;
  /** Where spans were joined: the highest rate, or metric, of any that went into each. */
  peaks?: number;
  /** For a metric that can be worked out over any range. Its operands are tracks. */
  formula?: Formula;
  /** The count is scaled up from this share of the time. */
  coverage?: number;
  /** A further group counted the same event again. It must never be added to the first. */
  repeat?: boolean;
}

export interface Timeline {
  spans: Spans[];
  tracks: Track[];
  /** Processes come busiest first, and cores in their order. */
  series: Series[];
  /** By --top. */
  ownersLeftOut: number;
}
