// The few rules that a file dropped on the page cannot do without. Their home is tools/report/,
// and a test on real recordings holds these to it.
import { DETAILS, DetailBit, type StackAnalysis } from "../format/analysis";
import {
  Clock,
  FrameFlag,
  FunctionKind,
  GpuKind,
  type GpuOperation,
  type Profile,
} from "../format/profile";
import { sum } from "../util/numbers";
import { briefName } from "./brief-name";
import { periodOf } from "./selection";
import { type Sym, SymbolKind } from "./symbols";

/** A method's word is named class=>generic. */
const METHOD = /^(.+?)=>(.+)$/s;

const CUDA_LIBRARY =
  /^(lib(cuda|cublas|cudnn|cufft|curand|cusolver|cusparse|nccl)|(memfd:)?lib(cupti|nvperf_host))/;
// The runtime is often linked statically, and then only its names give it away.
const CUDA_NAME = /^(cudaLaunch|cudaMem|cudaGraphLaunch|__cuda|libcudart_)|__device_stub__/;

const START_AND_STOP_NS = 10e6;

const UNNAMED_OPERATIONS: Record<number, string> = {
  [GpuKind.Kernel]: "[kernel]",
  [GpuKind.CopyToDevice]: "[copy to device]",
  [GpuKind.CopyToHost]: "[copy to host]",
  [GpuKind.CopyOnDevice]: "[copy on device]",
  [GpuKind.CopyPeer]: "[copy between devices]",
  [GpuKind.CopyOther]: "[copy]",
  [GpuKind.Memset]: "[memset]",
};

function operationName({ kind, name }: GpuOperation): string {
  return name || (UNNAMED_OPERATIONS[kind] ?? UNNAMED_OPERATIONS[GpuKind.CopyOther]);
}

/** NVIDIA strips its libraries, and their addresses tell nobody anything. */
function isCudaInternal({ kind, name, module }: Sym): boolean {
  return kind === SymbolKind.Native && CUDA_LIBRARY.test(module) && name.includes("+0x");
}

/** A launch is charged to the innermost frame of the highest role on its stack. */
const Role = { None: 0, Plumbing: 1, Native: 2, Library: 3, Program: 4 } as const;

const INSTALLED_SCRIPT =
  /\/(site-packages\/|dist-packages\/|lib(64)?\/python3|node_modules\/)|\/bin\/(?![^/]*\.py$)[^/]*$/;
const GENERATED_SCRIPT = /^<(?!stdin>|i?python-input)|(^|\/)[0-9a-z]{32,}\.[^/]*$/;

function roleOf({ kind, name, module }: Sym, file: string): number {
  if (kind === SymbolKind.Word) return /^gpu(\.|$)/.test(module) ? Role.Library : Role.Program;
  if (kind === SymbolKind.Script) {
    if (/(comp|<genexpr)>$/.test(name)) return Role.None;
    // The text of `python -c` has this file, but so has each function that a library makes by exec.
    if (file === "<string>" && name === "<module>") return Role.Program;
    return INSTALLED_SCRIPT.test(file) || GENERATED_SCRIPT.test(file) ? Role.Library : Role.Program;
  }
  if (kind !== SymbolKind.Native) return Role.None;
  return CUDA_LIBRARY.test(module) || CUDA_NAME.test(name) ? Role.Plumbing : Role.Native;
}

