// `cofactor record FILE.factor`: runs the program in this process, under a streaming session.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profiler/collector/recording.hpp"
#include "tools/serve/endpoint.hpp"

namespace cofactor::tools {

// With an empty path in `options`, writes no file and only serves `listen`. The process ends as the
// program does. Throws std::runtime_error, having changed no file, if recording cannot start.
[[noreturn]] void record_script(const std::vector<std::string>& program,
                                const profiler::RecordingOptions& options,
                                const std::optional<Endpoint>& listen);

}  // namespace cofactor::tools
