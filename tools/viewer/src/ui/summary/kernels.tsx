// The heaviest kernels by line and by stall, as the command found them.
import type { JSX } from "preact";
import type { KernelRow } from "../../format/analysis";
import { Kind } from "../../model/kinds";
import { KIND_COLOURS } from "../palette";
import { isFiltered } from "../parts/nothing";
import { type Share, Swatch, SymbolName } from "../parts/small";
import { chooseWord, type Session } from "../session";
import { goTo, UNFILTERED } from "../state";
import { baseName, duration, percent, printable } from "../text";
import { type Rank, Ranking, Topic } from "./topics";

const STATES = [
  ["running_percent", "Running", Kind.Vm],
  ["memory_percent", "Waiting for memory", Kind.Foreign],
  ["barrier_percent", "for a barrier", Kind.Gc],
  ["arithmetic_percent", "for arithmetic", Kind.Kernel],
  ["other_percent", "for anything else", Kind.Waiting],
] as const;

function rankOf(session: Session, row: KernelRow): Rank {
  const { kernel, name, module, line, time_ns: time, uncertainty_points: uncertainty } = row;
  const symbol = session.graph.symbols.find(module ? `${module}:${name}` : (name ?? kernel));
  const place = row.file ? `${printable(baseName(row.file))}:${line}` : `line ${line}`;
  return {
    name: (
      <>
        {line !== null && <span class="faint kernel-line">{place}</span>}
        <SymbolName session={session} symbol={symbol} />
      </>
    ),
    change: {
      ...UNFILTERED,
      ...goTo("flat"),
      ...chooseWord(session, symbol),
      metric: "gpu",
      line: line === null ? undefined : String(line),
    },
    shares: STATES.map(
      ([key, state, kind]): Share => ({
        name: state,
        colour: KIND_COLOURS[kind],
        value: (time * row[key]) / 100,
      }),
    ),
    figures: [
      duration(time),
      uncertainty === null ? "" : `${percent(row.percent, 100)} ± ${uncertainty.toFixed(1)}`,
    ],
  };
}

export function InsideKernels({ session }: { session: Session }): JSX.Element | null {
  const rows = session.profile.analysis?.kernels?.inside_kernels;
  if (!rows) return null;
  return (
    <Topic title="Inside kernels" note={isFiltered(session) ? "of the whole profile" : undefined}>
      <Ranking
        session={session}
        metric="gpu"
        headings={["Kernel, and its lines", "Time", "Of the kernel"]}
        ranks={rows.map((row) => rankOf(session, row))}
      />
      <p class="faint kernel-states">
        {STATES.map(([key, state, kind]) => (
          <span key={key}>
            <Swatch colour={KIND_COLOURS[kind]} />
            {state}
          </span>
        ))}
      </p>
    </Topic>
  );
}
