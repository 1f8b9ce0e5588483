// Where events become weights, as in tools/report/weights.cpp. Every view starts here.
import type { IdleWeights } from "../format/analysis";
import { Clock, State } from "../format/profile";
import { sum } from "../util/numbers";
import type { Recording } from "./call-graph";
import { blameIdleTime } from "./gpu-idle";
import { givenIdleTime } from "./gpu-use";
import { divide } from "./interiors";
import { KIND_COUNT } from "./kinds";
import { Filter, type Metric, periodOf, type Selection } from "./selection";
import { Sums } from "./sums";

/** The weight of a selection by site, and by thread and by label with KIND_COUNT values each. */
export class Tally {
  readonly sites: Sums;
  readonly threads: Float64Array;
  readonly labels: Float64Array;
  private readonly filter: Filter;
  private readonly admitted: Uint8Array;
  private readonly kind: Uint8Array;

  constructor(
    private readonly recording: Recording,
    metric: Metric,
    private readonly selection: Selection,
  ) {
    const { profile, sites } = recording;
    this.sites = new Sums(sites.path.length);
    this.threads = new Float64Array(profile.threads.length * KIND_COUNT);
    this.labels = new Float64Array(profile.labels.length * KIND_COUNT);
    this.filter = new Filter(profile, selection);
    this.admitted = recording.admitted;
    this.kind = sites.kind;
    if (metric === "gpu") this.addGpuRecords();
    else if (metric === "gpu-idle") this.addIdleTime();
    else if (metric === "alloc") this.addAllocations();
    // The CPU clock ticks in a wait for the GPU only while the driver spins, which is CPU time.
    else this.addSamples(metric === "wall" || profile.info.clock === Clock.Cpu);
  }

  private add(
    site: number,
    thread: number,
    label: number,
    weight: number,
    variance: number,
    count = 1,
    admittedShare = 1,
  ): void {
    if (!this.admitted[site] || !this.filter.admits(thread, label)) return;
    this.sites.weight[site] += weight;
    this.sites.count[site] += count;
    this.sites.variance[site] += variance;
    this.threads[thread * KIND_COUNT + this.kind[site]] += weight * admittedShare;
    this.labels[label * KIND_COUNT + this.kind[site]] += weight * admittedShare;
  }

  private addSamples(waits: boolean): void {
    const { profile, sampleSite, sampleEnds } = this.recording;
    const { time, weight, state, thread, label } = profile.samples;
    const end = this.selection.range ? sampleEnds() : time;
    const period = periodOf(profile);
    for (let row = 0; row < time.length; row++) {
      const part = this.filter.partOf(end[row] - weight[row], end[row]);
      const running = state[row] === State.Running;
      if (part < 0 || !(running || waits)) continue;
      // A wait is measured, but one signal may stand for several ticks of running.
      const step = running ? weight[row] : period;
      this.add(sampleSite[row], thread[row], label[row], part, varianceOf(part, step));
    }
  }

  private addGpuRecords(): void {
    const { profile, gpuSite, divided } = this.recording;
    const { time, weight, thread, label } = profile.gpuRecords;
    const admittedShare = new Map<number, number>();
    for (const { site, parts } of divided) {
      const admitted = parts.map((part, at) => part.weight * this.admitted[site + 1 + at]);
      admittedShare.set(site, sum(admitted) / sum(parts.map((part) => part.weight)));
    }
    for (let row = 0; row < time.length; row++) {
      const part = this.filter.partOf(time[row], time[row] + weight[row]);
      const share = admittedShare.get(gpuSite[row]);
      if (part >= 0) this.add(gpuSite[row], thread[row], label[row], part, 0, 1, share);
    }
    for (const { site, parts } of divided) {
      const hasAllParts = parts.every((_, at) => this.admitted[site + 1 + at]);
      divide(parts, this.sites.weight[site]).forEach((own, at) => {
        if (!this.admitted[site + 1 + at]) return;
        this.sites.weight[site + 1 + at] = own;
        const variance = own ** 2 / Math.max(parts[at].samples, 1);
        this.sites.variance[site + 1 + at] = variance;
        // The parts' errors cancel in their sum, which was measured.
        if (hasAllParts) this.sites.variance[site] -= variance;
      });
      this.sites.weight[site] = 0;
    }
  }

  private addAllocations(): void {
    const { profile, allocationSite } = this.recording;
    const { time, weight, thread, label } = profile.allocations;
    for (let row = 0; row < time.length; row++) {
      if (this.filter.partOf(time[row], time[row]) < 0) continue;
      const variance = varianceOf(weight[row], profile.info.allocationInterval);
      this.add(allocationSite[row], thread[row], label[row], weight[row], variance);
    }
  }

  private addIdleTime(): void {
    const { profile, notSampledSite } = this.recording;
    const given = givenIdleTime(profile, this.selection);
    // Only a comparison goes by name, and it needs the variances.
    const serves = given && (given.variance || !this.selection.byName);
    const notSampled = serves ? this.addGivenBlame(given) : this.addOwnBlame();
    this.add(notSampledSite, 0, 0, notSampled, 0, 0);
  }

  private addGivenBlame(given: IdleWeights): number {
    const { stackDelta, kind, thread, label, weight, variance, count } = given;
    for (let row = 0, stack = 0; row < kind.length; row++) {
      stack += stackDelta[row];
      const site = this.recording.findSite(stack, kind[row]);
      this.add(site, thread[row], label[row], weight[row], variance?.[row] ?? 0, count[row]);
    }
    return given.notSampled;
  }

  /** For a range that the command could not foresee, and for a dropped file. */
  private addOwnBlame(): number {
    const { profile, sampleSite, deviceUse } = this.recording;
    const { state, thread, label } = profile.samples;
    const period = periodOf(profile);
    const { bySample, notSampled } = blameIdleTime(profile, deviceUse(this.selection));
    for (let row = 0; row < bySample.length; row++) {
      const share = bySample[row];
      if (share === 0) continue;
      const variance = varianceOf(share, state[row] === State.Running ? share : period);
      this.add(sampleSite[row], thread[row], label[row], share, variance);
    }
    return notSampled;
  }
}

/** Of a weight that was counted in independent steps of `step`. */
function varianceOf(weight: number, step: number): number {
  return weight * Math.min(weight, step);
}
