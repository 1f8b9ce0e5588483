// What every view is given: the profiles, the state, and the figures that follow from them.
import { useMemo } from "preact/hooks";
import type { Profile } from "../format/profile";
import { CallGraph, type Recording } from "../model/call-graph";
import {
  defaultMetric,
  METRICS,
  type Metric,
  type Selection,
  type TimeRange,
  whyAbsent,
} from "../model/selection";
import { Weights } from "../model/weights";
import { lazyByKey } from "../util/lazy";
import { clamp } from "../util/numbers";
import { SURFACES, type Surface, type Theme } from "./palette";
import { type Update, type ViewState, viewOf } from "./state";
import { type Terms, termsOf } from "./terms";
import { amount, printable } from "./text";

const SHORTEST_RANGE_NS = 100;

export interface Session {
  state: ViewState;
  update: Update;
  surface: Surface;
  graph: CallGraph;
  recording: Recording;
  profile: Profile;
  terms: Terms;
  metric: Metric;
  selection: Selection;
  /** The selection's range, or else the whole recording. */
  range: TimeRange;
  /** Of the profile, in any metric. */
  weights(metric: Metric): Weights;
  /** Of the baseline, in the same way. */
  baseline?: (metric: Metric) => Weights;
  /** A flag for each symbol that the search finds, if there is one. */
  matches?: Uint8Array;
  /** The chosen symbol, or 0. */
  word: number;
  nameOf(symbol: number): string;
  /** A weight of the current metric, as text. */
  amount(value: number): string;
}

function rangeOf({ from, to }: ViewState, endNs: number): TimeRange | undefined {
  if (from === undefined && to === undefined) return undefined;
  const range = { from: Number(from ?? 0), to: Number(to ?? endNs + 1) };
  return Number.isFinite(range.to - range.from) && range.from < range.to ? range : undefined;
}

/** The change that chooses a range, which is slid to lie inside the recording. */
export function chooseRange({ recording }: Session, range: TimeRange | undefined): ViewState {
  const length = range ? Math.max(SHORTEST_RANGE_NS, range.to - range.from) : Infinity;
  if (!range || length >= recording.endNs) return { from: undefined, to: undefined };
  const from = clamp(range.from, 0, recording.endNs - length);
  return { from: String(Math.round(from)), to: String(Math.round(from + length)) };
}

export function chooseWord({ graph }: Session, symbol: number): ViewState {
  return { word: symbol === 0 ? undefined : graph.symbols.key(symbol) };
}

export function useSession(
  profiles: Profile[],
  state: ViewState,
  update: Update,
  theme: Theme,
): Session {
  const { from, to, thread, label, search, word, frames, native, recursion, swap } = state;
  const graph = useMemo(
    () =>
      new CallGraph(swap ? [...profiles].reverse() : profiles, {
        allFrames: frames === "all",
        noNative: native === "hide",
        foldRecursion: recursion === "fold",
      }),
    [profiles, frames, native, recursion, swap],
  );
  const [recording] = graph.recordings;
  const { profile, endNs } = recording;
  const selection = useMemo(
    (): Selection => ({
      range: rangeOf({ from, to }, endNs),
      thread: profile.threads.find((_, id) => String(id) === thread),
      label,
    }),
    [profile, endNs, from, to, thread, label],
  );
  const [weights, baseline] = useMemo(
    () =>
      graph.recordings.map((side) =>
        lazyByKey((metric: Metric) => new Weights(graph, side, metric, selection)),
      ),
    [graph, selection],
  );
  const compared = viewOf(state) === "compare" ? profiles : [profile];
  const metric =
    METRICS.find((known) => known === state.metric && !whyAbsent(profile, known)) ??
    defaultMetric(...compared);
  return {
    state,
    update,
    surface: SURFACES[theme],
    graph,
    recording,
    profile,
    terms: useMemo(() => termsOf(profile), [profile]),
    metric,
    selection,
    range: selection.range ?? { from: 0, to: endNs },
    weights,
    baseline,
    matches: useMemo(() => (search ? graph.symbols.search(search) : undefined), [graph, search]),
    word: useMemo(() => (word === undefined ? 0 : graph.symbols.find(word)), [graph, word]),
    nameOf: (symbol) => printable(graph.symbols.brief(symbol)),
    amount: (value) => amount(metric, value),
  };
}
