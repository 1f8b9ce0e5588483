// Joins the tables of all chunks and generations into one set.
import { Growing } from "../util/growing";
import { Interner } from "../util/interner";
import { Damage } from "./message";
import {
  DAMAGED,
  type FunctionEntry,
  FunctionKind,
  type GpuOperation,
  type Source,
  type Tables,
} from "./profile";
import { type Chunk, chunkFields, type TableName } from "./schema";

/** How many entries of a table a damaged stretch of the file may be said to have held. */
const MAX_MISSING_ENTRIES = 1 << 22;

const TABLE_NAMES = Object.keys(chunkFields.base.empty()) as TableName[];

/** For each table, the joined id of each of the generation's ids. */
export type IdMaps = Record<TableName, Growing<Uint32Array>>;

function emptyMaps(): IdMaps {
  const maps = {} as IdMaps;
  for (const table of TABLE_NAMES) {
    maps[table] = new Growing<Uint32Array>(Uint32Array);
    maps[table].push(0);
  }
  return maps;
}

const BLANK_FUNCTION: FunctionEntry = {
  kind: FunctionKind.Marker,
  name: "",
  module: "",
  file: "",
  firstLine: 0,
  lastLine: 0,
};

const BLANK_OPERATION: GpuOperation = {
  kind: 0,
  name: "",
  gridX: 0,
  gridY: 0,
  gridZ: 0,
  blockX: 0,
  blockY: 0,
  blockZ: 0,
  registers: 0,
  sharedBytes: 0,
  bytes: 0,
  batch: 0,
};

export class TableJoiner {
  ids = emptyMaps();
  /** Ids given out so far, which is what the tables cost. */
  entries = 0;
  private generation = 0;
  private readonly strings = [""];
  private readonly functions = new Interner(BLANK_FUNCTION);
  private readonly frameFunction = new Growing<Uint32Array>(Uint32Array);
  private readonly frameLine = new Growing<Uint32Array>(Uint32Array);
  private readonly frameFlags = new Growing<Uint8Array>(Uint8Array);
  private readonly stackParent = new Growing<Uint32Array>(Uint32Array);
  private readonly stackFrame = new Growing<Uint32Array>(Uint32Array);
  private readonly processes = new Interner({ pid: 0, name: "", run: 0 });
  private readonly threads = new Interner({ kind: 0, process: 0, id: 0, name: "" });
  private readonly labels = new Interner({ parent: 0, text: "" });
  private readonly gpuDevices = new Interner({ index: 0, name: "", run: 0 });
  private readonly gpuStreams = new Interner({ device: 0, process: 0, id: 0 });
  private readonly gpuOperations = new Interner(BLANK_OPERATION);
  private readonly sources = new Interner<Source>({ file: "", firstLine: 0, text: "" });

  /** For each table, makes the entry that stands for those of a damaged chunk. */
  private readonly standIn: Record<TableName, () => number> = {
    strings: () => this.strings.push(DAMAGED) - 1,
    functions: () => this.functions.intern({ ...BLANK_FUNCTION, name: DAMAGED }),
    frames: () => this.addFrame(this.standIn.functions(), 0, 0),
    stacks: () => this.addStack(0, this.standIn.frames()),
    processes: () => this.processes.intern({ pid: 0, name: DAMAGED, run: 0 }),
    threads: () => this.threads.intern({ kind: 0, process: 0, id: 0, name: DAMAGED }),
    labels: () => this.labels.intern({ parent: 0, text: DAMAGED }),
    gpuDevices: () => this.gpuDevices.intern({ index: 0, name: DAMAGED, run: 0 }),
    gpuStreams: () =>
      this.gpuStreams.intern({ device: this.standIn.gpuDevices(), process: 0, id: 0 }),
    gpuOperations: () => this.gpuOperations.intern({ ...BLANK_OPERATION, name: DAMAGED }),
  };

  constructor() {
    this.addFrame(0, 0, 0);
    this.addStack(0, 0);
  }

