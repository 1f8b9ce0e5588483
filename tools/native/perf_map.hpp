#pragma once

#include <sys/types.h>

#include <cstdint>
#include <ctime>
#include <map>
#include <string>
#include <string_view>

namespace cofactor::tools {

// The names that a JIT compiler gives its code in /tmp/perf-PID.map: lines of "START SIZE NAME",
// in hexadecimal. The file is read as it grows, and a later range replaces what it overlaps.
class PerfMap {
 public:
  // A file last written before `not_before` was left by an earlier process with the same id.
  PerfMap(std::string path, uid_t owner, time_t not_before);

  // Empty for an address that no line covers.
  std::string name_of(uintptr_t address);

 private:
  struct Range {
    uintptr_t end;
    std::string name;
  };

  void read_new_lines();
  void add_line(std::string_view line);
  void cut_at(uintptr_t address);

  std::string path_;
  uid_t owner_;
  time_t not_before_;
  off_t bytes_read_ = 0;
  std::string partial_line_;
  std::map<uintptr_t, Range> ranges_;
};

}  // namespace cofactor::tools
