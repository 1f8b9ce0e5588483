// The metric, the filters and the search, which every view obeys.
import type { JSX, RefObject } from "preact";
import { useMemo } from "preact/hooks";
import { FunctionKind, type Profile } from "../../format/profile";
import { METRIC_NAMES, METRICS, threadName, whyAbsent } from "../../model/selection";
import { handleKey } from "../parts/keys";
import { Choice, Toggle } from "../parts/small";
import { chooseRange, type Session } from "../session";
import { duration, instant, printable } from "../text";

/** A menu lists no more than this. The timeline and the URL can choose the rest. */
const MAX_OPTIONS = 2000;

type Option = [value: string, text: string];

function threadOptions({ threads }: Profile): Option[] {
  const uses = new Map<string, number>();
  for (const { name } of threads) uses.set(name, (uses.get(name) ?? 0) + 1);
  return threads
    .map((thread, id): Option => {
      const shared = thread.name !== "" && uses.get(thread.name) !== 1;
      return [String(id), threadName(thread) + (shared ? ` (${thread.id})` : "")];
    })
    .slice(1);
}

function labelOptions({ labels }: Profile): Option[] {
  return [...new Set(labels.slice(1).map(({ text }) => text))].sort().map((text) => [text, text]);
}

interface MenuProps {
  name: string;
  options: Option[];
  value: string | undefined;
  choose(value: string | undefined): void;
}

function Menu({ name, options, value, choose }: MenuProps): JSX.Element | null {
  const listed = useMemo(() => {
    const shown = options.filter(([own], index) => index < MAX_OPTIONS || own === value);
    if (value !== undefined && !shown.some(([own]) => own === value)) shown.push([value, value]);
    return {
      values: shown.map(([own]) => own),
      elements: shown.map(([own, text], index) => (
        <option key={own} value={index}>
          {printable(text)}
        </option>
      )),
    };
  }, [options, value]);
  if (listed.values.length === 0) return null;
  return (
    <select
      class={value === undefined ? "button" : "button active"}
      aria-label={name}
      value={value === undefined ? -1 : listed.values.indexOf(value)}
      onChange={({ currentTarget }) => choose(listed.values[Number(currentTarget.value)])}
    >
      <option value={-1}>All {name.toLowerCase()}s</option>
      {listed.elements}
    </select>
  );
}

interface SearchProps {
  session: Session;
  searchBox: RefObject<HTMLInputElement>;
  focusView(): void;
}

export function Search({ session, searchBox, focusView }: SearchProps): JSX.Element {
  const { state, update } = session;
  return (
    <input
      ref={searchBox}
      type="search"
      class="button"
      aria-label="Search"
      placeholder={`Search ${session.terms.word}s  /`}
      spellcheck={false}
      value={state.search ?? ""}
      onInput={({ currentTarget }) =>
        update({ search: currentTarget.value || undefined }, "passing")
      }
      onKeyDown={(event) =>
        handleKey(event, {
          Enter: focusView,
          Escape() {
            update({ search: undefined });
            focusView();
          },
        })
      }
    />
  );
}

export function Toolbar({ session }: { session: Session }): JSX.Element {
  const { state, update, profile, selection } = session;
  const { range } = selection;
  const threads = useMemo(() => threadOptions(profile), [profile]);
  const labels = useMemo(() => labelOptions(profile), [profile]);
  const hasWords = useMemo(
    () =>
      profile.functions
        .slice(1)
        .some(({ kind }) => kind === FunctionKind.Word || kind === FunctionKind.Script),
    [profile],
  );
  const moment = (time: number): string =>
    instant(time, (session.range.to - session.range.from) / 100, session.range.to);
  return (
    <div class="toolbar">
      <Choice
        label="Metric"
        value={session.metric}
        options={METRICS.map((value) => ({
          value,
          name: METRIC_NAMES[value],
          whyNot: whyAbsent(profile, value),
        }))}
        choose={(metric) => update({ metric })}
      />
      <Menu
        name="Thread"
        options={threads}
        value={selection.thread && state.thread}
        choose={(thread) => update({ thread })}
      />
      <Menu
        name="Label"
        options={labels}
        value={state.label}
        choose={(label) => update({ label })}
      />
      {range && (
        <button
          type="button"
          class="button active"
          title="Show the whole recording"
          onClick={() => update(chooseRange(session, undefined))}
        >
          {moment(range.from)} to {moment(range.to)} ({duration(range.to - range.from)}) ×
        </button>
      )}
      <span class="spacer" />
      <Toggle
        on={state.recursion === "fold"}
        set={(on) => update({ recursion: on ? "fold" : undefined })}
        title="Show a run of recursive calls as one frame (r)"
      >
        Fold recursion
      </Toggle>
      {hasWords && (
        <Toggle
          on={state.native === "hide"}
          set={(on) => update({ native: on ? "hide" : undefined })}
          title="Charge native code to the word or script that called it (n)"
        >
          Hide native
        </Toggle>
      )}
      <Toggle
        on={state.frames === "all"}
        set={(on) => update({ frames: on ? "all" : undefined })}
        title="Show the library's inlined combinators and CUDA's nameless frames too (f)"
      >
        All frames
      </Toggle>
    </div>
  );
}
