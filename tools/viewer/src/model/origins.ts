// Sampled time by thread and by label. Each has KIND_COUNT values: its time of each kind.
import type { Recording } from "./call-graph";
import { Forest } from "./forest";
import { KIND_COUNT } from "./kinds";
import { Filter, type Selection } from "./selection";

function kindsBy(
  origin: "thread" | "label",
  recording: Recording,
  selection: Selection,
): Float64Array {
  const { profile, sites, sampleSite } = recording;
  const { time, weight, thread, label, [origin]: owner } = profile.samples;
  const filter = new Filter(profile, selection);
  const kinds = new Float64Array(profile[`${origin}s`].length * KIND_COUNT);
  for (let row = 0; row < time.length; row++) {
    const part = filter.partOf(time[row] - weight[row], time[row]);
    if (part < 0 || !filter.admits(thread[row], label[row])) continue;
    kinds[owner[row] * KIND_COUNT + sites.kind[sampleSite[row]]] += part;
  }
  return kinds;
}

export function kindsByThread(recording: Recording, selection: Selection): Float64Array {
  return kindsBy("thread", recording, selection);
}

/** A label's time includes that of the labels inside it, as when it is chosen. */
export function kindsByLabel(recording: Recording, selection: Selection): Float64Array {
  const { labels } = recording.profile;
  if (labels.length < 2) return new Float64Array();
  const kinds = kindsBy("label", recording, selection);
  new Forest(Uint32Array.from(labels, ({ parent }) => parent)).addUp(kinds, KIND_COUNT);
  return kinds.fill(0, 0, KIND_COUNT);
}
