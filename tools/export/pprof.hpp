#pragma once

#include <string>

#include "proto/profile.hpp"
#include "tools/report/selection.hpp"

namespace cofactor::tools {

// The gzipped pprof form of the selected events, ready for a file or an HTTP body.
std::string to_pprof(const proto::Profile& profile, const Selection& selection = {});

}  // namespace cofactor::tools
