#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "proto/profile.hpp"
#include "tools/report/document.hpp"
#include "tools/report/selection.hpp"

namespace cofactor::tools {

// Which rows of a table are shown.
struct RowLimits {
  double threshold_percent = 0;
  std::size_t max_rows = 0;     // 0 is no limit.
  std::uint32_t max_depth = 0;  // Of a tree; 0 is no limit.
};

// With no view asked for, the report is the summary.
struct ReportOptions {
  bool flat = false;
  bool top_down = false;
  bool bottom_up = false;
  bool gpu = false;
  std::vector<std::string> lines{};  // Words, as NAME or VOCABULARY:NAME.
  bool sort_by_total = false;
  // Leaves out what would only take up room, and folds direct recursion in trees.
  bool for_people = false;
  RowLimits limits{};
};

// Throws std::runtime_error if the selection or the options name what the profile does not have.
Document make_report(const proto::Profile& profile, const Selection& selection,
                     const ReportOptions& options);

}  // namespace cofactor::tools
