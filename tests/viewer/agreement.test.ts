// The page has its own analysis, which must give the figures that the command gives.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { type Profile, State } from "../../tools/viewer/src/format/profile";
import { readProfile } from "../../tools/viewer/src/format/reader";
import { CallGraph } from "../../tools/viewer/src/model/call-graph";
import { Comparison } from "../../tools/viewer/src/model/comparison";
import { launchers } from "../../tools/viewer/src/model/launchers";
import { METRICS, type Selection, whyAbsent } from "../../tools/viewer/src/model/selection";
import { SymbolKind } from "../../tools/viewer/src/model/symbols";
import { bottomUp, type TreeNode, topDown } from "../../tools/viewer/src/model/tree";
import { Weights } from "../../tools/viewer/src/model/weights";
import { listings } from "../../tools/viewer/src/model/word";
import { sum } from "../../tools/viewer/src/util/numbers";
import { cofactor, saved, scratchPath, sourcePath, synthesize } from "./support/programs";
import { demo, MS } from "./support/sketch";

type Figures = Map<string, number[]>;

interface Row {
  name: string;
  module: string;
  depth: number;
  self: number;
  total: number;
}

const TREE_DEPTH = 5;

function read(path: string): Profile {
  return readProfile(path, readFileSync(path));
}

function keyOf({ name, module }: { name: string; module: string }): string {
  return `${module}:${name}`;
}

/** Idle time is shared out in floating point, so each sample's part may round the other way. */
function assertSame(page: Figures, command: Figures, slack: number, what: string): void {
  for (const key of new Set([...page.keys(), ...command.keys()])) {
    const [ours, theirs] = [page.get(key) ?? [], command.get(key) ?? []];
    const close = [0, 1].every((at) => Math.abs((ours[at] ?? 0) - (theirs[at] ?? 0)) <= slack);
    assert.ok(close, `${what}, ${key}: the page has ${ours}, the command ${theirs}`);
  }
}

function figuresOf<Item>(
  items: Item[],
  entry: (item: Item, index: number) => [string, number[]],
): Figures {
  const figures: Figures = new Map();
  for (const [key, values] of items.map(entry)) {
    figures.set(
      key,
      values.map((value, at) => value + (figures.get(key)?.[at] ?? 0)),
    );
  }
  return figures;
}

function treeOfPage({ graph }: Weights, root: TreeNode): Figures {
  const below = (node: TreeNode, path: string): [string, number[]][] =>
    (node.depth < TREE_DEPTH ? node.children() : []).flatMap((child) => {
      const own = `${path}/${keyOf(graph.symbols.all[child.symbol])}`;
      return [[own, [child.sides[0].weight]], ...below(child, own)];
    });
  return figuresOf(below(root, ""), (entry) => entry);
}

function treeOfCommand(rows: Row[]): Figures {
  const path: string[] = [];
  return figuresOf(rows, (row) => {
    path.splice(row.depth, Infinity, `/${keyOf(row)}`);
    return [path.join(""), [row.total]];
  });
}

function assertAgrees(
  path: string,
  options: string[] = [],
  select = (_: Profile): Selection => ({}),
): void {
  const profile = read(path);
  const selection = select(profile);
  const graph = new CallGraph([profile], {
    allFrames: options.includes("--all-frames"),
    noNative: options.includes("--no-native"),
  });
  const [recording] = graph.recordings;
  const symbols = graph.symbols.all;
  for (const metric of METRICS.filter((each) => !whyAbsent(profile, each))) {
    const what = `${path} ${options.join(" ")} ${metric}`;
    const views = ["--flat", "--top-down", "--bottom-up", ...(metric === "gpu" ? ["--gpu"] : [])];
    const whole = ["--threshold", "0", "--depth", String(TREE_DEPTH), "--metric", metric];
    const report = JSON.parse(cofactor("report", "--json", ...views, ...whole, ...options, path));
    const weights = new Weights(graph, recording, metric, selection);
    const slack = metric === "gpu-idle" ? 100 : 0;
    assert.ok(
      Math.abs(weights.total - report.total) <= slack,
      `${what}: ${weights.total}, ${report.total}`,
    );

    const { self, total } = weights.symbols();
    assertSame(
      figuresOf(symbols, (symbol, id) => [
        keyOf(symbol),
        symbol.kind === SymbolKind.Class ? [0, 0] : [self.weight[id], total.weight[id]],
      ]),
      figuresOf<Row>(report.words, (row) => [keyOf(row), [row.self, row.total]]),
      slack,
      what,
    );
    assertSame(
      treeOfPage(weights, topDown([weights])),
      treeOfCommand(report.top_down),
      slack,
      what,
    );
    assertSame(
      treeOfPage(weights, bottomUp([weights])),
      treeOfCommand(report.bottom_up),
      slack,
      what,
    );
    if (metric !== "gpu") continue;

    const devices = recording.deviceUse(selection);
    assert.equal(sum(devices.map(({ busy }) => busy)), report.gpu.busy_ns, what);
    assert.equal(sum(devices.map(({ idle }) => idle)), report.gpu.idle_ns, what);
    const { time } = launchers(weights);
    assertSame(
      figuresOf(symbols, (symbol, id) => [keyOf(symbol), [time[id]]]),
      figuresOf<Row & { time_ns: number }>(report.gpu_launchers, (row) => [
        keyOf(row),
        [row.time_ns],
      ]),
      0,
      what,
    );
  }
}

