// The tests in Chromium.
import "./summary.test";
import "./flame.test";
import "./tables.test";
import "./timeline.test";
import "./compare.test";
import "./files.test";
import "./state.test";
import "./lua.test";
import { findChromium } from "./support/programs";

if (!findChromium())
  console.log("Skipped: Chromium is not on PATH, and COFACTOR_CHROMIUM is not set");
