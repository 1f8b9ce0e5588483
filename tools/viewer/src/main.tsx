import { render } from "preact";
import { App } from "./ui/shell/app";
import { readEmbedded } from "./ui/shell/files";

// The profiles follow this script, so that a page which was cut short still shows what it has.
addEventListener("DOMContentLoaded", () => {
  const embedded = readEmbedded();
  // A page that was made to compare two profiles opens on the comparison.
  if (embedded.profiles.length > 1 && location.hash === "") location.replace("#view=compare");
  document.body.replaceChildren();
  render(<App embedded={embedded} />, document.body);
});
