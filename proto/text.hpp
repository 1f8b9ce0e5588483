#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cofactor::proto {

bool is_utf8(std::string_view text);

// Replaces each byte that is not part of a character with U+FFFD, and stops before the first
// character that would pass `max_bytes`.
std::string to_utf8(std::string_view text, std::size_t max_bytes = std::string::npos);

}  // namespace cofactor::proto
