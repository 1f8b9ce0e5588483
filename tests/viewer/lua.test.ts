import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { exportPage, scratchPath, setting, sourcePath } from "./support/programs";
import { pageTest } from "./support/viewer";

pageTest("the Lua example's stacks stand in the flame graph", async (viewer) => {
  const profile = scratchPath("lua.cprof");
  execFileSync(setting("COFACTOR_LUA_EXAMPLE"), [profile, sourcePath("examples/lua/work.lua")]);
  await viewer.open(exportPage(profile), "view=flame");
  const [chunk, heavy, light, spin] = await Promise.all(
    ["main chunk", "heavy", "light", "spin"].map((name) => viewer.box(name)),
  );
  assert.ok(heavy.y < chunk.y && light.y < chunk.y && spin.y < Math.max(heavy.y, light.y));
});
