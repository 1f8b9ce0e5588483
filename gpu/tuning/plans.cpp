#include "gpu/tuning/plans.hpp"

#include <algorithm>
#include <limits>

#include "gpu/runtime/stream.hpp"

namespace cofactor::gpu {

std::vector<int> shortlist_plans(std::span<const double> occupancies, double slack) {
  if (!(slack >= 0 && slack <= 1)) refuse("the slack must be from 0 to 1, not {}", slack);
  double best = 0;
  for (const double occupancy : occupancies) best = std::max(best, occupancy);
  std::vector<int> plans;
  for (int plan = 0; plan < std::ssize(occupancies); ++plan) {
    if (occupancies[plan] > 0 && occupancies[plan] >= slack * best) plans.push_back(plan);
  }
  if (plans.empty()) refuse("none of the {} plans is valid", occupancies.size());
  return plans;
}

int fastest_plan(Stream& stream, std::span<const double> occupancies,
                 const std::function<void(int plan)>& queue_work) {
  constexpr int kAttempts = 2;
  const std::vector<int> plans = shortlist_plans(occupancies, kDefaultSlack);
  int fastest = plans.front();
  double least = std::numeric_limits<double>::infinity();
  for (const int plan : plans) {
    for (int attempt = 0; attempt < kAttempts && plans.size() > 1; ++attempt) {
      const Event start(stream, true);
      queue_work(plan);
      const double seconds = Event(stream, true).seconds_since(start);
      if (seconds < least) fastest = plan;
      least = std::min(least, seconds);
    }
  }
  return fastest;
}

}  // namespace cofactor::gpu
