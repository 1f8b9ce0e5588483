import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Clock, type Profile } from "../../format/profile";
import { KIND_COUNT, Kind } from "../../model/kinds";
import { defaultMetric, threadName, whyAbsent } from "../../model/selection";
import { kindsByThread } from "../../model/threads";
import { heaviestOf, sum } from "../../util/numbers";
import { KIND_COLOURS } from "../palette";
import { Facts, kindShares } from "../parts/small";
import type { Session } from "../session";
import { bytes, duration, integer, percent, plural, printable } from "../text";
import { describeThread } from "../timeline/lanes";
import { Rankings } from "./rankings";
import { type Rank, Ranking, Split, Topic, weightFigure } from "./topics";
import { losses, Warnings } from "./warnings";

const THREADS_LISTED = 6;

function gpuUse({ recording, selection }: Session): { busy: number; idle: number } {
  const devices = recording.deviceUse(selection);
  return { busy: sum(devices.map(({ busy }) => busy)), idle: sum(devices.map(({ idle }) => idle)) };
}

function Headline({ session }: { session: Session }): JSX.Element {
  const { profile, range, weights } = session;
  const all = weights(defaultMetric(profile));
  const command = printable(profile.info.command || profile.name);
  const gpu = !whyAbsent(profile, "gpu") && gpuUse(session);
  const figures: [string, string | false][] = [
    [session.selection.range ? "Range" : "Duration", duration(range.to - range.from)],
    ["CPU time", duration(weights("cpu").total)],
    ["GPU busy", gpu && percent(gpu.busy, gpu.busy + gpu.idle)],
    ["Allocated", !whyAbsent(profile, "alloc") && bytes(weights("alloc").total)],
    ["Samples", integer(all.count)],
    ["Lost samples", integer(profile.counters.lostSamples)],
  ];
  return (
    <dl class="card headline">
      <div class="command">
        <dt>Program</dt>
        <dd title={command}>
          <bdi>{command}</bdi>
        </dd>
      </div>
      {figures.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function WhereTimeWent({ session }: { session: Session }): JSX.Element {
  const metric = defaultMetric(session.profile);
  const { kinds, total } = session.weights(metric);
  const lastOfFactor = metric === "wall" ? Kind.Waiting : Kind.ForeignThread;
  const always = session.terms.isFactor ? lastOfFactor : Kind.Vm;
  const shares = session.terms.kinds
    .map((name, kind) => ({
      name,
      colour: KIND_COLOURS[kind],
      value: kinds[kind],
    }))
    .filter(({ value }, kind) => kind <= always || value > 0);
  return (
    <Topic title="Where the time went" note={`${duration(total)} over all threads`}>
      <Split shares={shares} />
    </Topic>
  );
}

function Gpu({ session }: { session: Session }): JSX.Element {
  const { busy, idle } = gpuUse(session);
  const devices = new Set(session.profile.gpuDevices.slice(1).map(({ name }) => printable(name)));
  return (
    <Topic title="GPU" note={[...devices].slice(0, 4).join(", ")}>
      <Split
        shares={[
          { name: "Busy", colour: KIND_COLOURS[Kind.Kernel], value: busy },
          { name: "Idle", colour: KIND_COLOURS[Kind.Waiting], value: idle },
        ]}
      />
    </Topic>
  );
}

function Threads({ session }: { session: Session }): JSX.Element | null {
  const { profile, recording, selection } = session;
  const weights = session.weights(defaultMetric(profile));
  const kinds = useMemo(() => kindsByThread(recording, selection), [recording, selection]);
  const totals = profile.threads.map((_, id) =>
    sum(kinds.subarray(id * KIND_COUNT, (id + 1) * KIND_COUNT)),
  );
  const active = totals.filter((total) => total > 0).length;
  if (active < 2) return null;
  const ranks = heaviestOf(totals, THREADS_LISTED).map(
    (id): Rank => ({
      name: (
        <span class="symbol">
          <bdi class="name">{printable(threadName(profile.threads[id]))}</bdi>
          <span class="module">{describeThread(profile, id)}</span>
        </span>
      ),
      change: { thread: String(id) },
      shares: kindShares(session, kinds, id * KIND_COUNT),
      figures: [weightFigure(weights, totals[id])],
    }),
  );
  return (
    <Topic title="Threads" note={active > ranks.length ? `of ${integer(active)}` : undefined}>
      <Ranking session={session} headings={["Thread", "Time"]} ranks={ranks} />
    </Topic>
  );
}

function Recorded({ profile }: { profile: Profile }): JSX.Element {
  const { info, pauses } = profile;
  const clock = `${info.clock === Clock.Cpu ? "CPU" : "wall"}, ${integer(info.rateHz)} Hz`;
  return (
    <Topic title="Recording">
      <Facts
        facts={[
          info.startUnixNs > 0 && ["Started", new Date(info.startUnixNs / 1e6).toLocaleString()],
          info.host !== "" && ["Host", printable(info.host)],
          ["Clock", info.clockSource ? `${clock} (${printable(info.clockSource)})` : clock],
          info.allocationInterval > 0 && [
            "Allocation",
            `sampled every ${bytes(info.allocationInterval)}`,
          ],
          pauses.length > 0 && [
            "Paused",
            duration(sum(pauses.map(({ startNs, endNs }) => endNs - startNs))),
          ],
          info.mergedRuns > 0 && ["Merged from", plural(info.mergedRuns, "run")],
          info.producer !== "" && ["Written by", printable(info.producer)],
        ]}
      />
    </Topic>
  );
}

export function SummaryView({ session }: { session: Session }): JSX.Element {
  const { profile } = session;
  return (
    <>
      <Warnings texts={[...losses(profile), ...profile.notes]} />
      <Headline session={session} />
      <div class="columns">
        <div>
          <WhereTimeWent session={session} />
          {!whyAbsent(profile, "gpu") && <Gpu session={session} />}
          <Threads session={session} />
          <Recorded profile={profile} />
        </div>
        <Rankings session={session} />
      </div>
    </>
  );
}
