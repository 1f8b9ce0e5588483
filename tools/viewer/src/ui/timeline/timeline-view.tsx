// The timeline shows the chosen range, so zooming it filters every other view.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { spanAt, spansWithin, tracksOf } from "../../model/tracks";
import { clamp } from "../../util/numbers";
import { freshPen, type Point, pointIn, useSize } from "../parts/canvas";
import { handleKey } from "../parts/keys";
import { Empty, Facts, kindShares, Legend, SymbolName, Tooltip } from "../parts/small";
import { chooseRange, type Session } from "../session";
import { duration, instant } from "../text";
import { AXIS_HEIGHT, panRange, Scale, useRangeDrag, zoomRange } from "./axis";
import { clipPaths, drawTimeline, type Spot } from "./draw";
import { type ChosenEvent, EventPanel, zoomToEvent } from "./event-panel";
import {
  describeTrack,
  LANE_MARGIN,
  type Lane,
  lanesOf,
  openThreads,
  STACK_ROW_HEIGHT,
} from "./lanes";

const LABEL_WIDTH = 190;
/** How near the pointer must come to a span, in pixels. */
const REACH = 3;

/** The state's `event`: g for a GPU record or s for a sample, and its row. */
function eventOf({ state, profile }: Session): ChosenEvent | undefined {
  const [, list, digits] = /^([gs])(\d+)$/.exec(state.event ?? "") ?? [];
  const onGpu = list === "g";
  const row = Number(digits);
  return row < (onGpu ? profile.gpuRecords : profile.samples).time.length
    ? { onGpu, row }
    : undefined;
}

function eventName({ lane, index }: Spot): string {
  return (lane.track.type === "stream" ? "g" : "s") + lane.track.spans().row[index];
}

function threadLane(lanes: Lane[], thread: number): Lane | undefined {
  return lanes.find(({ track }) => track.type === "thread" && track.id === thread);
}

function spotOf(
  { profile }: Session,
  lanes: Lane[],
  { onGpu, row }: ChosenEvent,
): Spot | undefined {
  const lane = onGpu
    ? lanes.find(
        ({ track }) => track.type === "stream" && track.id === profile.gpuRecords.stream[row],
      )
    : threadLane(lanes, profile.samples.thread[row]);
  const index = lane ? lane.track.spans().row.indexOf(row) : -1;
  return lane && index >= 0 ? { lane, index } : undefined;
}

/** What lies `y` pixels into a spot's lane: a GPU operation, a frame, or the sample's innermost. */
function describeSpot(session: Session, { lane, index }: Spot, y: number): ComponentChildren {
  const { recording, graph } = session;
  const { row, start, end, kind } = lane.track.spans();
  const onGpu = lane.track.type === "stream";
  let path = recording.sites.path[(onGpu ? recording.gpuSite : recording.sampleSite)[row[index]]];
  const depth = Math.ceil((y - LANE_MARGIN - lane.bandHeight - 2) / STACK_ROW_HEIGHT);
  while (depth > 0 && lane.stackRows > 0 && graph.pathDepth[path] > depth)
    path = graph.paths.parent[path];
  return (
    <>
      <SymbolName session={session} symbol={graph.pathSymbol[path]} />
      <Facts
        facts={[
          !onGpu && ["Kind", session.terms.kinds[kind[index]]],
          [onGpu ? "Duration" : "Sample of", duration(end[index] - start[index])],
          ["Start", instant(start[index], 1000)],
        ]}
      />
    </>
  );
}

