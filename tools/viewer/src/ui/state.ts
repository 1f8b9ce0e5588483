// The view's state. All of it lives in the URL's fragment, so a link or a reload shows the same.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";

export const VIEWS = {
  summary: "Summary",
  flame: "Flame graph",
  "top-down": "Top-down",
  "bottom-up": "Bottom-up",
  flat: "Flat",
  timeline: "Timeline",
  compare: "Compare",
} as const;
export type View = keyof typeof VIEWS;

const KEYS = [
  "view",
  "metric",
  "from",
  "to",
  "thread",
  "label",
  "search",
  "frames",
  "native",
  "recursion",
  "invert",
  "zoom",
  "word",
  "details",
  "sort",
  "row",
  "event",
  "stacks",
  "scale",
  "widths",
  "swap",
  "theme",
] as const;

/** As in the URL, where anyone may have edited it: each reader falls back on its default. */
export type ViewState = Partial<Record<(typeof KEYS)[number], string>>;

/** A `passing` change, such as one notch of the wheel, adds no entry to the browser's history. */
export type Update = (change: ViewState, how?: "passing") => void;

/** Browsers ignore a page that rewrites its URL too often. */
const PASSING_DELAY_MS = 150;

export function parseState(fragment: string): ViewState {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  return Object.fromEntries(KEYS.map((key) => [key, parameters.get(key) ?? undefined]));
}

export function fragmentOf(state: ViewState): string {
  const parameters = new URLSearchParams();
  for (const key of KEYS) if (state[key] !== undefined) parameters.set(key, state[key]);
  return `#${parameters}`;
}

export function viewOf({ view }: ViewState): View {
  return Object.keys(VIEWS).includes(view ?? "") ? (view as View) : "summary";
}

/** The change that opens a view, leaving behind what only the last one understood. */
export function goTo(view: View): ViewState {
  return { view, sort: undefined, row: undefined };
}

export function flag(on: boolean): string | undefined {
  return on ? "1" : undefined;
}

function writeUrl(state: ViewState, method: "pushState" | "replaceState"): void {
  try {
    if (fragmentOf(state) !== location.hash) history[method](null, "", fragmentOf(state));
  } catch {
    // A mail client's sandboxed preview has no history, and the page works without one.
  }
}

export function useViewState(): [ViewState, Update] {
  const [state, setState] = useState(() => parseState(location.hash));
  const latest = useRef(state);
  const timer = useRef(0);

  useEffect(() => {
    const follow = (): void => {
      clearTimeout(timer.current);
      latest.current = parseState(location.hash);
      setState(latest.current);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  const update = useCallback<Update>((change, how) => {
    latest.current = { ...latest.current, ...change };
    setState(latest.current);
    clearTimeout(timer.current);
    if (how !== "passing") return writeUrl(latest.current, "pushState");
    timer.current = window.setTimeout(
      () => writeUrl(latest.current, "replaceState"),
      PASSING_DELAY_MS,
    );
  }, []);
  return [state, update];
}
