// What the tables of steps and the findings both need, worked out once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/report/gpu_idle.hpp"
#include "tools/report/places.hpp"
#include "tools/report/steps.hpp"
#include "tools/report/weights.hpp"

namespace cofactor::tools {

class SteadyState {
 public:
  explicit SteadyState(const Subject& whole);  // Which must outlive it.

  // The selected steps of a GPU program, or else all that was selected.
  const Subject& subject() const { return narrowed_ ? *narrowed_ : whole_; }
  const Subject& whole() const { return whole_; }
  bool is_narrowed() const { return narrowed_.has_value(); }

  std::vector<Steps> runs;
  std::vector<Interval> selected_steps;  // The steady ones that lie wholly in the time range.
  std::vector<proto::FrameId> own_frames;
  std::vector<DeviceUse> devices;
  std::int64_t gpus = 1;     // The devices in use during a step, or else at all; at least 1.
  std::int64_t busy_ns = 0;  // Both are sums over the devices.
  std::int64_t idle_ns = 0;
  std::vector<Weight> idle_weights;

  Places no_costs() const { return {subject(), own_frames}; }
  // The user's functions that ran while a GPU sat idle.
  std::vector<Place> idle_causes() const;

 private:
  const Subject& whole_;
  std::optional<Subject> narrowed_;
};

}  // namespace cofactor::tools