function LaneLabel(props: { session: Session; lane: Lane; open: Set<number> }): JSX.Element {
  const { session, lane, open } = props;
  const { track } = lane;
  const [name, about] = describeTrack(session.profile, track);
  const text = (
    <>
      <bdi class="name">{name}</bdi>
      <bdi class="faint">{about}</bdi>
    </>
  );
  const toggle = (): void => {
    const ids = open.has(track.id)
      ? [...open].filter((id) => id !== track.id)
      : [...open, track.id];
    session.update({ stacks: ids.join(".") });
  };
  const only = session.selection.thread === undefined ? String(track.id) : undefined;
  return (
    <li class={`lane ${track.type}`} style={{ top: lane.top, height: lane.height }}>
      {track.type === "thread" ? (
        <>
          <button
            type="button"
            class="twisty"
            aria-label={`Stacks of ${name}`}
            aria-expanded={open.has(track.id)}
            onClick={toggle}
          />
          <button
            type="button"
            class="title"
            title={only ? "Show only this thread" : "Show all threads"}
            onClick={() => session.update({ thread: only })}
          >
            {text}
          </button>
        </>
      ) : (
        <span class="title">{text}</span>
      )}
    </li>
  );
}

interface TracksProps {
  session: Session;
  lanes: Lane[];
  open: Set<number>;
  event?: ChosenEvent;
}