function launchersOf(
  profile: Profile,
  functions: Sym[],
  shownIn: number[],
): StackAnalysis["launchers"] {
  const { frames, stacks, gpuRecords } = profile;
  if (gpuRecords.stack.length === 0) return [];
  const roles = functions.map((symbol, id) => roleOf(symbol, profile.functions[id].file));
  // torch.compile's code stays on the `def` line, and runs its region through such a wrapper.
  const runsRegion = profile.functions.map(
    ({ name, file }) => name.endsWith("_fn") && file.endsWith("/_dynamo/eval_frame.py"),
  );
  const functionAt = (stack: number): number => frames.function[stacks.frame[stack]];
  const isOnDefLine = (stack: number): boolean =>
    roles[functionAt(stack)] === Role.Program &&
    frames.line[stacks.frame[stack]] === profile.functions[functionAt(stack)].firstLine;
  const byDetail = Array.from({ length: DETAILS }, (_, detail) => {
    // By stack: the stack that ends in its launcher.
    const launcher = new Uint32Array(stacks.frame.length);
    for (let stack = 1; stack < launcher.length; stack++) {
      const frame = stacks.frame[stack];
      const own = (shownIn[frame] >> detail) & 1 ? frames.function[frame] : 0;
      const outer = launcher[stacks.parent[stack]];
      if (roles[own] !== Role.None && roles[own] >= roles[functionAt(outer)]) {
        launcher[stack] = stack;
      } else {
        const isCompiledAway = runsRegion[own] && isOnDefLine(outer);
        launcher[stack] = isCompiledAway ? launcher[stacks.parent[outer]] : outer;
      }
    }
    return launcher.map(functionAt);
  });
  return Array.from(new Set(gpuRecords.stack), (stack) => [
    stack,
    ...byDetail.map((launcher) => launcher[stack]),
  ]);
}

function whyEmpty(profile: Profile): string {
  const { samples, info, pauses, counters } = profile;
  if (samples.time.length > 0) return "";
  const paused = sum(pauses.map(({ startNs, endNs }) => endNs - startNs));
  const isBrief = info.durationNs - paused < 2 * periodOf(profile) + START_AND_STOP_NS;
  const causes: [boolean, string][] = [
    [counters.lostSamples > 0, "all of them were lost"],
    [isBrief && pauses.length > 0, "it was paused throughout"],
    [isBrief, "the run was too short"],
    [info.clock === Clock.Cpu, "the program only waited"],
  ];
  const cause = causes.find(([holds]) => holds)?.[1] ?? "no thread could be sampled";
  return `the profile holds no samples: ${cause}`;
}

/** Each function is a symbol of the same id, and the GPU's operations follow them. */
export function ownAnalysis(profile: Profile): StackAnalysis {
  const functions = profile.functions.map(
    ({ kind, name, module }): Sym => ({
      kind: Math.min(kind, SymbolKind.Marker),
      name: name || "[unknown]",
      // The same library lies in different folders on different machines.
      module: kind === FunctionKind.Native ? module.slice(module.lastIndexOf("/") + 1) : module,
    }),
  );
  const operations = profile.gpuOperations.map(
    (operation): Sym => ({ kind: SymbolKind.Gpu, name: operationName(operation), module: "" }),
  );
  const shownIn = Array.from(profile.frames.function, (id, frame) => {
    const folded = profile.frames.flags[frame] & FrameFlag.Folded || isCudaInternal(functions[id]);
    let details = 0;
    for (let detail = 0; detail < DETAILS; detail++) {
      if (detail & DetailBit.NoNative && functions[id].kind === SymbolKind.Native) continue;
      if (detail & DetailBit.AllFrames || !folded) details |= 1 << detail;
    }
    return details;
  });
  const has = (wanted: number): boolean => functions.some(({ kind }) => kind === wanted);
  return {
    isFactor: has(SymbolKind.Word) || !(has(SymbolKind.Native) || has(SymbolKind.Script)),
    symbols: [...functions, ...operations].map(({ kind, name, module }) => {
      const onGpu = kind === SymbolKind.Gpu;
      const brief = onGpu || kind === SymbolKind.Native ? briefName(name, onGpu) : name;
      const shown = kind === SymbolKind.Word ? name.replace(METHOD, "M\\ $1 $2") : brief;
      return [kind, name, module, shown];
    }),
    functionSymbol: [...functions.keys()],
    operationSymbol: operations.map((_, id) => functions.length + id),
    shownIn,
    launchers: launchersOf(profile, functions, shownIn),
    whyEmpty: whyEmpty(profile),
  };
}
