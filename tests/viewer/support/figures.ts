import type { Profile } from "../../../tools/viewer/src/format/profile";
import { CallGraph } from "../../../tools/viewer/src/model/call-graph";
import type { Metric, Selection } from "../../../tools/viewer/src/model/selection";
import { Weights } from "../../../tools/viewer/src/model/weights";

export function weigh(
  profile: Profile,
  metric: Metric = "wall",
  selection: Selection = {},
): Weights {
  const graph = new CallGraph([profile]);
  return new Weights(graph, graph.recordings[0], metric, selection);
}

/** The figures above 0, by their symbol's name. */
export function byName({ graph }: Weights, figures: Float64Array): Record<string, number> {
  const named = graph.symbols.all.map(({ name }, id): [string, number] => [name, figures[id]]);
  return Object.fromEntries(named.filter(([, figure]) => figure > 0));
}

export function selfByName(...args: Parameters<typeof weigh>): Record<string, number> {
  const weights = weigh(...args);
  return byName(weights, weights.symbols().self.weight);
}
