// The timeline's tracks: spans of time in order, which can be looked up by time.
import { Activity } from "../format/profile";
import { groupRows } from "../util/groups";
import { lazy } from "../util/lazy";
import { firstAbove } from "../util/numbers";
import type { Recording } from "./call-graph";
import { KIND_COUNT } from "./kinds";
import { Filter, type Origin, type TimeRange } from "./selection";

/** Past this many spans in one column, `coverage` estimates from evenly spaced ones. */
const SPANS_READ_PER_COLUMN = 64;

export interface Spans {
  /** Rows of the profile's samples or GPU records, by their start. */
  row: Uint32Array;
  start: Float64Array;
  end: Float64Array;
  /** The latest end so far, which ascends even where spans overlap. */
  reach: Float64Array;
  kind: Uint8Array;
}

export interface Track {
  type: "thread" | "mark" | "stream";
  /** The thread's or the stream's id, or the activity that is marked. */
  id: number;
  /** How many spans it has. */
  size: number;
  spans(): Spans;
}

function spansOf(recording: Recording, type: Track["type"], rows: Uint32Array): Spans {
  const { profile, sites } = recording;
  const onGpu = type === "stream";
  const { time, weight } = onGpu ? profile.gpuRecords : profile.samples;
  const siteOf = onGpu ? recording.gpuSite : recording.sampleSite;
  const startOf = (row: number): number => (onGpu ? time[row] : time[row] - weight[row]);
  if (rows.some((row, index) => index > 0 && startOf(row) < startOf(rows[index - 1]))) {
    // A plain array's sort is quick on rows that are nearly in order, as these are.
    rows.set(Array.from(rows).sort((a, b) => startOf(a) - startOf(b)));
  }
  const spans: Spans = {
    row: rows,
    start: new Float64Array(rows.length),
    end: new Float64Array(rows.length),
    reach: new Float64Array(rows.length),
    kind: new Uint8Array(rows.length),
  };
  let reach = -Infinity;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    spans.start[index] = startOf(row);
    spans.end[index] = spans.start[index] + weight[row];
    reach = Math.max(reach, spans.end[index]);
    spans.reach[index] = reach;
    spans.kind[index] = sites.kind[siteOf[row]];
  }
  return spans;
}

/** GPU streams come first, so that ten thousand threads do not push them out of sight. */
export function tracksOf(recording: Recording, origin: Origin): Track[] {
  const { profile } = recording;
  const { samples, gpuRecords, threads, gpuStreams } = profile;
  const filter = new Filter(profile, origin);
  const sampled = filter.rowsOf(samples);
  const launched = filter.rowsOf(gpuRecords);
  const trackOf =
    (type: Track["type"]) =>
    ([id, rows]: [number, Uint32Array]): Track => ({
      type,
      id,
      size: rows.length,
      spans: lazy(() => spansOf(recording, type, rows)),
    });
  const marked = groupRows(sampled, samples.activity, 256).filter(
    ([activity]) => activity === Activity.Gc || activity === Activity.Jit,
  );
  const byThread = groupRows(sampled, samples.thread, threads.length).sort(
    ([a], [b]) => threads[a].process - threads[b].process || threads[a].kind - threads[b].kind,
  );
  return [
    ...groupRows(launched, gpuRecords.stream, gpuStreams.length).map(trackOf("stream")),
    ...marked.map(trackOf("mark")),
    ...byThread.map(trackOf("thread")),
  ];
}

/** The indexes [first, last) of the spans that may touch a range. */
export function spansWithin({ start, reach }: Spans, { from, to }: TimeRange): [number, number] {
  return [firstAbove(reach, from), firstAbove(start, to)];
}

/** The index of the span at a time, or of the nearest within `slack` of it; -1 if there is none. */
export function spanAt(spans: Spans, time: number, slack: number): number {
  const after = firstAbove(spans.start, time);
  const enclosing = firstAbove(spans.reach, time);
  if (after > 0 && spans.end[after - 1] > time) return after - 1;
  if (enclosing < after) return enclosing;
  const behind = after > 0 ? time - spans.end[after - 1] : Infinity;
  const ahead = after < spans.start.length ? spans.start[after] - time : Infinity;
  if (Math.min(behind, ahead) > slack) return -1;
  return behind <= ahead ? after - 1 : after;
}

/** For each of `columns` equal parts of a range, the share of it that each kind of time covers. */
export function coverage(spans: Spans, range: TimeRange, columns: number): Float32Array {
  const shares = new Float32Array(columns * KIND_COUNT);
  const width = (range.to - range.from) / columns;
  for (let column = 0; column < columns; column++) {
    const from = range.from + column * width;
    const to = from + width;
    const [first, last] = spansWithin(spans, { from, to });
    const reads = Math.min(last - first, SPANS_READ_PER_COLUMN);
    const stride = (last - first) / reads;
    for (let read = 0; read < reads; read++) {
      const index = first + Math.floor(read * stride);
      const overlap = Math.min(to, spans.end[index]) - Math.max(from, spans.start[index]);
      if (overlap > 0)
        shares[column * KIND_COUNT + spans.kind[index]] += (stride * overlap) / width;
    }
  }
  return shares;
}

/** Like `coverage`, exactly and for all threads together: 2 means that two were at it. */
export function activityOverTime(
  recording: Recording,
  origin: Origin,
  source: "samples" | "gpuRecords",
  columns: number,
): Float32Array {
  const { profile } = recording;
  const { time, weight, thread, label } = profile[source];
  const siteOf = source === "samples" ? recording.sampleSite : recording.gpuSite;
  const lead = source === "samples" ? 1 : 0;
  const scale = columns / recording.endNs;
  const shares = new Float32Array(columns * KIND_COUNT);
  const filter = new Filter(profile, origin);
  for (let row = 0; row < time.length; row++) {
    if (!filter.admits(thread[row], label[row])) continue;
    const kind = recording.sites.kind[siteOf[row]];
    const start = (time[row] - lead * weight[row]) * scale;
    const end = Math.min(columns, start + weight[row] * scale);
    for (let column = Math.max(0, Math.floor(start)); column < end; column++) {
      shares[column * KIND_COUNT + kind] += Math.min(end, column + 1) - Math.max(start, column);
    }
  }
  return shares;
}
