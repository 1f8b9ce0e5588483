import type { Recording } from "./call-graph";
import { KIND_COUNT } from "./kinds";
import { Filter, type Selection } from "./selection";

/** KIND_COUNT values for each thread: its sampled time of each kind. */
export function kindsByThread(recording: Recording, selection: Selection): Float64Array {
  const { profile, sites, sampleSite } = recording;
  const { time, weight, thread, label } = profile.samples;
  const filter = new Filter(profile, selection);
  const kinds = new Float64Array(profile.threads.length * KIND_COUNT);
  for (let row = 0; row < time.length; row++) {
    const part = filter.partOf(time[row] - weight[row], time[row]);
    if (part < 0 || !filter.admits(thread[row], label[row])) continue;
    kinds[thread[row] * KIND_COUNT + sites.kind[sampleSite[row]]] += part;
  }
  return kinds;
}
