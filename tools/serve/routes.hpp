// What each request means, apart from sockets. docs/fleets.md lists the routes.
#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "tools/report/selection.hpp"

namespace cofactor::tools {

inline constexpr int kDefaultWindowSeconds = 30;
inline constexpr int kMaxWindowSeconds = 300;

struct ProfileRequest {
  Metric metric = Metric::kCpu;
  int seconds = kDefaultWindowSeconds;
};

struct TextReply {
  int status = 200;
  std::string text;
};

std::variant<ProfileRequest, TextReply> route(std::string_view method, std::string_view target);

}  // namespace cofactor::tools
