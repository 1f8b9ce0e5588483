#pragma once

#include "proto/profile.hpp"
#include "tools/report/selection.hpp"
#include "tools/report/text.hpp"

namespace cofactor::tools {

// Sorted lines such as `main;parse 42`, for flame graph tools. Weights are nanoseconds or bytes.
void write_collapsed(const proto::Profile& profile, const Selection& selection, const Sink& sink);

}  // namespace cofactor::tools
