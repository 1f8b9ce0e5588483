#include "vm/kernels/integer_widths.hpp"

#include <algorithm>

namespace cofactor::vm::kernels {
namespace {

// The most bits that a signed integer's magnitude has.
constexpr int kSignedWidth = kFullWidth - 1;

bool is_negative_literal(const Term& term) {
  return term->kind == TermParts::kLiteral && to_double(term->value()) < 0;
}

// For the words whose result is negative only if an operand is.
int width_of_growth(std::string_view word, const Term& first, const Term& second) {
  const int a = first->width;
  const int b = second->width;
  if (a == kFullWidth || b == kFullWidth) {
    return is_negative_literal(first) || is_negative_literal(second) ? kMayBeNegative : kFullWidth;
  }
  if (a == kMayBeNegative || b == kMayBeNegative) return kMayBeNegative;
  if (word == "*") return std::min(a + b, kFullWidth);
  if (word != "+") return std::max(a, b);
  return std::max(a, b) < kSignedWidth ? std::max(a, b) + 1 : kMayBeNegative;
}

int width_of_shift(int width, const Term& distance) {
  if (width == kMayBeNegative) return width;
  if (!is_literal(distance, kFixnum)) return width == kFullWidth ? width : kMayBeNegative;
  return static_cast<int>(
      std::clamp<int64_t>(width + distance->value().as_fixnum(), 0, kFullWidth));
}

}  // namespace

int width_of_result(std::string_view word, const Term& first, const Term& second) {
  const int a = first->width;
  const int b = second->width;
  const bool has_sign = a == kMayBeNegative || b == kMayBeNegative;
  if (word == "+" || word == "*" || word == "bitor" || word == "bitxor") {
    return width_of_growth(word, first, second);
  }
  if (word == "-" || word == "neg") return kMayBeNegative;
  if (word == "shift") return width_of_shift(a, second);
  // `64 bits` says that what follows may use them all.
  if (word == "bitand" && second->kind == TermParts::kLiteral && b == kFullWidth) return b;
  if (word == "bitand") return has_sign ? std::max(a, b) : std::min(a, b);
  if (word == "min") return std::min(a, b);
  if (word == "max")
    return has_sign && std::max(a, b) < kFullWidth ? kMayBeNegative : std::max(a, b);
  if (word == "mod") return std::min(a, b == kMayBeNegative ? kSignedWidth : b);
  if (word == "/i" && second->kind == TermParts::kLiteral && b > 1)
    return std::min(a, kSignedWidth);
  return a == kFullWidth ? a : kMayBeNegative;
}

int common_width(int first, int second, Meeting meeting) {
  constexpr int kHalfWidth = kFullWidth / 2;
  const int wider = std::max(first, second);
  if (first == second || wider == kFullWidth) return wider;
  if (std::min(first, second) == kMayBeNegative) return kMayBeNegative;
  if (meeting == Meeting::kOfBranches) return wider;
  const bool keeps_growing =
      meeting == Meeting::kOfLaterTurns && second > first && second != kHalfWidth;
  return wider > kHalfWidth || keeps_growing ? kMayBeNegative : wider;
}

int width_of_type(gpu::Type type) {
  return gpu::is_unsigned(type) ? 8 * gpu::size_of(type) : kMayBeNegative;
}

}  // namespace cofactor::vm::kernels
