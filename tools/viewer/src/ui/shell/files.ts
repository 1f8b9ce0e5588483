// Where profiles come from: the page itself, and files that are dropped on it or picked.
import { UnreadableFile } from "../../format/container";
import type { Profile } from "../../format/profile";
import { readProfile } from "../../format/reader";

export interface Loaded {
  profiles: Profile[];
  /** One for each file that could not be read. */
  errors: string[];
}

const MAX_FILE_BYTES = 1 << 30;

function fromBase64(text: string): Uint8Array {
  const native = (Uint8Array as { fromBase64?(text: string): Uint8Array }).fromBase64;
  if (native) return native(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

function joined(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let filled = 0;
  for (const piece of pieces) {
    whole.set(piece, filled);
    filled += piece.length;
  }
  return whole;
}

function attempt(loaded: Loaded, name: string, bytes: () => Uint8Array): void {
  try {
    loaded.profiles.push(readProfile(name, bytes()));
  } catch (error) {
    const cause = error instanceof UnreadableFile ? error.message : String(error);
    loaded.errors.push(`Cannot open ${name}: ${cause}.`);
  }
}

/** Reads what tools/viewer/page.cpp wrote into the page. */
export function readEmbedded(): Loaded {
  const loaded: Loaded = { profiles: [], errors: [] };
  for (const element of document.querySelectorAll<HTMLElement>("[data-profile]")) {
    const name = new TextDecoder().decode(fromBase64(element.dataset.profile ?? ""));
    // A page that was cut short may end in the middle of a group of four.
    const pieces = Array.from(element.children, ({ textContent: text }) =>
      text.slice(0, text.length - (text.length % 4)),
    );
    attempt(loaded, name, () => joined(pieces.map(fromBase64)));
  }
  return loaded;
}

export async function readFiles(files: File[]): Promise<Loaded> {
  const loaded: Loaded = { profiles: [], errors: [] };
  for (const file of files) {
    try {
      // The reader stops at its own limit, and says so.
      const bytes = new Uint8Array(await file.slice(0, MAX_FILE_BYTES).arrayBuffer());
      attempt(loaded, file.name, () => bytes);
    } catch {
      loaded.errors.push(`Cannot open ${file.name}: it is a folder, or may not be read.`);
    }
  }
  return loaded;
}
