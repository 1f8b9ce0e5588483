import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** Opens files in place of the profile, or as the baseline to compare it with. */
export type Open = (files: File[], role: "profile" | "baseline") => void;

interface ButtonProps {
  open: Open;
  as: Parameters<Open>[1];
  children: ComponentChildren;
}

export function OpenButton({ open, as, children }: ButtonProps): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" class="button" onClick={() => picker.current?.click()}>
        {children}
      </button>
      <input
        ref={picker}
        type="file"
        name={as}
        multiple={as === "profile"}
        hidden
        onChange={({ currentTarget }) => {
          open(Array.from(currentTarget.files ?? []), as);
          currentTarget.value = "";
        }}
      />
    </>
  );
}

/** Takes files that are dropped anywhere. Those dropped on `data-baseline` become the baseline. */
export function DropZones({
  open,
  comparable,
}: {
  open: Open;
  comparable: boolean;
}): JSX.Element | null {
  const [over, setOver] = useState<Parameters<Open>[1]>();
  useEffect(() => {
    const roleAt = ({ target }: DragEvent): Parameters<Open>[1] =>
      target instanceof Element && target.closest("[data-baseline]") ? "baseline" : "profile";
    const listeners = {
      dragover(event: DragEvent): void {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        setOver(roleAt(event));
      },
      dragleave(event: DragEvent): void {
        if (!event.relatedTarget) setOver(undefined);
      },
      drop(event: DragEvent): void {
        event.preventDefault();
        setOver(undefined);
        open(Array.from(event.dataTransfer?.files ?? []), roleAt(event));
      },
    };
    const stop = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      addEventListener(type, listeners[type], { signal: stop.signal });
    }
    return () => stop.abort();
  }, [open]);

  if (!over) return null;
  return (
    <div class="drop-zones">
      <div class={over === "profile" ? "over" : undefined}>Open this profile</div>
      {comparable && (
        <div class={over === "baseline" ? "over" : undefined} data-baseline>
          Compare, with this as the baseline
        </div>
      )}
    </div>
  );
}
