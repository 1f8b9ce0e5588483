// The whole recording in one strip, above every view. Dragging over it chooses a range.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { KIND_COUNT, Kind } from "../../model/kinds";
import { activityOverTime } from "../../model/tracks";
import { freshPen, pointIn, useSize } from "../parts/canvas";
import { chooseRange, type Session } from "../session";
import { AXIS_HEIGHT, columnTotal, drawAxis, drawColumns, Scale, useRangeDrag } from "./axis";

const COLUMN_WIDTH = 3;
const GPU_BAND = 11;

/**
 * All but the busiest twentieth of the columns fit the band, so that one burst does not flatten the
 * rest. Waiting takes what is left, however many threads sleep.
 */
function scaledToWork(threads: Float32Array): { shares: Float32Array; full: number } {
  const waiting = (column: number): number => column * KIND_COUNT + Kind.Waiting;
  const work = Array.from(
    { length: threads.length / KIND_COUNT },
    (_, column) => columnTotal(threads, column) - threads[waiting(column)],
  );
  const full = Math.max(1, Float32Array.from(work).sort()[Math.floor(0.95 * work.length)] ?? 1);
  const shares = threads.slice();
  work.forEach((amount, column) => {
    shares[waiting(column)] = Math.min(shares[waiting(column)], Math.max(0, full - amount));
  });
  return { shares, full };
}

export function Overview({ session }: { session: Session }): JSX.Element {
  const { recording, profile, surface, selection } = session;
  const { thread, label, range } = selection;
  const box = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(box);
  const columns = Math.ceil(size.width / COLUMN_WIDTH);
  const scale = useMemo(
    () => new Scale({ from: 0, to: recording.endNs }, columns * COLUMN_WIDTH),
    [recording, columns],
  );
  const [threads, gpu] = useMemo(
    () =>
      (["samples", "gpuRecords"] as const).map((source) =>
        columns === 0
          ? new Float32Array()
          : activityOverTime(recording, { thread, label }, source, columns),
      ),
    [recording, thread, label, columns],
  );

  useLayoutEffect(() => {
    const pen = freshPen(canvas.current, size);
    if (!pen) return;
    drawAxis(pen, scale, size, surface);
    const gpuBand = profile.gpuRecords.time.length > 0 ? GPU_BAND : 0;
    const { shares, full } = scaledToWork(threads);
    const height = size.height - AXIS_HEIGHT - gpuBand;
    drawColumns(pen, shares, { top: AXIS_HEIGHT, height, columnWidth: COLUMN_WIDTH, full });
    drawColumns(pen, gpu, {
      top: size.height - gpuBand + 2,
      height: gpuBand - 2,
      columnWidth: COLUMN_WIDTH,
      full: 1,
    });
  }, [size, scale, surface, profile, threads, gpu]);

  // A click slides the chosen range to that time.
  const drag = useRangeDrag(session, scale, (event) => {
    if (!range || !box.current) return;
    const from = scale.time(pointIn(box.current, event).x) - (range.to - range.from) / 2;
    session.update(chooseRange(session, { from, to: from + range.to - range.from }));
  });
  const chosen = range && {
    left: scale.x(range.from),
    width: scale.x(range.to) - scale.x(range.from),
  };
  const lit = drag.span ?? chosen;
  return (
    <div class="overview" ref={box} title="Drag to choose a time range" {...drag.handlers}>
      <canvas ref={canvas} role="img" aria-label="Kinds of time over the whole recording" />
      {lit && size.width > 0 && <div class="brush" style={lit} />}
    </div>
  );
}
