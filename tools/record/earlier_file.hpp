#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace cofactor::tools {

// What a path held before a recording. A program that is slow to load is streamed to the file
// before anyone knows that it will start; if it then does not, this undoes that.
class EarlierFile {
 public:
  // Make it before the recording creates the file.
  explicit EarlierFile(const std::string& path);

  void keep();
  // Does nothing unless the file was kept. Throws std::runtime_error.
  void restore();
  void forget() { contents_.reset(); }

 private:
  std::filesystem::path path_;
  std::filesystem::file_type type_;
  std::optional<std::string> contents_;
};

}  // namespace cofactor::tools
