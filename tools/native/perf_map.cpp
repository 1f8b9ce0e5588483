#include "tools/native/perf_map.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <charconv>
#include <optional>

#include "tools/serve/descriptor.hpp"

namespace cofactor::tools {
namespace {

constexpr size_t kMaxMapLineBytes = 4096;

// Takes a number and the spaces after it from the front of `text`.
std::optional<uintptr_t> take_hex(std::string_view& text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  uintptr_t number = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, 16);
  size_t digits = end - text.data();
  size_t next = text.find_first_not_of(" \t", digits);
  if (error != std::errc() || next == digits || next == std::string_view::npos) return {};
  text.remove_prefix(next);
  return number;
}

}  // namespace

PerfMap::PerfMap(std::string path, uid_t owner, time_t not_before)
    : path_(std::move(path)), owner_(owner), not_before_(not_before) {}

std::string PerfMap::name_of(uintptr_t address) {
  read_new_lines();
  auto after = ranges_.upper_bound(address);
  if (after == ranges_.begin()) return "";
  const Range& range = std::prev(after)->second;
  return address < range.end ? range.name : "";
}

void PerfMap::read_new_lines() {
  // Anyone can write in /tmp, so only a plain file of the process's own user is believed.
  struct stat status {};
  if (lstat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      (status.st_uid != owner_ && status.st_uid != 0) || status.st_mtime < not_before_ ||
      status.st_size == bytes_read_) {
    return;
  }
  if (status.st_size < bytes_read_) {
    bytes_read_ = 0;
    partial_line_.clear();
  }
  Descriptor file(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  char block[1 << 14];
  while (bytes_read_ < status.st_size) {
    ssize_t count = pread(file.get(), block, sizeof block, bytes_read_);
    if (count <= 0) return;
    bytes_read_ += count;
    for (char letter : std::string_view(block, count)) {
      if (letter == '\n') {
        add_line(partial_line_);
        partial_line_.clear();
      } else if (letter != '\r' && partial_line_.size() < kMaxMapLineBytes) {
        partial_line_ += letter;
      }
    }
  }
}

void PerfMap::add_line(std::string_view line) {
  std::optional<uintptr_t> start = take_hex(line);
  std::optional<uintptr_t> size = start ? take_hex(line) : std::nullopt;
  if (!size || *start + *size <= *start) return;
  uintptr_t end = *start + *size;
  cut_at(*start);
  cut_at(end);
  ranges_.erase(ranges_.lower_bound(*start), ranges_.lower_bound(end));
  ranges_[*start] = {end, std::string(line)};
}

// Splits the range that spans `address`, if there is one.
void PerfMap::cut_at(uintptr_t address) {
  auto after = ranges_.lower_bound(address);
  if (after == ranges_.begin()) return;
  Range& range = std::prev(after)->second;
  if (range.end <= address) return;
  ranges_[address] = range;
  range.end = address;
}

}  // namespace cofactor::tools
