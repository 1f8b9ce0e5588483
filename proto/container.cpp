#include "proto/container.hpp"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>

#include "proto/format.hpp"

namespace cofactor::proto {
namespace {

// Higher levels gain little on columns of jitter, and the collector's time is the program's.
constexpr int kCompressionLevel = 1;
// Past this many failures a bad payload is no longer searched for chunks, which keeps the work on
// a file of overlapping headers linear.
constexpr int kMaxPayloadsSearched = 16;

void append_u32(std::string& out, std::size_t value) {
  for (int shift = 0; shift < 32; shift += 8) out += static_cast<char>(value >> shift);
}

std::uint32_t load_u32(std::string_view bytes, std::size_t at) {
  std::uint32_t value = 0;
  for (std::size_t i = 4; i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[at + i]);
  return value;
}

std::uint32_t checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

bool starts_with_chunk_header(std::string_view bytes) {
  return bytes.size() >= kChunkHeaderBytes && bytes.starts_with(kChunkMagic) &&
         checksum(bytes.substr(0, 16)) == load_u32(bytes, 16);
}

std::string_view foreign_kind(std::string_view bytes) {
  if (bytes.starts_with("\x1f\x8b")) return "it is gzip data, perhaps a pprof profile";
  if (bytes.starts_with("PERFILE")) return "it is a recording made by perf";
  if (bytes.starts_with("\177ELF")) return "it is an executable or a library";
  if (bytes.starts_with("{") || bytes.starts_with("[")) return "it looks like JSON";
  if (bytes.starts_with("<")) return "it looks like HTML or XML";
  if (bytes.substr(1).starts_with("CPROF") || bytes.starts_with("\uFFFDCPROF")) {
    return "its magic number was altered, perhaps by a transfer as text";
  }
  return "it does not start with the .cprof magic number";
}

}  // namespace

void append_file_header(std::string& out) {
  out += kFileMagic;
  append_u32(out, kFormatVersion);
}

void append_chunk(std::string& out, std::string_view message) {
  std::string payload(ZSTD_compressBound(message.size()), '\0');
  const std::size_t size = ZSTD_compress(payload.data(), payload.size(), message.data(),
                                         message.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw Error(std::string("zstd: ") + ZSTD_getErrorName(size));
  payload.resize(size);

  const std::size_t header = out.size();
  out += kChunkMagic;
  append_u32(out, payload.size());
  append_u32(out, message.size());
  append_u32(out, checksum(payload));
  append_u32(out, checksum(std::string_view(out).substr(header)));
  out += payload;
}

void check_file_header(std::string_view bytes) {
  if (bytes.empty()) throw Error("the file is empty");
  if (!kFileMagic.starts_with(bytes.substr(0, kFileMagic.size()))) {
    throw Error("not a Cofactor profile: " + std::string(foreign_kind(bytes)));
  }
  if (bytes.size() < kFileHeaderBytes)
    throw Error("the file is cut short (truncated) in its header");
  const std::uint32_t version = load_u32(bytes, kFileMagic.size());
  if (version == 0) throw Error("the header is corrupt: there is no format version 0");
  if (version > kFormatVersion) {
    throw Error("the file has format version " + std::to_string(version) +
                ", which is newer than this program's version " + std::to_string(kFormatVersion) +
                "; upgrade cofactor to read it");
  }
}

ChunkScanner::ChunkScanner(std::string_view file) : file_(file), offset_(kFileHeaderBytes) {}

std::optional<ChunkScanner::Step> ChunkScanner::next() {
  if (offset_ >= file_.size()) return std::nullopt;
  Step step;
  step.offset = offset_;
  step.problem = expand_chunk();
  if (step.problem.empty()) step.message = message_;
  return step;
}

// Moves past the chunk at offset_. Returns what is wrong with it, or fills message_.
std::string ChunkScanner::expand_chunk() {
  const std::size_t start = offset_;
  const std::string_view rest = file_.substr(start);
  if (rest.size() < kChunkHeaderBytes) {
    offset_ = file_.size();
    return "is cut short (truncated): the file ends in its header";
  }
  const std::size_t stored = load_u32(rest, 4);
  const std::size_t expanded = load_u32(rest, 8);
  if (rest.starts_with(kChunkMagic) && (stored > kMaxChunkBytes || expanded > kMaxChunkBytes)) {
    seek_chunk(start + 1);
    return "is corrupt: it claims a size of " + std::to_string(std::max(stored, expanded)) +
           " bytes, and the limit is " + std::to_string(kMaxChunkBytes);
  }
  if (!starts_with_chunk_header(rest)) {
    seek_chunk(start + 1);
    return "is corrupt: its header fails its checksum";
  }
  const std::string_view payload = rest.substr(kChunkHeaderBytes, stored);
  if (payload.size() < stored) {
    seek_chunk(start + 1);
    return "is cut short (truncated): the file holds " + std::to_string(payload.size()) +
           " of its " + std::to_string(stored) + " bytes";
  }
  offset_ = start + kChunkHeaderBytes + stored;
  if (checksum(payload) != load_u32(rest, 12)) {
    // If bytes went missing, the next chunk starts inside what this one claims.
    if (++failed_checksums_ <= kMaxPayloadsSearched) seek_chunk(start + 1);
    return "is corrupt: its contents fail their checksum";
  }
  if (ZSTD_getFrameContentSize(payload.data(), payload.size()) != expanded) {
    return "is corrupt: it is not a zstd frame of the size that it claims";
  }
  message_.resize(expanded);
  if (ZSTD_decompress(message_.data(), expanded, payload.data(), stored) != expanded) {
    return "is corrupt: it does not decompress";
  }
  return {};
}

void ChunkScanner::seek_chunk(std::size_t from) {
  std::size_t at = file_.find(kChunkMagic, from);
  while (at != std::string_view::npos && !starts_with_chunk_header(file_.substr(at))) {
    at = file_.find(kChunkMagic, at + 1);
  }
  offset_ = std::min(at, file_.size());
}

}  // namespace cofactor::proto
