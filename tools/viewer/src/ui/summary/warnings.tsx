import type { JSX } from "preact";
import type { Profile } from "../../format/profile";
import { integer, percent, plural, printable } from "../text";

/** What the recording lost, each as a sentence. */
export function losses({ counters, samples }: Profile): string[] {
  const { lostSamples, lostAllocations, gpuIssued, gpuDelivered, gpuDropped, gpuUntimed } =
    counters;
  const inFlight = gpuIssued - gpuDelivered - gpuDropped - gpuUntimed;
  const gpu = Object.entries({
    dropped: gpuDropped,
    untimed: gpuUntimed,
    "still in flight": inFlight,
  })
    .filter(([, count]) => count > 0)
    .map(([fate, count]) => `${integer(count)} ${fate}`);
  const share = percent(lostSamples, lostSamples + samples.time.length);
  return [
    lostSamples > 0 && `Lost ${plural(lostSamples, "sample")} (${share}).`,
    lostAllocations > 0 && `Lost ${plural(lostAllocations, "allocation sample")}.`,
    gpu.length > 0 && `Of ${plural(gpuIssued, "GPU operation")} issued, ${gpu.join(", ")}.`,
  ].filter((sentence) => sentence !== false);
}

/** What was wrong with a file, and what is shown in spite of it. */
export function damage({ name, problems }: Profile): string[] {
  return problems.length === 0
    ? []
    : [`${name}: ${problems.join("; ")}. Its whole chunks are shown.`];
}

export function Warnings({ texts }: { texts: string[] }): JSX.Element {
  return (
    <>
      {texts.map((text) => (
        <p key={text} class="message" role="note">
          <bdi>{printable(text)}</bdi>
        </p>
      ))}
    </>
  );
}
