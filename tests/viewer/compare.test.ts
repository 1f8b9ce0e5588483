import assert from "node:assert/strict";
import { channels, SURFACES } from "../../tools/viewer/src/ui/palette";
import { exportPage, saved } from "./support/programs";
import { Sketch } from "./support/sketch";
import { expect, pageTest, type Viewer } from "./support/viewer";

function profileOf(times: Record<string, number>): Buffer {
  const sketch = new Sketch();
  for (const [word, ms] of Object.entries(times)) sketch.run(ms, ["main", word]);
  return sketch.file();
}

const before = profileOf({ steady: 300, slower: 200, faster: 400, removed: 100 });
const after = profileOf({ added: 150, faster: 200, slower: 600, steady: 310 });

/** Each row: the change in self time, self before and after, and the change in total. */
const CHANGES = [
  ["slower", 400, 200, 600, 400],
  ["faster", -200, 400, 200, -200],
  ["added", 150, 0, 150, 150],
  ["removed", -100, 100, 0, -100],
  ["steady", 10, 300, 310, 10],
  ["main", 0, 0, 0, 260],
];

async function toneOf(viewer: Viewer, label: string): Promise<string> {
  const { fill } = await viewer.box(label);
  const [red, , blue] = channels(fill);
  return fill === SURFACES.light.quiet ? "noise" : red > blue ? "more" : "less";
}

pageTest(
  "a comparison has a differential flame graph and a table, and marks noise",
  async (viewer) => {
    const page = exportPage(saved("after.cprof", after), "--base", saved("before.cprof", before));
    await viewer.open(page);
    await viewer.lists("Changes", CHANGES);
    await viewer.shows(
      '[aria-label="Changes"]',
      /\+200.0%.*slower.*new.*added.*gone.*removed.*noise.*steady/s,
    );
    const tones = await Promise.all(
      ["slower", "faster", "steady"].map((word) => toneOf(viewer, word)),
    );
    assert.deepEqual(tones, ["more", "less", "noise"]);

    await viewer.click("Widths before");
    await viewer.draws(["all", "main", "steady", "slower", "faster", "removed"]);
    await viewer.click("Swap");
    await expect(() => toneOf(viewer, "slower"), "less");
    await viewer.click("Shares");
    await viewer.shows('[aria-label="Changes"]', /−27.6 pt.*slower/s);
  },
);

pageTest("a baseline may be dropped on the page, or two profiles at once", async (viewer) => {
  await viewer.open(exportPage(saved("after.cprof", after)), "view=compare");
  await viewer.drop("[data-baseline]", { "before.cprof": before });
  await viewer.lists("Changes", CHANGES);
  await viewer.drop("body", { "x.cprof": after, "y.cprof": before });
  await viewer.shows(
    '[aria-label="Totals"]',
    /Before\s+x.cprof\s+1.26 s\s+After\s+y.cprof\s+1.00 s/,
  );
});
