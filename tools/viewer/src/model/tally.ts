// Where events become weights on sites, as in tools/report/weights.cpp. Every view starts here.
import { Clock, State } from "../format/profile";
import type { Recording } from "./call-graph";
import { blameIdleTime } from "./gpu-idle";
import { Filter, type Metric, periodOf, type Selection } from "./selection";
import { Sums } from "./sums";

function tallySamples(
  { profile, sampleSite }: Recording,
  filter: Filter,
  waits: boolean,
  sums: Sums,
): void {
  const { time, weight, state, thread, label } = profile.samples;
  const period = periodOf(profile);
  for (let row = 0; row < time.length; row++) {
    const part = filter.partOf(time[row] - weight[row], time[row]);
    const running = state[row] === State.Running;
    if (part < 0 || !(running || waits) || !filter.admits(thread[row], label[row])) continue;
    // A wait is measured, but one signal may stand for several ticks of running.
    sums.addEvent(sampleSite[row], part, running ? weight[row] : period);
  }
}

function tallyGpuRecords({ profile, gpuSite }: Recording, filter: Filter, sums: Sums): void {
  const { time, weight, thread, label } = profile.gpuRecords;
  for (let row = 0; row < time.length; row++) {
    const part = filter.partOf(time[row], time[row] + weight[row]);
    if (part >= 0 && filter.admits(thread[row], label[row])) sums.addEvent(gpuSite[row], part, 0);
  }
}

function tallyIdleTime(
  recording: Recording,
  selection: Selection,
  filter: Filter,
  sums: Sums,
): void {
  const { profile, sampleSite } = recording;
  const { state, thread, label } = profile.samples;
  const period = periodOf(profile);
  const { bySample, notSampled } = blameIdleTime(profile, recording.deviceUse(selection));
  for (let row = 0; row < bySample.length; row++) {
    const share = bySample[row];
    if (share === 0 || !filter.admits(thread[row], label[row])) continue;
    sums.addEvent(sampleSite[row], share, state[row] === State.Running ? share : period);
  }
  if (filter.admits(0, 0)) sums.weight[recording.notSampledSite] = notSampled;
}

function tallyAllocations(
  { profile, allocationSite }: Recording,
  filter: Filter,
  sums: Sums,
): void {
  const { time, weight, thread, label } = profile.allocations;
  for (let row = 0; row < time.length; row++) {
    if (filter.partOf(time[row], time[row]) < 0 || !filter.admits(thread[row], label[row]))
      continue;
    sums.addEvent(allocationSite[row], weight[row], profile.info.allocationInterval);
  }
}

export function tally(recording: Recording, metric: Metric, selection: Selection): Sums {
  const filter = new Filter(recording.profile, selection);
  const sums = new Sums(recording.sites.path.length);
  if (metric === "gpu") tallyGpuRecords(recording, filter, sums);
  else if (metric === "gpu-idle") tallyIdleTime(recording, selection, filter, sums);
  else if (metric === "alloc") tallyAllocations(recording, filter, sums);
  else {
    // The CPU clock ticks in a wait for the GPU only while the driver spins, which is CPU time.
    const waits = metric === "wall" || recording.profile.info.clock === Clock.Cpu;
    tallySamples(recording, filter, waits, sums);
  }
  return sums;
}
