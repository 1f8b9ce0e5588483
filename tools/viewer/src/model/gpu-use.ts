// When each GPU was busy, by the rules of tools/report/gpu_idle.cpp. A device is watched from its
// first launch to the end of its last operation, but not in pauses.
import type { Profile } from "../format/profile";
import { groupRows } from "../util/groups";
import { Growing } from "../util/growing";
import { clamp, firstAbove } from "../util/numbers";
import type { TimeRange } from "./selection";

/** In order, and apart. */
export interface Intervals {
  start: Float64Array;
  end: Float64Array;
}

export interface DeviceWork {
  device: number;
  firstLaunch: number;
  busy: Intervals;
  /** A flag for each thread that launched anything on it. */
  launchers: Uint8Array;
}

export interface DeviceUse {
  work: DeviceWork;
  busy: number;
  idle: number;
  gaps: Intervals;
}

/** Joins intervals that touch, in place. Their starts and their ends may be sorted separately. */
function unite(start: Float64Array, end: Float64Array): Intervals {
  for (const times of [start, end]) {
    let at = 1;
    while (at < times.length && times[at - 1] <= times[at]) at++;
    if (at < times.length) times.sort();
  }
  let kept = 0;
  for (let next = 0; next < start.length; next++) {
    if (kept === 0 || start[next] > end[kept - 1]) start[kept++] = start[next];
    end[kept - 1] = end[next];
  }
  return { start: start.subarray(0, kept), end: end.subarray(0, kept) };
}

export function deviceWork({ gpuRecords, gpuStreams, gpuDevices, threads }: Profile): DeviceWork[] {
  const { time, weight, launch, stream, thread } = gpuRecords;
  const deviceOf = Uint32Array.from(gpuStreams, ({ device }) => device);
  const all = new Uint32Array(time.length);
  const devices = new Uint32Array(time.length);
  for (let row = 0; row < all.length; row++) {
    all[row] = row;
    devices[row] = deviceOf[stream[row]];
  }
  return groupRows(all, devices, gpuDevices.length).map(([device, rows]) => {
    const start = new Float64Array(rows.length);
    const end = new Float64Array(rows.length);
    const launchers = new Uint8Array(threads.length);
    let firstLaunch = Infinity;
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      start[index] = time[row];
      end[index] = time[row] + weight[row];
      launchers[thread[row]] = 1;
      firstLaunch = Math.min(firstLaunch, launch[row], time[row]);
    }
    return { device, firstLaunch, busy: unite(start, end), launchers };
  });
}

/** Of a selection, only the range counts: a device is not idle because another thread uses it. */
export function deviceUse(
  profile: Profile,
  devices: DeviceWork[],
  { from, to }: TimeRange,
): DeviceUse[] {
  const paused = profile.pauses.filter(({ startNs, endNs }) => startNs <= endNs);
  const pauses = unite(
    Float64Array.from(paused, ({ startNs }) => startNs),
    Float64Array.from(paused, ({ endNs }) => endNs),
  );
  return devices.map((work) => {
    const starts = new Growing<Float64Array>(Float64Array);
    const ends = new Growing<Float64Array>(Float64Array);
    let busy = 0;
    let idle = 0;
    const addGap = (start: number, end: number): void => {
      if (end <= start) return;
      starts.push(start);
      ends.push(end);
      idle += end - start;
    };
    let since = clamp(work.firstLaunch, from, to);
    for (let index = 0; index < work.busy.start.length; index++) {
      const start = clamp(work.busy.start[index], from, to);
      for (
        let pause = firstAbove(pauses.end, since);
        pause < pauses.end.length && pauses.start[pause] < start;
        pause++
      ) {
        addGap(since, pauses.start[pause]);
        since = pauses.end[pause];
      }
      addGap(since, start);
      since = clamp(work.busy.end[index], from, to);
      busy += since - start;
    }
    return { work, busy, idle, gaps: { start: starts.view(), end: ends.view() } };
  });
}
