import type { JSX } from "preact";
import { useCallback, useEffect, useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import type { Theme } from "../palette";
import { useViewState, type ViewState } from "../state";
import { damage, Warnings } from "../summary/warnings";
import { printable } from "../text";
import { type Loaded, readFiles } from "./files";
import { DropZones, type Open, OpenButton } from "./open";
import { Logo, Workspace } from "./workspace";

/** The parts of the state that name things by their place in one particular profile. */
const PLACES: ViewState = {
  from: undefined,
  to: undefined,
  thread: undefined,
  label: undefined,
  zoom: undefined,
  row: undefined,
  event: undefined,
  stacks: undefined,
  swap: undefined,
};

function useTheme(chosen: string | undefined): Theme {
  const [system] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [dark, setDark] = useState(system.matches);
  useEffect(() => system.addEventListener("change", ({ matches }) => setDark(matches)), [system]);
  const theme = chosen === "dark" || (chosen !== "light" && dark) ? "dark" : "light";
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return theme;
}

export function App({ embedded }: { embedded: Loaded }): JSX.Element {
  const [state, update] = useViewState();
  const theme = useTheme(state.theme);
  // A profile and perhaps its baseline, in that order. Files come with the baseline first.
  const [profiles, setProfiles] = useState(() => embedded.profiles.slice(-2).reverse());
  const [errors, setErrors] = useState(embedded.errors);
  const [reading, setReading] = useState(false);
  const [failure, retry] = useErrorBoundary();
  const [shown] = state.swap ? profiles.slice(-1) : profiles;

  const open = useCallback<Open>(
    async (files, role) => {
      if (files.length === 0) return;
      setReading(true);
      const loaded = await readFiles(files.slice(0, 2));
      if (files.length > 2)
        loaded.errors.push("Only two profiles open at once: cofactor merge joins more.");
      setReading(false);
      setErrors(loaded.errors);
      if (loaded.profiles.length === 0) return;
      const next =
        role === "baseline" && shown ? [shown, loaded.profiles[0]] : loaded.profiles.reverse();
      setProfiles(next);
      update({ ...PLACES, ...(next.length === 2 && { view: "compare" }) });
      retry();
    },
    [shown, update, retry],
  );

  const messages = (
    <div class="messages">
      {reading && <output class="message">Reading…</output>}
      <Warnings texts={profiles.flatMap(damage)} />
      {[...errors, ...(failure ? [`The page cannot show this profile: ${failure}`] : [])].map(
        (error) => (
          <p key={error} class="message error" role="alert">
            <bdi>{printable(error)}</bdi>
            {!failure && (
              <button
                type="button"
                class="button quiet"
                onClick={() => setErrors(errors.filter((other) => other !== error))}
              >
                Dismiss
              </button>
            )}
          </p>
        ),
      )}
    </div>
  );
  return (
    <>
      {shown && !failure ? (
        <Workspace profiles={profiles} state={state} update={update} theme={theme} open={open}>
          {messages}
        </Workspace>
      ) : (
        <main class="welcome">
          <Logo />
          {messages}
          <p>Drop a .cprof file here, or two to compare them. Nothing leaves this computer.</p>
          <OpenButton open={open} as="profile">
            Open…
          </OpenButton>
        </main>
      )}
      <DropZones open={open} comparable={shown !== undefined} />
    </>
  );
}
