// Collects the events of all chunks, with joined ids and whole times.
import type { Column } from "./message";
import type { EventLists, Events } from "./profile";
import type { Chunk } from "./schema";
import type { IdMaps } from "./tables";

type Values = Float64Array | Uint32Array | Uint8Array;

function times({ values, length }: Column, unitNs: number): Float64Array {
  const result = new Float64Array(length);
  let time = 0;
  for (let row = 0; row < length; row++) {
    time += values[row];
    result[row] = time * unitNs;
  }
  return result;
}

function scaled({ values, length }: Column, unit: number): Float64Array {
  const result = new Float64Array(length);
  for (let row = 0; row < length; row++) result[row] = values[row] * unit;
  return result;
}

function joined({ values, length }: Column, map: { values: Uint32Array }): Uint32Array {
  const ids = map.values;
  const result = new Uint32Array(length);
  for (let row = 0; row < length; row++) result[row] = ids[values[row]];
  return result;
}

function origins(
  rows: Record<"thread" | "stack" | "label", Column>,
  ids: IdMaps,
): Omit<Events, "time" | "weight"> {
  return {
    thread: joined(rows.thread, ids.threads),
    stack: joined(rows.stack, ids.stacks),
    label: joined(rows.label, ids.labels),
  };
}

export function eventsOf({ samples, allocations, gpuRecords }: Chunk, ids: IdMaps): EventLists {
  return {
    samples: {
      ...origins(samples, ids),
      time: times(samples.timeUsDelta, 1000),
      weight: scaled(samples.weight, samples.weightUnitNs),
      activity: new Uint8Array(samples.activity.view()),
      state: new Uint8Array(samples.state.view()),
    },
    allocations: {
      ...origins(allocations, ids),
      time: times(allocations.timeUsDelta, 1000),
      weight: scaled(allocations.bytes, 1),
      className: joined(allocations.className, ids.strings),
    },
    gpuRecords: {
      ...origins(gpuRecords, ids),
      time: times(gpuRecords.startNsDelta, 1),
      weight: scaled(gpuRecords.durationNs, 1),
      launch: times(gpuRecords.launchNsDelta, 1),
      operation: joined(gpuRecords.operation, ids.gpuOperations),
      stream: joined(gpuRecords.stream, ids.gpuStreams),
      graph: new Uint32Array(gpuRecords.graph.view()),
      captureStack: joined(gpuRecords.captureStack, ids.stacks),
    },
  };
}

/** Joins lists of the same columns end to end. There is at least one. */
function concatenate<List extends Events>(lists: List[]): List {
  const rows = lists.reduce((total, list) => total + list.time.length, 0);
  const result: Record<string, Values> = {};
  for (const [name, first] of Object.entries(lists[0]) as [keyof List & string, Values][]) {
    const whole = new (first.constructor as new (length: number) => Values)(rows);
    let filled = 0;
    for (const list of lists) {
      whole.set(list[name] as Values, filled);
      filled += list.time.length;
    }
    result[name] = whole;
  }
  return result as unknown as List;
}

export function joinEvents(parts: EventLists[]): EventLists {
  return {
    samples: concatenate(parts.map((part) => part.samples)),
    allocations: concatenate(parts.map((part) => part.allocations)),
    gpuRecords: concatenate(parts.map((part) => part.gpuRecords)),
  };
}
