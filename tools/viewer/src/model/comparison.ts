// How a figure differs between a profile and its baseline. Noise is that of tools/report/diff.cpp.
import type { Measure } from "./sums";
import { SymbolKind } from "./symbols";
import type { Weights } from "./weights";

export interface Change {
  before: number;
  after: number;
  /** After less before, on the comparison's scale. */
  delta: number;
  /** The same as a part of the larger of the two, from -1 to 1. */
  relative: number;
  /** Whether sampling alone could account for it. */
  noise: boolean;
}

export class Comparison {
  /** What each side's weights are divided by. */
  private readonly units: [after: number, before: number];
  /** How many standard deviations a real change exceeds. */
  private readonly deviations: number;

  constructor(
    readonly after: Weights,
    readonly before: Weights,
    /** Whether each profile's figures are taken as shares of its total. */
    readonly asShares: boolean,
  ) {
    this.units = asShares ? [after.total || 1, before.total || 1] : [1, 1];
    const totals = [after, before].map((side) => side.symbols().total.weight);
    const words = after.graph.symbols.all.filter(
      ({ kind }, id) => kind !== SymbolKind.Class && totals.some((total) => total[id] > 0),
    );
    // Each word is two tests, and chance should seldom mark any one of them.
    this.deviations = Math.sqrt(2 * Math.log((2 * words.length + 1) / 0.05));
  }

  change(after: Measure, before: Measure): Change {
    const [afterUnit, beforeUnit] = this.units;
    const [now, then] = [after.weight / afterUnit, before.weight / beforeUnit];
    const variance = after.variance / afterUnit ** 2 + before.variance / beforeUnit ** 2;
    return {
      before: before.weight,
      after: after.weight,
      delta: now - then,
      relative: (now - then) / (Math.max(now, then) || 1),
      noise: Math.abs(now - then) <= this.deviations * Math.sqrt(Math.max(variance, 0)),
    };
  }

  ofSymbol(symbol: number, figure: "self" | "total"): Change {
    return this.change(
      this.after.symbols()[figure].at(symbol),
      this.before.symbols()[figure].at(symbol),
    );
  }

  ofWhole(): Change {
    return this.change(this.after.paths().total.at(0), this.before.paths().total.at(0));
  }
}
