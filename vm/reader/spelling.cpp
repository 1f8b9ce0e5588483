#include "vm/reader/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "vm/reader/library.hpp"

namespace cofactor::vm {
namespace {

constexpr size_t kLongestGuess = 64;

// Swapping two neighbours counts as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + static_cast<size_t>(a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

NearestName::NearestName(std::string_view name)
    : name_(name),
      best_score_(name.size() < 2 || name.size() > kLongestGuess ? 0 : 2 * (name.size() / 4) + 4) {}

bool NearestName::offer(std::string_view candidate, bool is_favoured) {
  auto [shorter, longer] = std::minmax({name_.size(), candidate.size()});
  if (2 * (longer - shorter) >= best_score_) return false;
  size_t score = 2 * edit_distance(name_, candidate) + static_cast<size_t>(!is_favoured);
  if (score >= best_score_) return false;
  best_score_ = score;
  return true;
}

std::string typing_hint(std::string_view token) {
  auto has = [&](std::string_view part) { return token.find(part) != std::string_view::npos; };
  if (has("\u00a0")) return "It holds a no-break space: type a plain one";
  if (has("\u201c") || has("\u201d")) return "A string needs plain quotes, not curly ones";
  if (token.size() < 2) return {};
  bool opens = token.starts_with('[') || token.starts_with('{');
  bool closes = token.ends_with(']') || token.ends_with('}');
  if (opens != closes && !has("..") && !has(",")) {
    return fmt::format("{} needs spaces around it", opens ? token.front() : token.back());
  }
  if (token.ends_with(';')) return "; needs a space before it";
  return {};
}

std::string vocabulary_hint(std::string_view name) {
  NearestName nearest(name);
  std::string best;
  for (const std::string& candidate : library_vocabularies()) {
    // Vocabularies have moved, as math.ranges did to ranges.
    if (name.ends_with("." + candidate) || nearest.offer(candidate)) best = candidate;
  }
  return best.empty() ? best : fmt::format("Did you mean {}?", best);
}

}  // namespace cofactor::vm
