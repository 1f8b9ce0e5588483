#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "proto/builder.hpp"
#include "proto/profile.hpp"

namespace cofactor::tools {

// Lays profiles end to end on one timeline. Each keeps its own threads and GPUs, and weights are
// times, so the runs may have been sampled at different rates.
class Merger {
 public:
  void add(const proto::Profile& profile);
  proto::Profile finish();

 private:
  void add_info(const proto::Profile& profile);

  proto::Builder out_;
  std::vector<std::string> commands_;
  std::vector<std::string> hosts_;
  std::vector<std::string> clock_sources_;
  std::int64_t total_weight_ = 0;
};

}  // namespace cofactor::tools
