#include "tools/serve/routes.hpp"

#include <charconv>

namespace cofactor::tools {
namespace {

constexpr const char* kRouteList =
    "/debug/pprof/profile?seconds=N  CPU time\n"
    "/debug/pprof/gpu?seconds=N      GPU time, on the stacks that launched the work";

std::string_view query_value(std::string_view query, std::string_view key_and_equals) {
  while (!query.empty()) {
    std::string_view pair = query.substr(0, query.find('&'));
    if (pair.starts_with(key_and_equals)) return pair.substr(key_and_equals.size());
    query.remove_prefix(std::min(query.size(), pair.size() + 1));
  }
  return {};
}

// As in Go's server, a number that is absent, unreadable or below 1 means the default.
int window_seconds(std::string_view text) {
  int seconds = 0;
  auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (end != text.data() + text.size() || text.starts_with('-')) return kDefaultWindowSeconds;
  if (error == std::errc::result_out_of_range) return kMaxWindowSeconds + 1;
  return seconds < 1 ? kDefaultWindowSeconds : seconds;
}

}  // namespace

std::variant<ProfileRequest, TextReply> route(std::string_view method, std::string_view target) {
  std::string_view path = target.substr(0, target.find('?'));
  std::string_view query = target.substr(std::min(target.size(), path.size() + 1));
  if (method != "GET") return TextReply{405, "only GET is served"};
  if (path == "/" || path == "/debug/pprof" || path == "/debug/pprof/") {
    return TextReply{200, kRouteList};
  }

  ProfileRequest request;
  if (path == "/debug/pprof/gpu") {
    request.metric = Metric::kGpu;
  } else if (path != "/debug/pprof/profile") {
    return TextReply{404, std::string("no such profile; there are:\n") + kRouteList};
  }
  request.seconds = window_seconds(query_value(query, "seconds="));
  if (request.seconds > kMaxWindowSeconds) {
    return TextReply{400, "seconds may be at most " + std::to_string(kMaxWindowSeconds)};
  }
  return request;
}

}  // namespace cofactor::tools
