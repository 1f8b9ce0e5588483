#pragma once

#include <cstdint>
#include <vector>

#include "cofactor/profiler.h"
#include "proto/profile.hpp"

namespace cofactor::profiler {

// A profile's samples in time order, each with a slice of one vector of frames. Equal stacks share
// a slice, and a stack that called another shares the end of that one's. Folded frames are left
// out.
struct FlatBuffer {
  std::vector<cofactor_sample> samples;
  std::vector<proto::FrameId> frames;
};

FlatBuffer flatten(const proto::Profile& profile);

}  // namespace cofactor::profiler