  /** Adds a validated chunk's entries. Returns whether entries before them were missing. */
  add(chunk: Chunk): boolean {
    const missing = this.catchUp(chunk);
    const { ids } = this;
    const string = (id: number): string => this.strings[ids.strings.values[id]];
    const append = <Row>(table: TableName, rows: Row[], add: (row: Row) => number): void => {
      for (const row of rows) ids[table].push(add(row));
      this.entries += rows.length;
    };

    append("strings", chunk.strings, (text) => this.strings.push(text) - 1);
    append("functions", chunk.functions, ({ kind, name, module, file, firstLine, lastLine }) =>
      this.functions.intern({
        kind,
        name: string(name),
        module: string(module),
        file: string(file),
        firstLine,
        lastLine,
      }),
    );
    this.addFramesAndStacks(chunk);
    append("processes", chunk.processes, (row) =>
      this.processes.intern({ ...row, name: string(row.name) }),
    );
    append("threads", chunk.threads, (row) =>
      this.threads.intern({
        ...row,
        process: ids.processes.values[row.process],
        name: string(row.name),
      }),
    );
    append("labels", chunk.labels, (row) =>
      this.labels.intern({ parent: ids.labels.values[row.parent], text: string(row.text) }),
    );
    append("gpuDevices", chunk.gpuDevices, (row) =>
      this.gpuDevices.intern({ ...row, name: string(row.name) }),
    );
    append("gpuStreams", chunk.gpuStreams, (row) =>
      this.gpuStreams.intern({
        device: ids.gpuDevices.values[row.device],
        process: ids.processes.values[row.process],
        id: row.id,
      }),
    );
    append("gpuOperations", chunk.gpuOperations, (row) =>
      this.gpuOperations.intern({ ...row, name: string(row.name) }),
    );
    for (const { file, firstLine, text } of chunk.sources) {
      this.sources.intern({ file: string(file), firstLine, text });
    }
    return missing;
  }

  finish(): Tables {
    return {
      strings: this.strings,
      functions: this.functions.entries,
      frames: {
        function: this.frameFunction.view(),
        line: this.frameLine.view(),
        flags: this.frameFlags.view(),
      },
      stacks: { parent: this.stackParent.view(), frame: this.stackFrame.view() },
      processes: this.processes.entries,
      threads: this.threads.entries,
      labels: this.labels.entries,
      gpuDevices: this.gpuDevices.entries,
      gpuStreams: this.gpuStreams.entries,
      gpuOperations: this.gpuOperations.entries,
      sources: this.sources.entries,
    };
  }

  /** Brings the maps to the sizes that the chunk builds on. */
  private catchUp({ generation, base }: Chunk): boolean {
    const ids = generation === this.generation ? this.ids : emptyMaps();
    const gaps = TABLE_NAMES.map((table) => base[table] + 1 - ids[table].length);
    if (gaps.some((gap) => gap < 0)) throw new Damage("it repeats an earlier chunk");
    if (gaps.some((gap) => gap > MAX_MISSING_ENTRIES)) {
      throw new Damage("it claims tables of a huge size");
    }
    this.generation = generation;
    this.ids = ids;
    TABLE_NAMES.forEach((table, index) => {
      if (gaps[index] === 0) return;
      const first = ids[table].extend(gaps[index]);
      ids[table].view().fill(this.standIn[table](), first);
      this.entries += gaps[index];
    });
    return gaps.some((gap) => gap > 0);
  }

  private addFramesAndStacks({ frames, stacks }: Chunk): void {
    const { ids } = this;
    for (let row = 0; row < frames.count; row++) {
      const owner = ids.functions.values[frames.function.values[row]];
      ids.frames.push(this.addFrame(owner, frames.line.values[row], frames.flags.values[row]));
    }
    for (let row = 0; row < stacks.count; row++) {
      const parent = ids.stacks.values[ids.stacks.length - stacks.parentDistance.values[row]];
      ids.stacks.push(this.addStack(parent, ids.frames.values[stacks.frame.values[row]]));
    }
    this.entries += frames.count + stacks.count;
  }

  private addFrame(owner: number, line: number, flags: number): number {
    this.frameLine.push(line);
    this.frameFlags.push(flags);
    return this.frameFunction.push(owner);
  }

  private addStack(parent: number, frame: number): number {
    this.stackFrame.push(frame);
    return this.stackParent.push(parent);
  }
}
