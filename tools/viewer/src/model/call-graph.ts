// What does not depend on the selection. A stack in the file is a chain of lines; its *path* is the
// chain of symbols that is shown. A *site* is a stack, with the kind of time spent there and the
// kernel or class on top, so that weighing a selection is one addition for each event.
import { type Events, FrameFlag, GpuKind, NO_STACK, type Profile } from "../format/profile";
import { lastOnly, lazy } from "../util/lazy";
import { PairTable } from "../util/pair-table";
import { Forest } from "./forest";
import { type DeviceUse, deviceUse, deviceWork } from "./gpu-use";
import { Kind, kindOfSample } from "./kinds";
import { ALL_TIME, type Selection } from "./selection";
import { isCudaInternal, operationName, SymbolKind, Symbols } from "./symbols";

const KIND_BITS = 4;

/** What stacks show, where it differs from the usual. */
export interface Detail {
  /** The library's inlined combinators and CUDA's nameless frames too. */
  allFrames?: boolean;
  /** Native code is charged to the word or script function that called it. */
  noNative?: boolean;
  /** A symbol that calls itself appears once. */
  foldRecursion?: boolean;
}

export interface Recording {
  profile: Profile;
  /** The end of the last event, or the recording's duration if that is later. */
  endNs: number;
  functionSymbol: Uint32Array;
  /** By frame, whether it appears in paths. */
  shown: Uint8Array;
  operationSymbol: Uint32Array;
  /** `owner` is the symbol whose self weight it is: the path's last, unless that is a class. */
  sites: { stack: Uint32Array; path: Uint32Array; kind: Uint8Array; owner: Uint32Array };
  sampleSite: Uint32Array;
  gpuSite: Uint32Array;
  allocationSite: Uint32Array;
  /** For the GPU's idle time in which no stack was sampled. */
  notSampledSite: number;
  stackForest(): Forest;
  deviceUse(selection: Selection): DeviceUse[];
}

export class CallGraph {
  readonly symbols = new Symbols();
  readonly noStack: number;
  /** The profile, and then its baseline if it has one. */
  readonly recordings: Recording[];
  readonly paths: Forest;
  readonly pathSymbol: Uint32Array;
  readonly pathDepth: Uint32Array;
  readonly maxDepth: number;

  constructor(
    profiles: Profile[],
    private readonly detail: Detail = {},
  ) {
    const rootless = detail.noNative ? "[native code]" : NO_STACK;
    this.noStack = this.symbols.intern(SymbolKind.Marker, rootless);
    const paths = new PairTable();
    this.recordings = profiles.map((profile) => this.index(profile, paths));
    this.paths = new Forest(paths.first.view());
    this.pathSymbol = paths.second.view();
    this.pathDepth = this.paths.depths();
    this.maxDepth = this.pathDepth.reduce((most, depth) => Math.max(most, depth));
  }

  private shownFrames({ frames }: Profile, functionSymbol: Uint32Array): Uint8Array {
    const { allFrames, noNative } = this.detail;
    return Uint8Array.from(frames.function, (id, frame) => {
      const symbol = this.symbols.all[functionSymbol[id]];
      if (noNative && symbol.kind === SymbolKind.Native) return 0;
      const folded = (frames.flags[frame] & FrameFlag.Folded) !== 0 || isCudaInternal(symbol);
      return Number(allFrames || !folded);
    });
  }

  private index(profile: Profile, paths: PairTable): Recording {
    const { symbols } = this;
    const { frames, stacks, samples, gpuRecords, allocations } = profile;
    const functionSymbol = Uint32Array.from(profile.functions, ({ kind, name, module }) =>
      symbols.intern(Math.min(kind, SymbolKind.Marker), name, module),
    );
    const isKernel = profile.gpuOperations.map(({ kind }) => kind === GpuKind.Kernel);
    const operationSymbol = Uint32Array.from(profile.gpuOperations, (operation, id) =>
      symbols.intern(isKernel[id] ? SymbolKind.Kernel : SymbolKind.Copy, operationName(operation)),
    );
    const classSymbol = new Uint32Array(profile.strings.length);
    for (const name of new Set(allocations.className)) {
      classSymbol[name] = symbols.intern(SymbolKind.Class, profile.strings[name]);
    }

    const shown = this.shownFrames(profile, functionSymbol);
    const stackPath = new Uint32Array(stacks.parent.length);
    for (let stack = 1; stack < stackPath.length; stack++) {
      const frame = stacks.frame[stack];
      const caller = stackPath[stacks.parent[stack]];
      const symbol = functionSymbol[frames.function[frame]];
      const repeats = this.detail.foldRecursion && paths.second.values[caller] === symbol;
      stackPath[stack] = shown[frame] && !repeats ? paths.intern(caller, symbol) : caller;
    }

    const sites = new PairTable();
    const sitesOf = ({ stack }: Events, leafAndKind: (row: number) => number): Uint32Array => {
      const site = new Uint32Array(stack.length);
      for (let row = 0; row < site.length; row++) {
        site[row] = sites.intern(stack[row], leafAndKind(row));
      }
      return site;
    };
    const operationTag = operationSymbol.map(
      (symbol, id) => (symbol << KIND_BITS) | (isKernel[id] ? Kind.Kernel : Kind.Copy),
    );
    const sampleSite = sitesOf(samples, (row) =>
      kindOfSample(samples.activity[row], samples.state[row]),
    );
    const gpuSite = sitesOf(gpuRecords, (row) => operationTag[gpuRecords.operation[row]]);
    const allocationSite = sitesOf(
      allocations,
      (row) => classSymbol[allocations.className[row]] << KIND_BITS,
    );

    const notSampled = symbols.intern(SymbolKind.Marker, "[not sampled]");
    const notSampledSite = sites.intern(0, (notSampled << KIND_BITS) | Kind.Waiting);

    const stack = sites.first.view();
    const leaf = sites.second.view().map((tag) => tag >>> KIND_BITS);
    const kind = new Uint8Array(sites.second.view()).map((tag) => tag & ((1 << KIND_BITS) - 1));
    const path = stack.map((id, site) => {
      if (site === 0) return 0;
      const below = site === notSampledSite ? 0 : stackPath[id] || paths.intern(0, this.noStack);
      return leaf[site] === 0 ? below : paths.intern(below, leaf[site]);
    });
    const owner = path.map((id, site) => {
      const isClass = symbols.all[leaf[site]].kind === SymbolKind.Class;
      return paths.second.values[isClass ? paths.first.values[id] : id];
    });
    const work = lazy(() => deviceWork(profile));
    return {
      profile,
      endNs: endOf(profile),
      functionSymbol,
      shown,
      operationSymbol,
      sites: { stack, path, kind, owner },
      sampleSite,
      gpuSite,
      allocationSite,
      notSampledSite,
      stackForest: lazy(() => new Forest(stacks.parent)),
      deviceUse: lastOnly(({ range = ALL_TIME }: Selection) => deviceUse(profile, work(), range)),
    };
  }
}

function endOf({ info, samples, allocations, gpuRecords }: Profile): number {
  let end = Math.max(1, info.durationNs);
  for (const { time } of [samples, allocations]) {
    for (let row = 0; row < time.length; row++) if (time[row] > end) end = time[row];
  }
  const { time, weight } = gpuRecords;
  for (let row = 0; row < time.length; row++) end = Math.max(end, time[row] + weight[row]);
  return end;
}
