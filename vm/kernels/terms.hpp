// What the translator knows of the values in a kernel. Only numbers and tags exist as the kernel
// runs. Tuples, arrays and closures exist only here, taken apart into their slots.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gpu/arrays/element_type.hpp"
#include "vm/model/word.hpp"

namespace cofactor::vm::kernels {

// The kinds of number. All the reals of one kernel have the same precision.
enum class Sort : uint8_t {
  kBoolean,
  kCounter,  // Reached from a small literal by steps of 1, so 32 bits hold it.
  kInteger,
  kUnsigned,  // May need all 64 bits.
  kFloat,
  kMixed,  // A float, and whether on the CPU it would be an integer or a ratio instead.
  kComplex,
};

constexpr bool is_integer(Sort sort) { return sort >= Sort::kCounter && sort <= Sort::kUnsigned; }
// The least sort that holds both. A truth value and a number have none.
Sort common_sort(Sort a, Sort b);
Sort sort_of_type(gpu::Type type);
// For a real number on the CPU.
Sort sort_of_number(Value number);

// See integer_widths.hpp. Just the unsigned integers have the full width.
constexpr int kMayBeNegative = -1;
constexpr int kFullWidth = 64;

struct TermParts;
using Term = std::shared_ptr<const TermParts>;

// One value on the stacks.
struct TermParts {
  enum Kind : uint8_t {
    kLiteral,
    kNumber,   // A real number that the kernel computes.
    kObject,   // An entry of State::objects. Complex numbers are objects too.
    kPointer,  // To a GPU array's elements.
    kChoice,   // One of several options, as with `t` or `f`, or a number or `f`.
  };

  Kind kind = kLiteral;
  Constant constant = {};
  // For a literal, where it was written; see Translator::Scope.
  uint32_t scope = 0;
  // C that gives the number, the pointer, or the tag of a choice's present option.
  std::string text = {};
  // If `text` is a variable that each path into a join sets, the number of that join.
  int join = 0;
  Sort sort = Sort::kInteger;
  int width = kMayBeNegative;  // For an integer that cannot be negative, the most bits it has.
  gpu::Type element_type = gpu::Type::kBool;  // For a pointer.
  int object = 0;
  std::map<int, Term> options = {};  // By tag. None is itself a choice.

  Value value() const { return constant.value(); }
};

// Options that can share variables have the same tag. Other tags are numbered as they are met.
constexpr int kFalseTag = 0;
constexpr int kTrueTag = 1;
constexpr int kNumberTag = 2;

Term make_term(TermParts parts);
Term literal_term(Value value, uint32_t scope = 0);
Term number_term(Sort sort, std::string text, int width = kMayBeNegative);
// `t` or `f`, by a C variable.
Term boolean_term(std::string text);

inline bool is_literal(const Term& term, TypeId type) {
  return term->kind == TermParts::kLiteral && term->value().is(type);
}
// Whether it is a real number, literal or not. Its `sort` is then set.
bool is_real(const Term& term);
inline bool is_mixed(const Term& term) {
  return term->kind == TermParts::kNumber && term->sort == Sort::kMixed;
}

struct Object {
  // Only the kernel's own objects can be changed, or told apart by `eq?`.
  enum Origin : uint8_t {
    kOwn,
    kAmbiguous,  // Which object it is depends on the path, and another term may be the same one.
    kOutside,    // It was curried.
  };

  TypeId type = kUnknownType;
  std::vector<Term> slots;
  Origin origin = kOwn;
};

// The program at one point of one path.
struct State {
  std::vector<Term> data;
  std::vector<Term> retain;
  std::map<int, std::shared_ptr<const Object>> objects;
  bool has_ended = false;  // The path has thrown, or has jumped back to the head of a loop.

  const Object& object(const Term& term) const { return *objects.at(term->object); }
  // For anything but a choice or a pointer. An integer is a fixnum, and any other real a float.
  TypeId type_of(const Term& term) const;
};

// Hands out the names and numbers of one kernel, and writes its numbers in C.
class Names {
 public:
  explicit Names(gpu::Type precision) : precision_(precision) {}

  gpu::Type precision() const { return precision_; }
  int next_number() { return ++last_number_; }
  std::string next_variable() { return "v" + std::to_string(++last_variable_); }
  Term add_object(State& state, Object object);
  int tag_of(const Term& option, const State& state);

  std::string c_type(Sort sort) const;
  // C that gives a real term as that sort.
  std::string as(Sort sort, const Term& number) const;
  // C that tells whether on the CPU the real would be an integer or a ratio.
  static std::string is_exact(const Term& number);
  // C for a mixed number with those two parts.
  std::string mixed(const std::string& value, const std::string& is_exact) const;

 private:
  std::string real_text(double value) const;

  gpu::Type precision_;
  int last_number_ = 0;
  int last_variable_ = 0;
  std::map<std::string, int> tags_;
};

// Why code cannot run on a GPU. The translator adds the word and its place.
struct Obstacle {
  std::string reason;
  bool is_in_result = false;  // If so, the message blames the quotation and no word.
};

// A real number on the CPU, rounded.
double to_double(Value number);

}  // namespace cofactor::vm::kernels
