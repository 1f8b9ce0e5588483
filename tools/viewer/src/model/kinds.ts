import { Activity, State } from "../format/profile";

/** Kinds of time. The first five are the file's activities, while running. */
export const Kind = {
  ...Activity,
  Waiting: 5,
  WaitingForGpu: 6,
  Kernel: 7,
  Copy: 8,
} as const;

export const KIND_NAMES = [
  "VM",
  "GC",
  "JIT",
  "Foreign",
  "Foreign threads",
  "Waiting",
  "Waiting for GPU",
  "GPU kernels",
  "GPU copies",
];

export const KIND_COUNT = KIND_NAMES.length;

export function kindOfSample(activity: number, state: number): number {
  if (state === State.WaitingForGpu) return Kind.WaitingForGpu;
  if (state !== State.Running) return Kind.Waiting;
  return activity <= Activity.ForeignThread ? activity : Kind.Vm;
}

export function largestKind(kinds: ArrayLike<number>): number {
  let largest = 0;
  for (let kind = 1; kind < KIND_COUNT; kind++) if (kinds[kind] > kinds[largest]) largest = kind;
  return largest;
}
