// What `cofactor view` found out about a profile, as tools/viewer/analysis.cpp writes it. Ids are
// those of the profile's tables, and a symbol is an index into `symbols`.

/** A text, or its id among the profile's strings. */
export type Text = string | number;

/** The ways of showing stacks, as the sum of these. */
export const DetailBit = { AllFrames: 1, NoNative: 2 } as const;
export const DETAILS = 4;

export interface TimeRange {
  from: number;
  to: number;
  /** Of the steady steps of several runs: each run's, in order. What lies between is left out. */
  parts?: TimeRange[];
}

/** What stacks are made of. A dropped file gets this much from model/own-analysis.ts. */
export interface StackAnalysis {
  isFactor: boolean;
  /** `key` is equal for symbols that stand for the same code in two profiles that are compared. */
  symbols: [kind: number, name: Text, module: Text, brief: Text, key?: Text][];
  functionSymbol: number[];
  operationSymbol: number[];
  /** By frame: bit N is set if detail N shows it. */
  shownIn: number[];
  /** For each stack that launched GPU work, the symbol that each detail charges; 0 for none. */
  launchers: [stack: number, ...symbols: number[]][];
  /** By detail, the symbols that only pass everything on, as `_start` does. */
  passing?: number[][];
  /** Why the profile has no samples, if so. */
  whyEmpty: string;
}

export interface Finding {
  sentence: string;
  advice: string;
  file: string;
  line: number;
  /** These lead to its evidence. An id of 0 stands for any. */
  metric: string;
  symbol: number;
  thread: number;
  process: number;
  steady: boolean;
  onTimeline: boolean;
}

export interface Steps {
  start: number[];
  end: number[];
  steady: TimeRange;
  /** As in `cofactor report --json`. */
  tables: { steps?: StepFigures[]; step_idle?: IdleCause[] };
}

export interface StepFigures {
  /** What marks a step's start, in words. */
  source: string;
  warm_up_ns: number;
  count: number;
  median_ns: number;
  longest_ns: number;
  /** Both are of the median step, and null without a GPU. */
  busy_ns: number | null;
  idle_ns: number | null;
}

export interface IdleCause {
  /** In the mean step, and as a share of all the steady steps' idle time. */
  idle_ns: number;
  percent: number;
  name: string;
  module: string;
  file: string;
  line: number;
}

/** A kernel that was sampled inside, or one of its lines, as in `cofactor report --json`. */
export interface KernelRow {
  kernel: string;
  time_ns: number;
  /** Of the kernel's time. */
  percent: number;
  /** These five are of the row's time. */
  running_percent: number;
  memory_percent: number;
  barrier_percent: number;
  arithmetic_percent: number;
  other_percent: number;
  /** The rest are null in a kernel's own row. */
  uncertainty_points: number | null;
  name: string | null;
  module: string | null;
  file: string | null;
  line: number | null;
}

/** A line's times in one kernel, each with how far it may be off. `file` is a string's id. */
export type KernelLine = [
  symbol: number,
  file: number,
  line: number,
  self: number,
  selfError: number,
  total: number,
  totalError: number,
];

/** The GPUs' idle time that is blamed on each stack, by thread, label and kind, as columns. */
export interface IdleWeights {
  range?: TimeRange;
  /** These three are sums over the devices. */
  busy: number;
  idle: number;
  notSampled: number;
  /** Each row's stack less that of the row before. */
  stackDelta: number[];
  thread: number[];
  label: number[];
  kind: number[];
  count: number[];
  weight: number[];
  /** Null unless the page was made to compare. */
  variance: number[] | null;
}

export interface Analysis extends StackAnalysis {
  /** What was wrong with the file that the page was made from. */
  problems: string[];
  /** On how the time inside kernels was divided. */
  remarks: string[];
  findings: Finding[];
  kernels?: { inside_kernels: KernelRow[] };
  kernelLines?: KernelLine[];
  steps?: Steps;
  /** For the whole recording, and for its steady steps. */
  idle: IdleWeights[];
}
