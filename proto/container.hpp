// The framing around chunks: headers, checksums and compression. It knows nothing of their
// contents.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace cofactor::proto {

void append_file_header(std::string& out);
void append_chunk(std::string& out, std::string_view message);

// Throws Error, saying what the file is instead, unless `bytes` starts as a profile of our version.
void check_file_header(std::string_view bytes);

// Walks the chunks of a file whose header has been checked, and steps over damage.
class ChunkScanner {
 public:
  struct Step {
    std::size_t offset = 0;
    std::string_view message;  // Good until the next call.
    std::string problem;       // If not empty, there is no message.
  };

  explicit ChunkScanner(std::string_view file);
  std::optional<Step> next();
  std::size_t offset() const { return offset_; }

 private:
  std::string expand_chunk();
  void seek_chunk(std::size_t from);

  std::string_view file_;
  std::size_t offset_;
  std::string message_;
  int failed_checksums_ = 0;
};

}  // namespace cofactor::proto
