// Which word a launch is charged to, as in tools/report/launchers.cpp: the innermost word or
// script function outside the GPU vocabularies, or else the innermost native one outside CUDA.
import { CUDA_LIBRARY, type Sym, SymbolKind } from "./symbols";
import type { Weights } from "./weights";

const Role = { None: 0, Plumbing: 1, Native: 2, GpuWord: 3, Program: 4 } as const;

// The runtime is often linked statically, and then only its names give it away.
const CUDA_NAME = /^(cudaLaunch|cudaMem|cudaGraphLaunch|__cuda|libcudart_)|__device_stub__/;

function roleOf({ kind, name, module }: Sym): number {
  if (kind === SymbolKind.Word) return /^gpu(\.|$)/.test(module) ? Role.GpuWord : Role.Program;
  if (kind === SymbolKind.Script) return Role.Program;
  if (kind !== SymbolKind.Native) return Role.None;
  return CUDA_LIBRARY.test(module) || CUDA_NAME.test(name) ? Role.Plumbing : Role.Native;
}

/** By symbol, the GPU time and the number of launches that it is charged with. */
export function launchers({ graph, recording, sites }: Weights): {
  time: Float64Array;
  count: Float64Array;
} {
  const { paths, pathSymbol, symbols } = graph;
  const roles = symbols.all.map(roleOf);
  const launcher = new Uint32Array(paths.size).fill(graph.noStack);
  for (let path = 1; path < paths.size; path++) {
    const [own, outer] = [pathSymbol[path], launcher[paths.parent[path]]];
    launcher[path] = roles[own] !== Role.None && roles[own] >= roles[outer] ? own : outer;
  }
  const time = new Float64Array(roles.length);
  const count = new Float64Array(roles.length);
  recording.sites.path.forEach((path, site) => {
    time[launcher[path]] += sites.weight[site];
    count[launcher[path]] += sites.count[site];
  });
  return { time, count };
}
