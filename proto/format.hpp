// The container's constants and limits. docs/file-format.md describes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace cofactor::proto {

inline constexpr std::string_view kFileMagic = "\211CPROF\r\n";
inline constexpr std::uint32_t kFormatVersion = 1;
inline constexpr std::size_t kFileHeaderBytes = 12;
inline constexpr std::string_view kChunkMagic = "CHNK";
inline constexpr std::size_t kChunkHeaderBytes = 20;

inline constexpr std::size_t kMaxChunkBytes = std::size_t{16} << 20;  // Stored or expanded.
inline constexpr std::size_t kMaxChunkRows = 65'536;                  // Table entries and events.
inline constexpr std::size_t kMaxStringBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxNotes = 100;
inline constexpr std::size_t kMaxRemarkBytes = 16'384;             // A note, or a string of Info.
inline constexpr std::int64_t kMaxTimeNs = std::int64_t{1} << 60;  // 36 years.

// A file that cannot be read or written. The message names the file and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cofactor::proto
