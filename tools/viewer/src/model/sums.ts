/** A weight, how many events made it up, and the variance that comes of their being samples. */
export interface Measure {
  weight: number;
  count: number;
  variance: number;
}

/** A Measure for each site, path or symbol. */
export class Sums {
  readonly weight: Float64Array;
  readonly count: Float64Array;
  readonly variance: Float64Array;

  constructor(readonly size: number) {
    this.weight = new Float64Array(size);
    this.count = new Float64Array(size);
    this.variance = new Float64Array(size);
  }

  at(index: number): Measure {
    return { weight: this.weight[index], count: this.count[index], variance: this.variance[index] };
  }

  /** Adds an event whose weight was counted in independent steps of `step`; 0 if it is exact. */
  addEvent(index: number, weight: number, step: number): void {
    this.weight[index] += weight;
    this.count[index]++;
    this.variance[index] += weight * Math.min(weight, step);
  }

  add(index: number, from: Sums, fromIndex: number): void {
    this.weight[index] += from.weight[fromIndex];
    this.count[index] += from.count[fromIndex];
    this.variance[index] += from.variance[fromIndex];
  }
}
