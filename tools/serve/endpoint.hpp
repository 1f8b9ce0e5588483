#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cofactor::tools {

struct Endpoint {
  std::string host = "127.0.0.1";
  uint16_t port = 0;  // 0 lets the system choose.
};

// Reads [HOST:]PORT, where an IPv6 host is in brackets. Throws std::runtime_error.
Endpoint parse_endpoint(std::string_view text);

}  // namespace cofactor::tools
