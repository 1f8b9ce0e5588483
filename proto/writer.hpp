#pragma once

#include <memory>
#include <string>

#include "proto/builder.hpp"
#include "proto/format.hpp"
#include "proto/profile.hpp"

namespace cofactor::proto {

struct WriteOptions {
  bool include_source = true;
};

// Streams a recording to a file, so that whatever has been flushed survives the process.
class Writer {
 public:
  // Throws Error if `path` cannot be written. An existing file stays untouched until the first
  // flush, and a file made here is removed again if there never is one.
  explicit Writer(const std::string& path, WriteOptions options = {});
  ~Writer();  // Writes nothing, so it is safe in a forked child.
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  // Appends what `builder` has gained since the last flush, and clears its events. Always pass the
  // same builder. If the write fails, as on a full disk, the file keeps its whole chunks, the
  // events are counted as lost, and the result is false; a later flush tries again.
  bool flush(Builder& builder);
  // The last flush. It marks the file as complete.
  bool finish(Builder& builder);
  // Why the latest failed flush failed.
  const std::string& error() const;

 private:
  struct Stream;
  std::unique_ptr<Stream> stream_;
};

// The bytes of a complete file.
std::string encode(const Profile& profile, WriteOptions options = {});

// Writes a complete file, which replaces `path` only once it is whole. Throws Error.
void write_file(const std::string& path, const Profile& profile, WriteOptions options = {});

}  // namespace cofactor::proto
