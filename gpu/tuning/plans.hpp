#pragma once

#include <functional>
#include <span>
#include <vector>

namespace cofactor::gpu {

class Stream;

constexpr double kDefaultSlack = 0.5;

// The plans worth measuring, in their given order: those whose occupancy is above 0 and at least
// `slack` times the best. Throws if no plan is valid.
std::vector<int> shortlist_plans(std::span<const double> occupancies, double slack);

// The shortlisted plan whose work takes the GPU least time, in the best of a few attempts.
int fastest_plan(Stream& stream, std::span<const double> occupancies,
                 const std::function<void(int plan)>& queue_work);

}  // namespace cofactor::gpu
