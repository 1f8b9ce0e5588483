export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

/** The first index whose value is above `bound`, in ascending `values`. */
export function firstAbove(values: ArrayLike<number>, bound: number): number {
  let low = 0;
  let high = values.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > bound) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The indexes of the `count` largest values above 0, largest first. Meant for a small count. */
export function heaviestOf(values: ArrayLike<number>, count: number): number[] {
  const best: number[] = [];
  for (let index = 0; index < values.length; index++) {
    if (values[index] <= (best.length < count ? 0 : values[best[count - 1]])) continue;
    best.push(index);
    best.sort((a, b) => values[b] - values[a]).splice(count);
  }
  return best;
}
