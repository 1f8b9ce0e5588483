// Where each track lies, and what it is called.
import { type Profile, ThreadKind } from "../../format/profile";
import type { CallGraph } from "../../model/call-graph";
import { KIND_NAMES } from "../../model/kinds";
import { threadName } from "../../model/selection";
import type { Track } from "../../model/tracks";
import { printable } from "../text";
import { AXIS_HEIGHT } from "./axis";

const LEAST_STACK_ROWS = 12;
/** Threads with at least BUSY_SHARE of the busiest one's samples share these. */
const STACK_ROWS_TO_SHARE = 36;
const BUSY_SHARE = 0.05;
export const STACK_ROW_HEIGHT = 18;
export const LANE_MARGIN = 6;
const BAND_HEIGHTS = { stream: 26, mark: 12, thread: 26 };
const ROWS_OPEN_AT_FIRST = 16;

export interface Lane {
  track: Track;
  top: number;
  height: number;
  /** Of the band that shows the spans. Stacks hang under it. */
  bandHeight: number;
  stackRows: number;
}

/** A thread's track shows this many of the outermost frames. A click shows the whole stack. */
function mostStackRows(tracks: Track[]): number {
  const sizes = tracks.filter(({ type }) => type === "thread").map(({ size }) => size);
  const least = BUSY_SHARE * sizes.reduce((most, size) => Math.max(most, size), 0);
  const busy = sizes.filter((size) => size >= least).length;
  return Math.max(LEAST_STACK_ROWS, Math.floor(STACK_ROWS_TO_SHARE / busy));
}

function stackRowsOf(graph: CallGraph, track: Track, most: number): number {
  const [{ sites, sampleSite }] = graph.recordings;
  let deepest = 0;
  for (const row of track.spans().row) {
    deepest = Math.max(deepest, graph.pathDepth[sites.path[sampleSite[row]]]);
    if (deepest >= most) return most;
  }
  return deepest;
}

/** The threads whose stacks are shown: those that the state lists, or else the first few. */
export function openThreads(
  graph: CallGraph,
  tracks: Track[],
  listed: string | undefined,
): Set<number> {
  if (listed !== undefined) return new Set(listed.split(".").filter(Boolean).map(Number));
  const open = new Set<number>();
  const most = mostStackRows(tracks);
  let rows = 0;
  for (const track of tracks.filter(({ type }) => type === "thread")) {
    rows += stackRowsOf(graph, track, most);
    if (open.size > 0 && rows > ROWS_OPEN_AT_FIRST) break;
    open.add(track.id);
  }
  return open;
}

export function lanesOf(graph: CallGraph, tracks: Track[], open: Set<number>): Lane[] {
  const most = mostStackRows(tracks);
  let top = AXIS_HEIGHT;
  return tracks.map((track) => {
    const shown = track.type === "thread" && open.has(track.id);
    const stackRows = shown ? stackRowsOf(graph, track, most) : 0;
    const bandHeight = BAND_HEIGHTS[track.type];
    const height = bandHeight + stackRows * STACK_ROW_HEIGHT + 2 * LANE_MARGIN + (shown ? 2 : 0);
    top += height;
    return { track, top: top - height, height, bandHeight, stackRows };
  });
}

const THREAD_KINDS: Record<number, string> = {
  [ThreadKind.Green]: "green thread",
  [ThreadKind.Foreign]: "foreign thread",
  [ThreadKind.Native]: "thread",
};

export function describeThread({ threads, processes }: Profile, id: number): string {
  const thread = threads[id];
  const kind = `${THREAD_KINDS[thread.kind] ?? "thread"} ${thread.id}`;
  return processes.length > 2 ? `${kind} · pid ${processes[thread.process].pid}` : kind;
}

export function describeStream({ gpuStreams, gpuDevices }: Profile, id: number): [string, string] {
  const stream = gpuStreams[id];
  const device = gpuDevices[stream.device];
  return [`GPU ${device.index} · stream ${stream.id}`, printable(device.name)];
}

/** A track's name, and a line about it. */
export function describeTrack(profile: Profile, { type, id }: Track): [string, string] {
  if (type === "stream") return describeStream(profile, id);
  if (type === "mark") return [KIND_NAMES[id], ""];
  return [printable(threadName(profile.threads[id])), describeThread(profile, id)];
}
