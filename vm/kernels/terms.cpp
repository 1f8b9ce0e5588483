#include "vm/kernels/terms.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "vm/model/errors.hpp"
#include "vm/model/numbers.hpp"
#include "vm/model/vocabulary.hpp"

namespace cofactor::vm::kernels {
namespace {

bool is_real_value(Value value) {
  return value.is_integer() || value.is(kFloat) || value.is(kRatio);
}

}  // namespace

Sort common_sort(Sort a, Sort b) {
  if (a == b) return a;
  if (a == Sort::kBoolean || b == Sort::kBoolean) {
    throw Obstacle{
        "it mixes numbers and truth values, which no GPU array can hold together. If the result "
        "may be f, give a number instead, as `0 or` does",
        true};
  }
  const Sort wider = std::max(a, b);
  return wider == Sort::kFloat ? Sort::kMixed : wider;
}

Sort sort_of_type(gpu::Type type) {
  switch (gpu::kind_of(type)) {
    case gpu::Kind::kBool:
      return Sort::kBoolean;
    case gpu::Kind::kInteger:
      return type == gpu::Type::kUint64 ? Sort::kUnsigned : Sort::kInteger;
    case gpu::Kind::kReal:
      return Sort::kFloat;
    default:
      return Sort::kComplex;
  }
}

Sort sort_of_number(Value number) {
  if (number.is_fixnum()) return Sort::kInteger;
  if (number.is(kFloat)) return Sort::kFloat;
  if (number.is(kRatio)) return Sort::kMixed;
  const IntegerView view(number);
  return mpz_fits_slong_p(view.get()) != 0 ? Sort::kInteger : Sort::kUnsigned;
}

double to_double(Value number) {
  if (number.is(kFloat)) return number.as_float();
  const bool is_ratio = number.is(kRatio);
  return quotient_as_double(IntegerView(is_ratio ? slot(number, 0) : number).get(),
                            IntegerView(is_ratio ? slot(number, 1) : Value::fixnum(1)).get());
}

Term make_term(TermParts parts) { return std::make_shared<const TermParts>(std::move(parts)); }

Term literal_term(Value value, uint32_t scope) {
  constexpr int64_t kLargestCounterStart = 1 << 20;
  TermParts parts{.constant = Constant::of(value), .scope = scope};
  if (value.is_fixnum() && std::abs(value.as_fixnum()) <= kLargestCounterStart) {
    parts.sort = Sort::kCounter;
  } else if (is_real_value(value)) {
    parts.sort = sort_of_number(value);
  }
  if (value.is_integer() && to_double(value) >= 0) {
    parts.width = parts.sort == Sort::kUnsigned ? kFullWidth
                                                : static_cast<int>(std::bit_width(low_bits(value)));
  }
  return make_term(std::move(parts));
}

Term number_term(Sort sort, std::string text, int width) {
  if (sort == Sort::kUnsigned) width = kFullWidth;
  return make_term(
      {.kind = TermParts::kNumber, .text = std::move(text), .sort = sort, .width = width});
}

Term boolean_term(std::string text) {
  return make_term(
      {.kind = TermParts::kChoice,
       .text = std::move(text),
       .options = {{kFalseTag, literal_term({})}, {kTrueTag, literal_term(true_value())}}});
}

bool is_real(const Term& term) {
  return term->kind == TermParts::kNumber ||
         (term->kind == TermParts::kLiteral && is_real_value(term->value()));
}

TypeId State::type_of(const Term& term) const {
  if (term->kind == TermParts::kObject) return object(term).type;
  if (term->kind == TermParts::kLiteral) return term->value().type();
  return is_integer(term->sort) ? kFixnum : kFloat;
}

Term Names::add_object(State& state, Object object) {
  const int id = next_number();
  state.objects[id] = std::make_shared<const Object>(std::move(object));
  return make_term({.kind = TermParts::kObject, .object = id});
}

int Names::tag_of(const Term& option, const State& state) {
  std::string key = option->text;
  if (option->kind == TermParts::kObject) {
    const Object& object = state.object(option);
    if (object.type == kComplex) return kNumberTag;
    key = fmt::format("{} with {}", object.type, object.slots.size());
  } else if (is_real(option)) {
    return kNumberTag;
  } else if (option->kind == TermParts::kLiteral) {
    if (option->value().is_false()) return kFalseTag;
    if (option->value() == true_value()) return kTrueTag;
    key = std::to_string(option->constant.bits);
  }
  return tags_.try_emplace(key, kNumberTag + 1 + static_cast<int>(tags_.size())).first->second;
}

std::string Names::c_type(Sort sort) const {
  switch (sort) {
    case Sort::kBoolean:
      return "bool";
    case Sort::kCounter:
      return "int";
    case Sort::kInteger:
      return "int64_t";
    case Sort::kUnsigned:
      return "uint64_t";
    case Sort::kMixed:
      return fmt::format("cf::Mixed<{}>", gpu::info(precision_).c_name);
    case Sort::kComplex:
      return fmt::format("complex<{}>", gpu::info(precision_).c_name);
    default:
      return gpu::info(precision_).c_name;
  }
}

std::string Names::real_text(double value) const {
  const bool is_single = precision_ == gpu::Type::kFloat32;
  if (is_single) value = static_cast<float>(value);
  const char* suffix = is_single ? "f" : "";
  if (std::isnan(value)) return fmt::format("(0.0{0} / 0.0{0})", suffix);
  if (std::isinf(value)) return fmt::format("({1}1.0{0} / 0.0{0})", suffix, value < 0 ? "-" : "");
  std::string text =
      is_single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return std::signbit(value) ? "(" + text + suffix + ")" : text + suffix;
}

std::string Names::is_exact(const Term& number) {
  if (is_mixed(number)) return number->text + ".is_exact";
  return number->sort == Sort::kFloat ? "false" : "true";
}

std::string Names::mixed(const std::string& value, const std::string& is_exact) const {
  return fmt::format("{}{{{}, {}}}", c_type(Sort::kMixed), value, is_exact);
}

std::string Names::as(Sort sort, const Term& number) const {
  if (number->kind == TermParts::kNumber && number->sort == sort) return number->text;
  if (sort == Sort::kMixed) return mixed(as(Sort::kFloat, number), is_exact(number));
  if (is_mixed(number)) return as(sort, number_term(Sort::kFloat, number->text + ".value"));
  if (number->kind != TermParts::kLiteral) return fmt::format("{}({})", c_type(sort), number->text);
  const Value value = number->value();
  if (!is_integer(sort)) return real_text(to_double(value));
  if (!value.is_integer()) return fmt::format("{}({})", c_type(sort), real_text(to_double(value)));
  if (number->sort == Sort::kUnsigned && mpz_fits_ulong_p(IntegerView(value).get()) == 0) {
    throw Obstacle{fmt::format("the integer {:.40} needs more than 64 bits", describe(value))};
  }
  const auto bits = static_cast<int64_t>(low_bits(value));
  if (sort == Sort::kUnsigned) return fmt::format("{}ull", low_bits(value));
  if (bits == INT64_MIN) return "LLONG_MIN";
  const std::string text = fmt::format("{}{}", bits, sort == Sort::kCounter ? "" : "ll");
  return bits < 0 ? "(" + text + ")" : text;
}

}  // namespace cofactor::vm::kernels
