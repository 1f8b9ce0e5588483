#pragma once

#include "proto/profile.hpp"
#include "tools/report/selection.hpp"
#include "tools/report/text.hpp"

namespace cofactor::tools {

// Chrome trace JSON, for Perfetto: the sampled stacks of each thread, a track for each GPU stream,
// and a flow from each launch to the work that it caused.
void write_trace(const proto::Profile& profile, const Selection& selection, const Sink& sink);

}  // namespace cofactor::tools
