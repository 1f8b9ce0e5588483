// Writes .cprof files from plain objects, also files that no real writer would.
import { PbfWriter } from "pbf";
import { CHUNK_MAGIC, FILE_MAGIC } from "../../../tools/viewer/src/format/container";
import { crc32 } from "../../../tools/viewer/src/format/crc32";
import type { Column, Fields } from "../../../tools/viewer/src/format/message";
import { type Chunk, chunkFields } from "../../../tools/viewer/src/format/schema";

type Plain<Value> = Value extends Column
  ? number[]
  : Value extends (infer Row)[]
    ? Plain<Row>[]
    : Value extends object
      ? { [Name in keyof Value]?: Plain<Value[Name]> }
      : Value;
export type PlainChunk = Plain<Chunk>;

const ZSTD_BLOCK_BYTES = 128 << 10;

function writeMessage(fields: Fields, values: object, writer: PbfWriter): void {
  for (const [name, value] of Object.entries(values)) {
    const { number, declared, fields: inner } = fields[name];
    if (declared === "repeated unsigned") writer.writePackedVarint(number, value);
    else if (declared === "repeated sint64") writer.writePackedSVarint(number, value);
    else {
      for (const item of [value].flat()) {
        if (inner) writer.writeMessage(number, (row, out) => writeMessage(inner, row, out), item);
        else if (typeof item === "string") writer.writeStringField(number, item);
        else writer.writeVarintField(number, item);
      }
    }
  }
}

export function encodeChunk(chunk: PlainChunk): Buffer {
  const writer = new PbfWriter();
  writeMessage(chunkFields, chunk, writer);
  return Buffer.from(writer.finish());
}

function words(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer);
}

/** A zstd frame of stored blocks. */
export function zstdFrame(content: Buffer, claimedSize = content.length): Buffer {
  const parts = [words(0xfd2fb528), Buffer.from([0xa0]), words(claimedSize)];
  for (let at = 0; at === 0 || at < content.length; at += ZSTD_BLOCK_BYTES) {
    const block = content.subarray(at, at + ZSTD_BLOCK_BYTES);
    const last = Number(at + block.length === content.length);
    parts.push(words((block.length << 3) | last).subarray(0, 3), block);
  }
  return Buffer.concat(parts);
}

/** A chunk with sound checksums around any payload. */
export function frame(payload: Buffer, expandedSize: number, storedSize = payload.length): Buffer {
  const header = Buffer.concat([
    Buffer.from(CHUNK_MAGIC),
    words(storedSize, expandedSize, crc32(payload)),
  ]);
  return Buffer.concat([header, words(crc32(header)), payload]);
}

export function framed(chunk: PlainChunk | Buffer): Buffer {
  const message = Buffer.isBuffer(chunk) ? chunk : encodeChunk(chunk);
  return frame(zstdFrame(message), message.length);
}

export function fileOf(chunks: Buffer[], version = 1): Buffer {
  return Buffer.concat([Buffer.from(FILE_MAGIC), words(version), ...chunks]);
}
