// Files that are never left half written, and errors that name the path and the cause.
#pragma once

#include <string>
#include <string_view>

namespace cofactor::proto {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  ~Descriptor() { reset(-1); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  void reset(int fd);
  int get() const { return fd_; }

 private:
  int fd_;
};

// "cannot VERB PATH: " and the meaning of an errno value.
std::string describe_failure(std::string_view verb, const std::string& path, int error);

// Returns 0 or an errno value. A closed pipe or a limit on file size gives an error, not a signal.
int write_all(int fd, std::string_view bytes);

// Takes the place of `path` on commit(), and vanishes without it. A path that is not a regular
// file, such as /dev/stdout, is written directly. Each step throws Error if it fails.
class ReplacementFile {
 public:
  explicit ReplacementFile(const std::string& path);
  ~ReplacementFile();
  ReplacementFile(const ReplacementFile&) = delete;
  ReplacementFile& operator=(const ReplacementFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  std::string path_;
  std::string target_;  // With links followed.
  std::string temporary_;
  Descriptor file_;
};

}  // namespace cofactor::proto
