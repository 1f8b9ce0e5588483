// The container around the chunks, as docs/file-format.md describes it.
import { Decompress } from "fzstd";
import { crc32 } from "./crc32";
import { Damage } from "./message";

const ascii = (text: string): number[] => Array.from(text, (letter) => letter.charCodeAt(0));

export const FILE_MAGIC = ascii("\x89CPROF\r\n");
export const CHUNK_MAGIC = ascii("CHNK");
export const FORMAT_VERSION = 1;
export const FILE_HEADER_BYTES = 12;
export const CHUNK_HEADER_BYTES = 20;
const MAX_CHUNK_BYTES = 16 << 20;
/** Keeps the work on a file of overlapping headers linear. */
const MAX_PAYLOADS_SEARCHED = 16;
const ZSTD_MAGIC = [0x28, 0xb5, 0x2f, 0xfd];

/** A file of which nothing can be shown. The message is the cause. */
export class UnreadableFile extends Error {}

class Cut extends Damage {}

const OTHER_FORMATS: [magic: number[], name: string][] = [
  [[0x1f, 0x8b], "a gzip file, such as a pprof profile"],
  [ascii("PERFILE2"), "a perf.data file"],
  [ascii("\x7fELF"), "an executable"],
  [ascii("{"), "JSON"],
  [ascii("["), "JSON"],
  [ascii("<"), "an HTML or XML page"],
];

function startsWith(bytes: Uint8Array, magic: number[], offset = 0): boolean {
  return magic.every((byte, index) => bytes[offset + index] === byte);
}

function wordAt(bytes: Uint8Array, offset: number): number {
  return new DataView(bytes.buffer, bytes.byteOffset).getUint32(offset, true);
}

export function checkFileHeader(bytes: Uint8Array): void {
  if (bytes.length === 0) throw new UnreadableFile("the file is empty");
  if (!startsWith(bytes, FILE_MAGIC.slice(0, bytes.length))) {
    const other = OTHER_FORMATS.find(([magic]) => startsWith(bytes, magic));
    const guess = other ? `; it looks like ${other[1]}` : "";
    throw new UnreadableFile(`it is not a Cofactor profile${guess}`);
  }
  if (bytes.length < FILE_HEADER_BYTES) {
    throw new UnreadableFile("the file is cut short inside its header");
  }
  const version = wordAt(bytes, FILE_MAGIC.length);
  if (version === 0) throw new UnreadableFile("its header is corrupt: there is no version 0");
  if (version > FORMAT_VERSION) {
    throw new UnreadableFile(
      `it has format version ${version}, which is newer than this page reads ` +
        `(${FORMAT_VERSION}); open it with a newer cofactor`,
    );
  }
}

function hasSoundHeader(bytes: Uint8Array, offset: number): boolean {
  const checked = CHUNK_HEADER_BYTES - 4;
  return (
    offset + CHUNK_HEADER_BYTES <= bytes.length &&
    startsWith(bytes, CHUNK_MAGIC, offset) &&
    crc32(bytes.subarray(offset, offset + checked)) === wordAt(bytes, offset + checked)
  );
}

function nextSoundHeader(bytes: Uint8Array, from: number): number {
  let offset = bytes.indexOf(CHUNK_MAGIC[0], from);
  while (offset >= 0 && !hasSoundHeader(bytes, offset)) {
    offset = bytes.indexOf(CHUNK_MAGIC[0], offset + 1);
  }
  return offset < 0 ? bytes.length : offset;
}

/** The memory that the decoder would set aside for a zstd frame, from the frame's header. */
function windowBytes(frame: Uint8Array): number {
  const flags = frame[4];
  const singleSegment = (flags & 0x20) !== 0;
  if (!singleSegment) return 2 ** (10 + (frame[5] >> 3)) * (1 + (frame[5] & 7) / 8);
  const start = 5 + [0, 1, 2, 4][flags & 3];
  const size = frame.subarray(start, start + (1 << (flags >> 6)));
  return size.reduceRight((high, byte) => high * 256 + byte, 0);
}

/** Streams, so that a frame which holds more than it declared is stopped at that point. */
function expand(stored: Uint8Array, size: number): Uint8Array {
  if (!startsWith(stored, ZSTD_MAGIC)) throw new Damage("it is not a zstd frame");
  if (windowBytes(stored) > MAX_CHUNK_BYTES) throw new Damage("its zstd frame claims a huge size");
  const expanded = new Uint8Array(size);
  let filled = 0;
  try {
    new Decompress((block) => {
      expanded.set(block, filled);
      filled += block.length;
    }).push(stored, true);
  } catch {
    throw new Damage("it does not expand to its stated size");
  }
  if (filled !== size) throw new Damage("it does not expand to its stated size");
  return expanded;
}

/**
 * Hands each whole chunk's expanded payload to `take`, with how many chunks of its size the rest of
 * the file would hold. `take` may throw Damage, or return false to stop. Each fault goes to `report`.
 */
export function forEachChunk(
  bytes: Uint8Array,
  take: (payload: Uint8Array, chunksLeft: number) => boolean,
  report: (problem: string) => void,
): void {
  let offset = FILE_HEADER_BYTES;
  let failedChecksums = 0;
  while (offset < bytes.length) {
    const start = offset + CHUNK_HEADER_BYTES;
    let end: number | undefined;
    try {
      if (start > bytes.length) throw new Cut("the file ends in its header");
      const [stored, expanded, checksum] = [4, 8, 12].map((at) => wordAt(bytes, offset + at));
      const claimed = Math.max(stored, expanded);
      if (claimed > MAX_CHUNK_BYTES && startsWith(bytes, CHUNK_MAGIC, offset)) {
        throw new Damage(
          `it claims a size of ${claimed} bytes, and the limit is ${MAX_CHUNK_BYTES}`,
        );
      }
      if (!hasSoundHeader(bytes, offset)) throw new Damage("its header's checksum fails");
      if (start + stored > bytes.length) {
        throw new Cut(`the file holds ${bytes.length - start} of its ${stored} bytes`);
      }
      const payload = bytes.subarray(start, start + stored);
      const sound = crc32(payload) === checksum;
      // If bytes went missing, the next chunk starts inside what this one claims.
      if (sound || ++failedChecksums > MAX_PAYLOADS_SEARCHED) end = start + stored;
      if (!sound) throw new Damage("its checksum fails");
      if (!take(expand(payload, expanded), (bytes.length - start) / stored)) break;
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      const fault = error instanceof Cut ? "cut short" : "corrupt";
      report(`the chunk at byte ${offset} is ${fault}: ${error.message}`);
    }
    offset = end ?? nextSoundHeader(bytes, offset + 1);
  }
}
