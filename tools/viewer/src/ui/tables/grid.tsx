// A sortable table that makes elements only for the rows in sight.
import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { clamp } from "../../util/numbers";
import { useSize } from "../parts/canvas";
import { handleKey, type Keys } from "../parts/keys";
import type { Session } from "../session";

const ROW_HEIGHT = 26;
const SPARE_ROWS = 8;

export interface Column<Row> {
  id: string;
  title: string;
  /** A CSS grid track. */
  width: string;
  numeric?: boolean;
  /** Numbers sort from the largest, and text from A. */
  sortKey?(row: Row): number | string;
  /** `inSight` are the rows that are shown along with this one. */
  cell(row: Row, inSight: Row[]): ComponentChildren;
}

export interface Order<Row> {
  column: Column<Row>;
  reversed: boolean;
}

/** Reads the state's `sort`: a column's id, after a minus sign if it is reversed. */
export function orderOf<Row>(
  columns: Column<Row>[],
  sort: string | undefined,
  usual: string,
): Order<Row> {
  const named = (id?: string): Column<Row> | undefined =>
    columns.find((column) => column.id === id && column.sortKey);
  const column = named(sort?.replace(/^-/, "")) ?? named(usual) ?? columns[0];
  return { column, reversed: sort === `-${column.id}` };
}

export function sorted<Row>(rows: Row[], { column, reversed }: Order<Row>): Row[] {
  const direction = reversed ? -1 : 1;
  return rows
    .map((row) => ({ row, key: column.sortKey?.(row) ?? 0 }))
    .sort(({ key: a }, { key: b }) => {
      const ascending = a < b ? -1 : a > b ? 1 : 0;
      return direction * (typeof a === "string" ? ascending : -ascending);
    })
    .map(({ row }) => row);
}

interface Props<Row> {
  session: Session;
  label: string;
  columns: Column<Row>[];
  order: Order<Row>;
  rows: Row[];
  /** An index, or -1. */
  selected: number;
  select(row: Row): void;
  /** Given for a tree. `expanded` is undefined for a leaf. */
  nesting?(row: Row): { level: number; expanded?: boolean };
  keys?: Keys;
}

function Heading<Row>(props: Props<Row> & { column: Column<Row> }): JSX.Element {
  const { column, order, session } = props;
  const current = column.id === order.column.id;
  const descending = order.reversed !== (column.numeric ?? false);
  const sort = current && !order.reversed ? `-${column.id}` : column.id;
  return (
    <th
      class={column.numeric ? "number" : undefined}
      aria-sort={current ? (descending ? "descending" : "ascending") : undefined}
    >
      {column.sortKey ? (
        <button type="button" onClick={() => session.update({ sort })}>
          {column.title}
        </button>
      ) : (
        column.title
      )}
    </th>
  );
}

export function Grid<Row>(props: Props<Row>): JSX.Element {
  const { columns, rows, selected, select, nesting } = props;
  const id = useId();
  const scroller = useRef<HTMLTableElement>(null);
  const { height } = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  // The heading covers one row.
  const pageRows = Math.max(1, Math.floor(height / ROW_HEIGHT) - 1);
  const first = clamp(Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0, rows.length - 1);
  const inSight = rows.slice(first, first + pageRows + 2 * SPARE_ROWS);

  useLayoutEffect(() => {
    const table = scroller.current;
    if (!table || selected < 0) return;
    const top = selected * ROW_HEIGHT;
    table.scrollTop = clamp(table.scrollTop, top - (pageRows - 1) * ROW_HEIGHT, top);
    setScrollTop(table.scrollTop);
  }, [selected, pageRows]);

  const move = (step: number) => (): void => {
    if (rows.length > 0) select(rows[clamp(selected + step, 0, rows.length - 1)]);
  };
  const keys: Keys = {
    ArrowDown: move(1),
    ArrowUp: move(-1),
    PageDown: move(pageRows),
    PageUp: move(-pageRows),
    Home: move(-Infinity),
    End: move(Infinity),
    ...props.keys,
  };
  return (
    // biome-ignore lint/a11y/useAriaPropsSupportedByRole: both of its roles support them
    <table
      class="grid"
      ref={scroller}
      role={nesting ? "treegrid" : "grid"}
      aria-label={props.label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={selected < 0 ? undefined : `${id}-${selected}`}
      tabIndex={0}
      data-keys
      style={{ "--columns": columns.map(({ width }) => width).join(" ") }}
      onKeyDown={(event) => handleKey(event, keys)}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
    >
      {/* Enter belongs to a heading's button while it has the focus. */}
      <thead onKeyDown={(event) => event.key === "Enter" && event.stopPropagation()}>
        <tr>
          {columns.map((column) => (
            <Heading key={column.id} {...props} column={column} />
          ))}
        </tr>
      </thead>
      <tbody style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
        {inSight.map((row, index) => (
          <tr
            key={first + index}
            id={`${id}-${first + index}`}
            aria-rowindex={first + index + 2}
            aria-selected={first + index === selected}
            aria-level={nesting?.(row).level}
            aria-expanded={nesting?.(row).expanded}
            onClick={() => select(row)}
          >
            {columns.map((column) => (
              <td key={column.id} class={column.numeric ? "number" : undefined}>
                {column.cell(row, inSight)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
