import { FunctionKind, GpuKind, type GpuOperation } from "../format/profile";
import { Interner } from "../util/interner";
import { lazyByKey } from "../util/lazy";
import { briefName } from "./brief-name";

/** The file's kinds of function, and the leaves that the page puts on top of stacks. */
export const SymbolKind = { ...FunctionKind, Kernel: 100, Copy: 101, Class: 102 } as const;

/** What a row or a box stands for. Profiles that are compared share their symbols. */
export interface Sym {
  kind: number;
  name: string;
  module: string;
}

export const CUDA_LIBRARY = /^lib(cuda|cupti|cublas|cudnn|cufft|curand|cusolver|cusparse|nccl)/;

/** NVIDIA strips its libraries, and their addresses tell nobody anything. The call into them does. */
export function isCudaInternal({ kind, name, module }: Sym): boolean {
  return kind === SymbolKind.Native && CUDA_LIBRARY.test(module) && name.includes("+0x");
}

export class Symbols {
  private readonly table = new Interner<Sym>({ kind: SymbolKind.Marker, name: "all", module: "" });
  /** By id. Entry 0 is the root of every tree. */
  readonly all = this.table.entries;

  intern(kind: number, name: string, module = ""): number {
    // The same library lies in different folders on different machines.
    const home = kind === SymbolKind.Native ? module.slice(module.lastIndexOf("/") + 1) : module;
    return this.table.intern({ kind, name: name || "[unknown]", module: home });
  }

  /** The name for people: a C++ one loses its signature. */
  readonly brief = lazyByKey((id: number): string => {
    const { kind, name } = this.all[id];
    const onGpu = kind === SymbolKind.Kernel;
    return onGpu || kind === SymbolKind.Native ? briefName(name, onGpu) : name;
  });

  /** How the URL names a symbol. */
  key(id: number): string {
    const { name, module } = this.all[id];
    return module === "" ? name : `${module}:${name}`;
  }

  /** The symbol with this key or, failing that, this name; 0 if there is none. */
  find(key: string): number {
    const exact = this.all.findIndex(
      ({ name }, id) => id > 0 && key.endsWith(name) && this.key(id) === key,
    );
    if (exact > 0) return exact;
    return Math.max(
      0,
      this.all.findIndex(({ name }, id) => id > 0 && name === key),
    );
  }

  /** A flag for each symbol whose name holds the text, or matches the `/pattern/`. */
  search(query: string): Uint8Array {
    const matches = matcher(query);
    return Uint8Array.from(this.all, ({ name }, id) => Number(id > 0 && matches(name)));
  }
}

function matcher(query: string): (name: string) => boolean {
  if (query.length > 2 && query.startsWith("/") && query.endsWith("/")) {
    try {
      const pattern = new RegExp(query.slice(1, -1), "i");
      return (name) => pattern.test(name);
    } catch {
      // Half typed, or a word that has slashes in its name: look for it as text.
    }
  }
  const wanted = query.toLowerCase();
  return (name) => name.toLowerCase().includes(wanted);
}

const UNNAMED_OPERATIONS: Record<number, string> = {
  [GpuKind.Kernel]: "[kernel]",
  [GpuKind.CopyToDevice]: "[copy to device]",
  [GpuKind.CopyToHost]: "[copy to host]",
  [GpuKind.CopyOnDevice]: "[copy on device]",
  [GpuKind.CopyPeer]: "[copy between devices]",
  [GpuKind.CopyOther]: "[copy]",
  [GpuKind.Memset]: "[memset]",
};

export function operationName({ kind, name }: GpuOperation): string {
  return name || (UNNAMED_OPERATIONS[kind] ?? UNNAMED_OPERATIONS[GpuKind.CopyOther]);
}
