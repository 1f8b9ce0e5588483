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
  // A product is seldom as large as it may be, so it gives way to a sign.
  const bool is_arithmetic = word == "+" || word == "*";
  if (std::max(a, b) >= (is_arithmetic ? kMeantUnsigned : kFullWidth)) {
    return is_negative_literal(first) || is_negative_literal(second) ? kMayBeNegative
                                                                     : std::max(a, b);
  }
  if (a == kMayBeNegative || b == kMayBeNegative) return kMayBeNegative;
  if (std::max(a, b) == kFullWidth) return kFullWidth;
  if (word == "*") return std::min(a + b, kFullWidth);
  if (word != "+") return std::max(a, b);
  return std::max(a, b) < kSignedWidth ? std::max(a, b) + 1 : kMayBeNegative;
}

int width_of_shift(int width, const Term& distance) {
  if (width == kMayBeNegative) return width;
  if (!is_literal(distance, kFixnum)) return width >= kFullWidth ? width : kMayBeNegative;
  const int64_t bits = std::min(width, kFullWidth) + distance->value().as_fixnum();
  return bits >= kFullWidth ? std::max(width, kFullWidth)
                            : static_cast<int>(std::max<int64_t>(bits, 0));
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
  if (word == "bitand" && second->kind == TermParts::kLiteral && b >= kFullWidth) return b;
  if (word == "bitand") return has_sign ? std::max(a, b) : std::min(a, b);
  if (word == "min") return std::min(a, b);
  if (word == "max")
    return has_sign && std::max(a, b) < kFullWidth ? kMayBeNegative : std::max(a, b);
  if (word == "mod") return std::min(a, b == kMayBeNegative ? kSignedWidth : b);
  if (word == "/i" && second->kind == TermParts::kLiteral && b > 1)
    return std::min(a, kSignedWidth);
  return a >= kFullWidth ? a : kMayBeNegative;
}

int common_width(int first, int second) {
  constexpr int kHalfWidth = kFullWidth / 2;
  const int wider = std::max(first, second);
  if (first == second || wider >= kFullWidth) return wider;
  return std::min(first, second) != kMayBeNegative && wider <= kHalfWidth ? kHalfWidth
                                                                          : kMayBeNegative;
}

int width_of_type(gpu::Type type) {
  if (type == gpu::Type::kUint64) return kMeantUnsigned;
  return gpu::is_unsigned(type) ? 8 * gpu::size_of(type) : kMayBeNegative;
}

}  // namespace cofactor::vm::kernels
