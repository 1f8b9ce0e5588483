import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Clock, type Profile } from "../../format/profile";
import { KIND_COUNT, Kind } from "../../model/kinds";
import { kindsByLabel, kindsByThread } from "../../model/origins";
import { defaultMetric, threadName, whyAbsent } from "../../model/selection";
import { heaviestOf, sum } from "../../util/numbers";
import { KIND_COLOURS } from "../palette";
import { Facts, kindShares } from "../parts/small";
import type { Session } from "../session";
import type { ViewState } from "../state";
import { bytes, duration, integer, percent, plural, printable } from "../text";
import { describeThread } from "../timeline/lanes";
import { Rankings } from "./rankings";
import { type Rank, Ranking, Split, Topic, weightFigure } from "./topics";
import { losses, Warnings } from "./warnings";

const ORIGINS_LISTED = 6;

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

interface OriginsProps {
  session: Session;
  heading: string;
  /** KIND_COUNT values for each id. */
  kinds: Float64Array;
  /** With fewer than this, the card says nothing new. */
  least: number;
  describe(id: number): { name: string; about: string; change: ViewState };
}

/** The heaviest threads or labels. A click chooses one. */
function Origins({ session, heading, kinds, least, describe }: OriginsProps): JSX.Element | null {
  const weights = session.weights(defaultMetric(session.profile));
  const totals = Array.from({ length: kinds.length / KIND_COUNT }, (_, id) =>
    sum(kinds.subarray(id * KIND_COUNT, (id + 1) * KIND_COUNT)),
  );
  const active = totals.filter((total) => total > 0).length;
  if (active < least) return null;
  const ranks = heaviestOf(totals, ORIGINS_LISTED).map((id): Rank => {
    const { name, about, change } = describe(id);
    return {
      name: (
        <span class="symbol">
          <bdi class="name">{printable(name)}</bdi>
          <bdi class="module">{printable(about)}</bdi>
        </span>
      ),
      change,
      shares: kindShares(session, kinds, id * KIND_COUNT),
      figures: [weightFigure(weights, totals[id])],
    };
  });
  return (
    <Topic title={`${heading}s`} note={active > ranks.length ? `of ${integer(active)}` : undefined}>
      <Ranking session={session} headings={[heading, "Time"]} ranks={ranks} />
    </Topic>
  );
}

function ThreadsAndLabels({ session }: { session: Session }): JSX.Element {
  const { profile, recording, selection } = session;
  const [byThread, byLabel] = useMemo(
    () => [kindsByThread(recording, selection), kindsByLabel(recording, selection)],
    [recording, selection],
  );
  return (
    <>
      <Origins
        session={session}
        heading="Thread"
        kinds={byThread}
        least={2}
        describe={(id) => ({
          name: threadName(profile.threads[id]),
          about: describeThread(profile, id),
          change: { thread: String(id) },
        })}
      />
      <Origins
        session={session}
        heading="Label"
        kinds={byLabel}
        least={1}
        describe={(id) => {
          const { text, parent } = profile.labels[id];
          const about = parent === 0 ? "" : `in ${profile.labels[parent].text}`;
          return { name: text, about, change: { label: text } };
        }}
      />
    </>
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
          <ThreadsAndLabels session={session} />
          <Recorded profile={profile} />
        </div>
        <Rankings session={session} />
      </div>
    </>
  );
}