function Tracks({ session, lanes, open, event }: TracksProps): JSX.Element {
  const { graph, profile, range, update, matches, surface } = session;
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const outer = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const [hover, setHover] = useState<{ content: ComponentChildren; at: Point }>();
  const size = useMemo(() => ({ ...outer, width: outer.width - LABEL_WIDTH }), [outer]);
  const { from, to } = range;
  const scale = useMemo(() => new Scale({ from, to }, size.width), [from, to, size]);
  const clipped = useMemo(() => clipPaths(graph, lanes), [graph, lanes]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the event follows from the state
  const chosen = useMemo(
    () => event && spotOf(session, lanes, event),
    [lanes, session.state.event],
  );
  const inSight = lanes.filter(
    ({ top, height }) => top + height > scrollTop && top < scrollTop + size.height,
  );

  // biome-ignore lint/correctness/useExhaustiveDependencies: these are the parts of the session that it draws
  useLayoutEffect(() => {
    const pen = freshPen(canvas.current, size);
    const launcher = event?.onGpu
      ? threadLane(lanes, profile.gpuRecords.thread[event.row])
      : undefined;
    if (pen)
      drawTimeline(pen, {
        session,
        scale,
        size,
        scrollTop,
        lanes: inSight,
        clipped,
        chosen,
        launcher,
      });
  }, [scale, size, scrollTop, lanes, chosen, matches, surface]);

  const spotUnder = (pointer: MouseEvent): (Spot & { y: number }) | undefined => {
    const { x, y } = pointIn(pointer.currentTarget as Element, pointer);
    const lane = inSight.find(({ top, height }) => y + scrollTop < top + height);
    if (!lane || y < AXIS_HEIGHT) return undefined;
    const index = spanAt(lane.track.spans(), scale.time(x), REACH * scale.nsPerPixel);
    return index < 0 ? undefined : { lane, index, y: y + scrollTop - lane.top };
  };
  const drag = useRangeDrag(session, scale, (pointer) => {
    const spot = spotUnder(pointer);
    update({ event: spot && eventName(spot) });
  });

  const moveTo = (lane: Lane | undefined, index: (lane: Lane) => number): void => {
    if (!lane || !scroller.current) return;
    const { start, end } = lane.track.spans();
    const spot = { lane, index: clamp(index(lane), 0, start.length - 1) };
    const outside = end[spot.index] < from || start[spot.index] > to;
    const left = start[spot.index] - (to - from) / 2;
    const slide = outside ? chooseRange(session, { from: left, to: left + to - from }) : {};
    const bandEnd = lane.top + lane.bandHeight + 2 * LANE_MARGIN;
    scroller.current.scrollTop = clamp(scrollTop, bandEnd - size.height, lane.top - AXIS_HEIGHT);
    update({ event: eventName(spot), ...slide }, "passing");
  };
  const move = (across: number, along: number) => (): void => {
    // A marked sample is chosen in its thread's lane, so the marks' own lanes are passed over.
    const choosable = lanes.filter(({ track }) => track.type !== "mark");
    if (!chosen) {
      moveTo(choosable[0], ({ track }) => spansWithin(track.spans(), range)[0]);
      return;
    }
    const time = chosen.lane.track.spans().start[chosen.index];
    moveTo(choosable[choosable.indexOf(chosen.lane) + across], ({ track }) =>
      across === 0 ? chosen.index + along : spanAt(track.spans(), time, Infinity),
    );
  };
  const keys = {
    ArrowLeft: move(0, -1),
    ArrowRight: move(0, 1),
    ArrowUp: move(-1, 0),
    ArrowDown: move(1, 0),
    Enter: event && (() => zoomToEvent(session, event)),
    Escape: event && (() => update({ event: undefined })),
  };
  const onWheel = (wheel: WheelEvent): void => {
    const sideways = wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY);
    if (wheel.ctrlKey || wheel.metaKey) {
      const anchor = pointIn(wheel.currentTarget as Element, wheel).x / size.width;
      zoomRange(session, 2 ** clamp(wheel.deltaY / 100, -1, 1), anchor);
    } else if (sideways) {
      panRange(session, (wheel.deltaX || wheel.deltaY) / size.width);
    } else {
      return;
    }
    wheel.preventDefault();
  };

  const last = lanes[lanes.length - 1];
  return (
    <div
      class="tracks"
      ref={scroller}
      role="application"
      aria-label="Timeline. Arrows choose an event, W and S zoom, A and D pan."
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys
      tabIndex={0}
      data-keys
      style={{ "--labels": `${LABEL_WIDTH}px` }}
      onKeyDown={(key) => key.target === key.currentTarget && handleKey(key, keys)}
      onScroll={(scroll) => setScrollTop(scroll.currentTarget.scrollTop)}
    >
      <div class="scrolled" style={{ height: last.top + last.height }}>
        <canvas
          ref={canvas}
          {...drag.handlers}
          onWheel={onWheel}
          onMouseLeave={() => setHover(undefined)}
          onMouseMove={(pointer) => {
            const spot = spotUnder(pointer);
            const at = { x: pointer.clientX, y: pointer.clientY };
            setHover(spot && { content: describeSpot(session, spot, spot.y), at });
          }}
        />
        <ul aria-label="Tracks">
          {inSight.map((lane) => (
            <LaneLabel
              key={`${lane.track.type}${lane.track.id}`}
              session={session}
              lane={lane}
              open={open}
            />
          ))}
        </ul>
        {drag.span && <div class="brush" style={{ ...drag.span, marginLeft: LABEL_WIDTH }} />}
      </div>
      {hover && !drag.span && <Tooltip at={hover.at}>{hover.content}</Tooltip>}
    </div>
  );
}

export function TimelineView({ session }: { session: Session }): JSX.Element {
  const { graph, recording, state } = session;
  const { thread, label } = session.selection;
  const tracks = useMemo(() => tracksOf(recording, { thread, label }), [recording, thread, label]);
  const open = useMemo(
    () => openThreads(graph, tracks, state.stacks),
    [graph, tracks, state.stacks],
  );
  const lanes = useMemo(() => lanesOf(graph, tracks, open), [graph, tracks, open]);
  const kinds = useMemo(() => {
    const present: number[] = [];
    for (const kind of recording.sites.kind.subarray(1)) present[kind] = 1;
    return present;
  }, [recording]);
  const event = eventOf(session);
  if (lanes.length === 0) return <Empty>Nothing was recorded in this selection.</Empty>;
  return (
    <>
      <section class="card table">
        <div class="controls">
          <span class="faint">Drag to zoom · click a kernel or a sample · W S zoom · A D pan</span>
          <Legend items={kindShares(session, kinds)} />
        </div>
        <Tracks session={session} lanes={lanes} open={open} event={event} />
      </section>
      {event && <EventPanel session={session} event={event} />}
    </>
  );
}
