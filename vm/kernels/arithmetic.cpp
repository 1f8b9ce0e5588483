// The words on real numbers that become C. Complex numbers reach these through the library's code.
#include <algorithm>

#include "vm/kernels/integer_widths.hpp"
#include "vm/kernels/translator.hpp"
#include "vm/model/sequences.hpp"
#include "vm/model/vocabulary.hpp"
#include "vm/runtime/entry.hpp"

namespace cofactor::vm::kernels {
namespace {

// How the sort of a result follows from those of the operands.
enum class Gives : uint8_t {
  kWidest,  // As for +: a float if either is one.
  kEither,  // It is one of the operands.
  kFirst,   // That of the first. The second is an integer.
  kBoolean,
  kInteger,  // Unsigned if its operand is.
  kSigned,   // An integer, whatever the operands are.
  kUnsigned,
  kFloat,
};

struct Formula {
  std::string_view word;
  Gives gives;
  // C, with {0} and {1} for the operands, and {2} and {3} for them in a form that compares truly.
  // Without the first, integers become mixed numbers. Without the second, a float is an error, and
  // a mixed number is taken for an integer.
  const char* on_integers;
  const char* on_floats;
};

constexpr Formula kFormulas[] = {
    {"+", Gives::kWidest, "cf::add({0}, {1})", "{0} + {1}"},
    {"-", Gives::kWidest, "cf::subtract({0}, {1})", "{0} - {1}"},
    {"*", Gives::kWidest, "cf::multiply({0}, {1})", "{0} * {1}"},
    {"/", Gives::kWidest, nullptr, "{0} / {1}"},
    {"/f", Gives::kFloat, nullptr, "{0} / {1}"},
    {"/i", Gives::kInteger, "cf::quotient({0}, {1})", "int64_t({0} / {1})"},
    {"mod", Gives::kWidest, "cf::modulo({0}, {1})", "fmod({0}, {1})"},
    {"neg", Gives::kWidest, "0 - uint64_t({0})", "-{0}"},
    {"abs", Gives::kWidest, "cf::magnitude({0})", "fabs({0})"},
    {"min", Gives::kEither, "{2} < {3} ? {0} : {1}", "{2} < {3} ? {0} : {1}"},
    {"max", Gives::kEither, "{2} > {3} ? {0} : {1}", "{2} > {3} ? {0} : {1}"},
    {"floor", Gives::kWidest, "{0}", "floor({0})"},
    {"ceiling", Gives::kWidest, "{0}", "ceil({0})"},
    {"truncate", Gives::kWidest, "{0}", "trunc({0}) + 0"},
    {"round", Gives::kWidest, "{0}", "round({0}) + 0"},
    {"natural-power", Gives::kFirst, "cf::natural_power({0}, {1})", "cf::natural_power({0}, {1})"},
    {"integer-power", Gives::kFirst, "cf::natural_power({0}, {1})", nullptr},
    {"<", Gives::kBoolean, "{2} < {3}", "{2} < {3}"},
    {"<=", Gives::kBoolean, "{2} <= {3}", "{2} <= {3}"},
    {">", Gives::kBoolean, "{2} > {3}", "{2} > {3}"},
    {">=", Gives::kBoolean, "{2} >= {3}", "{2} >= {3}"},
    {"number=", Gives::kBoolean, "{2} == {3}", "{2} == {3}"},
    {"bitand", Gives::kWidest, "{0} & {1}", nullptr},
    {"bitor", Gives::kWidest, "{0} | {1}", nullptr},
    {"bitxor", Gives::kWidest, "{0} ^ {1}", nullptr},
    {"shift", Gives::kFirst, "cf::shift({0}, {1})", nullptr},
    {"integer-bit-count", Gives::kSigned, "__popcll({0})", nullptr},
    {"integer-log2", Gives::kSigned, "63 - __clzll({0})", nullptr},
    {"(as-signed)", Gives::kSigned, "{0}", nullptr},
    {">integer", Gives::kInteger, "{0}", "int64_t({0})"},
    {">bignum", Gives::kInteger, "{0}", "int64_t({0})"},
    {">float", Gives::kFloat, nullptr, "{0}"},
    {"float-sqrt", Gives::kFloat, nullptr, "sqrt({0})"},
    {"float>bits", Gives::kInteger, nullptr, "__float_as_uint(float({0}))"},
    {"double>bits", Gives::kUnsigned, nullptr, "__double_as_longlong(double({0}))"},
    {"bits>float", Gives::kFloat, "__uint_as_float(unsigned({0}))", nullptr},
    {"bits>double", Gives::kFloat, "__longlong_as_double({0})", nullptr}};

// The functions of C's library that CUDA has too.
constexpr std::string_view kMathFunctions =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1"
    " fabs floor fmax fmin fmod hypot ldexp lgamma log log10 log1p log2 logb nearbyint pow rint"
    " round sin sinh sqrt tan tanh tgamma trunc ";

constexpr int kMathFunctionWeight = 30;

// The sort that the operands are converted to; empty if the formula does not take them.
std::optional<Sort> working_sort(const Formula& formula, Sort first, Sort second) {
  if (formula.gives == Gives::kFirst) second = first;
  const bool has_float = first == Sort::kFloat || second == Sort::kFloat;
  const Sort sort = std::max({first, second, Sort::kInteger});
  if (is_integer(sort)) return formula.on_integers != nullptr ? sort : Sort::kMixed;
  if (formula.on_floats != nullptr) return has_float ? Sort::kFloat : Sort::kMixed;
  return has_float ? std::nullopt : std::optional(Sort::kInteger);
}

// Whether an integer is unsigned is left to its width.
Sort result_sort(const Formula& formula, Sort working, const Term& first, const Term& second) {
  switch (formula.gives) {
    case Gives::kEither:
      return is_integer(working) ? Sort::kInteger : common_sort(first->sort, second->sort);
    case Gives::kBoolean:
      return Sort::kBoolean;
    case Gives::kInteger:
    case Gives::kSigned:
      return Sort::kInteger;
    case Gives::kUnsigned:
      return Sort::kUnsigned;
    case Gives::kFloat:
      return Sort::kFloat;
    default:
      return is_integer(working) ? Sort::kInteger : working;
  }
}

bool is_unit(const Term& term) {
  return is_literal(term, kFixnum) && std::abs(term->value().as_fixnum()) == 1;
}

// The C for two reals that are compared. Counters are compared in 32 bits.
std::pair<std::string, std::string> compared(const Names& names, const Term& a, const Term& b) {
  if (!is_integer(a->sort) || !is_integer(b->sort)) {
    return {names.as(Sort::kFloat, a), names.as(Sort::kFloat, b)};
  }
  const auto is_counter = [](const Term& term) {
    return term->kind == TermParts::kNumber && term->sort == Sort::kCounter;
  };
  const auto widest = [&](const Term& term) {
    return names.as(std::max(term->sort, Sort::kInteger), term);
  };
  if ((a->sort == Sort::kUnsigned) != (b->sort == Sort::kUnsigned)) {
    return {fmt::format("cf::order({}, {})", widest(a), widest(b)), "0"};
  }
  const auto narrowest = [&](const Term& term) {
    return term->sort == Sort::kCounter ? names.as(Sort::kCounter, term)
                                        : fmt::format("cf::narrow({})", widest(term));
  };
  if (is_counter(a) || is_counter(b)) return {narrowest(a), narrowest(b)};
  return {widest(a), widest(b)};
}

// The C for the result, which is of that sort.
std::string expression_of(const Formula& formula, const Names& names, Sort working, Sort result,
                          const Term& first, const Term& second) {
  Sort sort = working == Sort::kMixed ? Sort::kFloat : working;
  if (formula.gives == Gives::kEither && !is_integer(result)) sort = result;
  const bool compares = formula.gives == Gives::kBoolean || formula.gives == Gives::kEither;
  const auto [left, right] =
      compares ? compared(names, first, second) : std::pair<std::string, std::string>();
  std::string text = fmt::format(
      fmt::runtime(is_integer(working) ? formula.on_integers : formula.on_floats),
      names.as(sort, first),
      names.as(formula.gives == Gives::kFirst ? Sort::kInteger : sort, second), left, right);
  if (result != Sort::kMixed || sort == Sort::kMixed) return text;
  return names.mixed(text, Names::is_exact(first) + " && " + Names::is_exact(second));
}

}  // namespace

// Runs the word on the CPU, if its inputs are literals and it does not throw.
bool Translator::fold(Word* word, size_t inputs) {
  const Term first = top(inputs - 1);
  const Term last = top();
  if (first->kind != TermParts::kLiteral || last->kind != TermParts::kLiteral) return false;
  Value result;
  try {
    result = inputs == 1 ? call_for_value(word, {last->value()})
                         : call_for_value(word, {first->value(), last->value()});
  } catch (const FactorError& thrown) {
    if (thrown.error.get() == machine().ready_errors[kInterrupted]) throw;
    return false;
  }
  state_.data.resize(state_.data.size() - inputs);
  push(literal(result));
  return true;
}

bool Translator::compute(Word* word) {
  const Formula* formula = std::ranges::find(kFormulas, word->text, &Formula::word);
  if (formula == std::end(kFormulas)) return false;
  const size_t inputs = word->effect.inputs;
  const Action again = [=, this] { execute(word); };
  if (split_choice(0, again) || split_choice(inputs - 1, again)) return true;
  const Term first = top(inputs - 1);
  const Term second = top();
  if (!is_real(first) || !is_real(second)) return false;
  if (fold(word, inputs)) return true;
  const std::optional<Sort> working = working_sort(*formula, first->sort, second->sort);
  if (!working || (formula->gives == Gives::kFirst && second->sort == Sort::kFloat)) return false;
  state_.data.resize(state_.data.size() - inputs);

  const bool is_step = (word->text == "+" || word->text == "-") && is_unit(second);
  if (is_step && first->sort == Sort::kCounter) {
    const std::string step = names_.as(Sort::kCounter, second);
    push(number_term(Sort::kCounter, define(Sort::kCounter, fmt::format("{} {} {}", first->text,
                                                                        word->text, step))));
    return true;
  }
  Sort sort = result_sort(*formula, *working, first, second);
  const bool has_width = sort == Sort::kInteger && formula->gives != Gives::kSigned;
  const int width = has_width ? width_of_result(word->text, first, second) : kMayBeNegative;
  if (width == kFullWidth) sort = Sort::kUnsigned;
  const std::string name =
      define(sort, expression_of(*formula, names_, *working, sort, first, second));
  push(sort == Sort::kBoolean ? boolean_term(name) : number_term(sort, name, width));
  return true;
}

// An integer never equals a float, and a NaN equals itself.
bool Translator::rule_equal() {
  const Action again = [this] { execute(CORE_WORD("=")); };
  if (split_choice(0, again) || split_choice(1, again) || fold(CORE_WORD("="), 2)) return true;
  const Term a = top(1);
  const Term b = top();
  if (!is_real(a) || !is_real(b)) return false;
  if (is_integer(a->sort) && is_integer(b->sort)) return compute(CORE_WORD("number="));
  state_.data.resize(state_.data.size() - 2);
  std::string test =
      fmt::format("cf::equal({}, {})", names_.as(Sort::kFloat, a), names_.as(Sort::kFloat, b));
  if (is_mixed(a) || is_mixed(b)) {
    test += fmt::format(" && {} == {}", Names::is_exact(a), Names::is_exact(b));
  } else if (Names::is_exact(a) != Names::is_exact(b)) {
    push(literal({}));
    return true;
  }
  push(boolean_term(define(Sort::kBoolean, test)));
  return true;
}

// Only a literal 0 as the imaginary part gives a real number.
bool Translator::rule_rect() {
  const Action again = [this] { execute(CORE_WORD("rect>")); };
  if (split_choice(0, again) || split_choice(1, again)) return true;
  if (!is_real(top()) || !is_real(top(1))) return false;
  if (top()->kind == TermParts::kLiteral && top()->value() == Value::fixnum(0)) {
    pop();
  } else {
    pack(kComplex, 2);
  }
  return true;
}

// The name stands for the function, until (c-call) takes it.
bool Translator::rule_c_symbol() { return is_literal(top(), kString); }

bool Translator::rule_c_call() {
  const Term signature = pop();
  const Term function = pop();
  const std::string name = is_literal(function, kString) ? to_utf8(function->value()) : "";
  const std::string kinds = is_literal(signature, kString) ? to_utf8(signature->value()) : "";
  if (kMathFunctions.find(" " + name + " ") == std::string::npos || !kinds.ends_with(":d")) {
    throw Obstacle{"it calls a C function"};
  }
  std::string arguments;
  for (size_t i = kinds.size() - 2; i-- > 0;) {
    const Term argument = pop();
    if (!is_real(argument)) throw Obstacle{"it calls a C function"};
    const std::string text = names_.as(kinds[i] == 'd' ? Sort::kFloat : Sort::kCounter, argument);
    arguments.insert(0, i == 0 ? text : ", " + text);
  }
  push(number_term(Sort::kFloat, define(Sort::kFloat, fmt::format("{}({})", name, arguments))));
  code_.back().weight = kMathFunctionWeight;
  return true;
}

}  // namespace cofactor::vm::kernels
