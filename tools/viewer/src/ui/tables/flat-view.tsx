import type { JSX } from "preact";
import { KIND_COUNT } from "../../model/kinds";
import type { Session } from "../session";
import { barColumn, countColumn, nameColumn, sharesOf, weightColumn } from "./columns";
import { SymbolTable } from "./symbol-table";
import { WordPanel } from "./word-panel";

export function FlatView({ session }: { session: Session }): JSX.Element {
  const weights = session.weights(session.metric);
  const { self, total, selfKinds } = weights.symbols();
  const heaviest = self.weight.reduce((most, value) => Math.max(most, value), 0);
  const columns = [
    weightColumn(session, "Self", (symbol: number) => self.weight[symbol]),
    barColumn(
      (symbol: number) => sharesOf(session, symbol, selfKinds, symbol * KIND_COUNT),
      heaviest,
    ),
    weightColumn(session, "Total", (symbol: number) => total.weight[symbol]),
    countColumn(session, (symbol: number) => total.count[symbol]),
    nameColumn(session, (symbol: number) => symbol),
  ];
  return (
    <>
      <section class="card table">
        <SymbolTable
          session={session}
          label="Flat"
          sides={[weights]}
          columns={columns}
          usualSort="self"
        />
      </section>
      <WordPanel session={session} />
    </>
  );
}
