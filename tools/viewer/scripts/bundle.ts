// bundle OUT: writes the page, up to the place where page.cpp appends the profiles.
// It runs in the build's staging folder; see ../CMakeLists.txt.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const BUNDLED_PACKAGES = ["preact", "pbf", "fzstd"];

function bundle(entry: string): string {
  const [output] = buildSync({
    entryPoints: [entry],
    tsconfig: "tools/viewer/tsconfig.json",
    bundle: true,
    minify: true,
    write: false,
    preserveSymlinks: true,
    target: ["chrome100", "firefox112", "safari16"],
    logLevel: "warning",
  }).outputFiles;
  // Either would make the HTML parser end the element in the wrong place.
  if (/<\/(script|style)|<!--/i.test(output.text)) throw new Error(`${entry} cannot be inlined`);
  return output.text;
}

function allowed(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

function notice(name: string): string {
  const licence = readFileSync(`node_modules/${name}/LICENSE`, "utf8");
  return `${name}\n\n${licence.replaceAll("--", "- -").trim()}`;
}

const script = bundle("tools/viewer/src/main.tsx");
const style = bundle("tools/viewer/styles/index.css");
// The page may run its own script and nothing else, and may fetch nothing.
const policy = `default-src 'none'; script-src ${allowed(script)}; style-src ${allowed(style)}; img-src data:`;

writeFileSync(
  process.argv[2],
  `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Cofactor</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<script>${script}</script>
<!-- This page holds code from these packages.

${BUNDLED_PACKAGES.map(notice).join("\n\n")}
-->
</head>
<body>
<p class="empty">Opening the profile… <noscript>This page needs JavaScript.</noscript></p>
`,
);