const SHAPE = { samples: 4000, stacks: 120, gpu: 900, allocations: 300, awkward: 1 };

test("words, trees and GPU figures agree with cofactor report, in every metric", () => {
  const path = synthesize("agree.cprof", SHAPE);
  assertAgrees(path);
  assertAgrees(path, ["--all-frames"]);
  assertAgrees(path, ["--label", "request"], () => ({ label: "request" }));
  assertAgrees(
    path,
    ["--thread", "Initial", "--from", "700.25ms", "--to", "2500.5ms"],
    ({ threads }) => ({
      thread: threads.find(({ name }) => name === "Initial"),
      range: { from: 700.25 * MS, to: 2500.5 * MS },
    }),
  );
});

test("they agree on long gaps, waits, pauses and the CPU clock", () => {
  const sketch = demo()
    .run(40, ["main", "nap"], { state: State.Waiting })
    .run(60, ["serve"], { state: State.Waiting, thread: "worker" })
    .launch("late", 1500, 10, []);
  assertAgrees(
    saved("gaps.cprof", sketch.file({ pauses: [{ startNs: 1200 * MS, endNs: 1300 * MS }] })),
  );
  assertAgrees(saved("clock.cprof", sketch.file({ info: { clock: 1, rateHz: 1000 } })));
});

test("they agree on a merged profile", () => {
  const merged = scratchPath("merged.cprof");
  cofactor(
    "merge",
    "-o",
    merged,
    synthesize("run.cprof", SHAPE),
    saved("demo.cprof", demo().file()),
  );
  assertAgrees(merged);
});

test("they agree on the profiles kept in the examples and the tests", () => {
  const paths = ["examples", "tests"]
    .filter((folder) => existsSync(sourcePath(folder)))
    .flatMap((folder) =>
      readdirSync(sourcePath(folder), { recursive: true, encoding: "utf8" })
        .filter((name) => name.endsWith(".cprof"))
        .map((name) => sourcePath(`${folder}/${name}`)),
    );
  assert.ok(paths.length > 0);
  for (const path of paths) assertAgrees(path);
  assertAgrees(sourcePath("examples/gpu/kmeans.cprof"), ["--no-native"]);
});

test("time by line agrees with cofactor report --lines", () => {
  const path = synthesize("lines.cprof", SHAPE);
  const graph = new CallGraph([read(path)]);
  const weights = new Weights(graph, graph.recordings[0], "wall", {});
  const [{ lines }] = listings(weights, graph.symbols.find("parse-token"));
  const report = JSON.parse(cofactor("report", "--json", "--lines", "parse-token", path));
  assert.deepEqual(
    lines.map(({ number, self, total, text }) => [number, self, total, text]),
    report.lines.map(({ line, self, total, source }: Record<string, unknown>) => [
      line,
      self,
      total,
      source,
    ]),
  );
});

test("changes, and which are noise, agree with cofactor diff", () => {
  const paths = [
    synthesize("a.cprof", SHAPE),
    synthesize("b.cprof", { ...SHAPE, samples: 6000, seed: 2 }),
  ];
  const graph = new CallGraph(paths.map(read));
  const [before, after] = graph.recordings.map((side) => new Weights(graph, side, "wall", {}));
  const comparison = new Comparison(after, before, false);
  const { words } = JSON.parse(cofactor("diff", "--json", "--threshold", "0", ...paths));
  const verdicts = new Set<boolean>();
  for (const row of words) {
    const symbol = graph.symbols.find(keyOf(row));
    const [self, total] = [
      comparison.ofSymbol(symbol, "self"),
      comparison.ofSymbol(symbol, "total"),
    ];
    assert.deepEqual(
      [self.delta, total.delta, self.noise && total.noise],
      [row.self_change, row.total_change, row.within_noise],
      row.name,
    );
    verdicts.add(row.within_noise);
  }
  assert.equal(verdicts.size, 2);
});
