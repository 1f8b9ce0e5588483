import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { briefName } from "../../tools/viewer/src/model/brief-name";
import { sourcePath } from "./support/programs";

test("C++ names are shortened as in the terminal", () => {
  const rows = readFileSync(sourcePath("tests/reports/brief_names.tsv"), "utf8").trim().split("\n");
  assert.ok(rows.length > 10);
  for (const [name, ...expected] of rows.slice(1).map((row) => row.split("\t"))) {
    assert.deepEqual([briefName(name, false), briefName(name, true)], expected);
  }
});
