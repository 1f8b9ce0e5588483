#include "tools/serve/endpoint.hpp"

#include <charconv>
#include <stdexcept>

namespace cofactor::tools {

Endpoint parse_endpoint(std::string_view text) {
  auto refusal = [&](const char* reason) {
    return std::runtime_error("--listen " + std::string(text) + ": " + reason);
  };
  Endpoint endpoint;
  std::string_view port = text;
  if (size_t colon = text.rfind(':'); colon != std::string_view::npos) {
    std::string_view host = text.substr(0, colon);
    port = text.substr(colon + 1);
    if (host.starts_with('[') && host.ends_with(']')) {
      host = host.substr(1, host.size() - 2);
    } else if (host.find(':') != std::string_view::npos) {
      throw refusal("an IPv6 address goes in brackets, as in [::1]:6060");
    }
    if (!host.empty()) endpoint.host = host;
  }
  auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), endpoint.port);
  if (error != std::errc() || end != port.data() + port.size()) {
    throw refusal("expected [HOST:]PORT, with a port from 0 to 65535");
  }
  return endpoint;
}

}  // namespace cofactor::tools
