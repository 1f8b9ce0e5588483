// HTTP/1.1 messages, with Boost.Beast kept out of every other file.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cofactor::tools {

inline constexpr size_t kMaxRequestBytes = 8192;

struct RequestHead {
  bool complete = false;
  std::string error;  // Empty unless the request is malformed or too long.
  std::string method;
  std::string target;
};

// Reads the bytes that a client has sent so far.
RequestHead parse_request_head(std::string_view bytes);

std::string profile_response(std::string_view gzipped_pprof);
std::string text_response(int status, std::string_view text);

}  // namespace cofactor::tools
