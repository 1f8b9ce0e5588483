// Tuples, arrays and closures, which a kernel never allocates, and the tests of classes.
#include <algorithm>

#include "vm/kernels/translator.hpp"
#include "vm/model/classes.hpp"
#include "vm/model/generics.hpp"
#include "vm/model/sequences.hpp"
#include "vm/model/tuples.hpp"
#include "vm/model/vocabulary.hpp"
#include "vm/runtime/entry.hpp"

namespace cofactor::vm::kernels {
namespace {

// Each element of an array takes a variable, and an index that is not known takes a test for each.
constexpr size_t kLongestArray = 64;
constexpr size_t kLongestTable = 1 << 16;

[[noreturn]] void refuse_host_memory() {
  throw Obstacle{"it reads a sequence in the CPU's memory: copy that to the GPU with >gpu"};
}

Object::Origin origin_of(const Term& term, const State& state) {
  return term->kind == TermParts::kObject ? state.object(term).origin : Object::kOutside;
}

}  // namespace

size_t Translator::slot_count(const Term& object) const {
  const TypeId type = state_.type_of(object);
  if (object->kind == TermParts::kObject) {
    if (type == kString || type == kByteArray) refuse_host_memory();
    return state_.object(object).slots.size();
  }
  if (type == kArray) return elements_of(object->value()).size();
  if (type == kString) return object->value().as<String>()->size();
  if (type == kByteArray) return bytes_of(object->value()).size();
  return type >= kFirstTuple ? tuple_slot_counts[type] : 0;
}

Term Translator::slot_of(const Term& object, size_t index) {
  if (object->kind == TermParts::kObject) return state_.object(object).slots[index];
  const Value value = object->value();
  if (value.is(kString)) return literal(Value::fixnum(value.as<String>()->at(index)));
  return literal(value.is(kArray) ? elements_of(value)[index] : slot(value, index));
}

// Runs the action for the index, or in one branch for each value that it may have.
void Translator::with_index(const Term& index, size_t begin, size_t end,
                            const std::function<void(size_t)>& action) {
  if (is_literal(index, kFixnum)) {
    const auto known = static_cast<size_t>(index->value().as_fixnum());
    begin = std::min(known, end);
    end = std::min(begin + 1, end);
  }
  // The library checks each index first, so only a path that cannot be taken ends here.
  if (begin == end || !is_real(index)) return throw_named("bounds-error", {});
  if (end - begin == 1) return action(begin);
  if (end - begin > 4 * kLongestArray) refuse_host_memory();
  const size_t middle = (begin + end) / 2;
  branch(
      fmt::format("{} < {}", names_.as(Sort::kInteger, index), middle),
      [&] { with_index(index, begin, middle, action); },
      [&] { with_index(index, middle, end, action); });
}

// The name of a C array that holds the elements of a literal. `element` gives the C for each.
std::string Translator::table_of(const Term& sequence, const std::string& type,
                                 const std::function<std::string(size_t)>& element) {
  const auto [entry, is_new] =
      table_names_.try_emplace(sequence->constant, fmt::format("table{}", table_names_.size()));
  if (!is_new) return entry->second;
  const size_t count = slot_count(sequence);
  if (count > kLongestTable) refuse_host_memory();
  needs_.tables += fmt::format("alignas(8) __device__ const {} {}[] = {{", type, entry->second);
  for (size_t i = 0; i < count; ++i) needs_.tables += element(i) + (i % 8 == 7 ? ",\n" : ", ");
  needs_.tables += "0};\n";
  return entry->second;
}

void Translator::read_slot(const Term& object, const Term& index) {
  const size_t count = slot_count(object);
  if (object->kind == TermParts::kLiteral && index->kind == TermParts::kNumber && count > 0) {
    std::vector<Term> numbers;
    for (size_t i = 0; i < std::min(count, kLongestTable); ++i)
      numbers.push_back(slot_of(object, i));
    if (std::ranges::all_of(numbers, is_real)) {
      Sort sort = numbers[0]->sort;
      for (const Term& number : numbers) sort = common_sort(sort, number->sort);
      const std::string table = table_of(object, names_.c_type(sort),
                                         [&](size_t i) { return names_.as(sort, numbers[i]); });
      const std::string element = fmt::format("{}[{}]", table, names_.as(Sort::kInteger, index));
      return push(number_term(sort, define(sort, element)));
    }
  }
  with_index(index, 0, count, [&](size_t i) { push(slot_of(object, i)); });
}

// The new value is on the stack.
void Translator::write_slot(const Term& object, const Term& index) {
  const Object::Origin origin = origin_of(object, state_);
  if (origin == Object::kOutside) {
    throw Obstacle{"it changes an object or a local that is outside the kernel"};
  }
  if (origin == Object::kAmbiguous) {
    throw Obstacle{"it changes one of several objects, and which one is known only as it runs"};
  }
  with_index(index, 0, slot_count(object), [&](size_t i) {
    Object changed = state_.object(object);
    changed.slots[i] = pop();
    state_.objects[object->object] = std::make_shared<const Object>(std::move(changed));
  });
}

// Replaces the top values with an object that holds them.
void Translator::pack(TypeId type, size_t count) {
  Object object{type, std::vector<Term>(count)};
  for (size_t i = count; i-- > 0;) object.slots[i] = pop();
  push(names_.add_object(state_, std::move(object)));
}

// Gives whether one of the top values was a choice, and the rule has been run for each option.
bool Translator::split_inputs(size_t count, Rule rule) {
  for (size_t depth = 0; depth < count; ++depth) {
    if (split_choice(depth, [=, this] { (this->*rule)(); })) return true;
  }
  return false;
}

bool Translator::rule_curry() {
  pack(kCurried, 2);
  return true;
}

bool Translator::rule_compose() {
  pack(kComposed, 2);
  return true;
}

bool Translator::rule_boa() {
  Word* owner = to_tuple_class(pop_constant().value());
  assume(owner->meaning);
  pack(owner->class_info->type, owner->class_info->slots.size());
  return true;
}

bool Translator::rule_new() {
  if (split_inputs(1, &Translator::rule_new)) return true;
  Word* owner = to_tuple_class(pop_constant().value());
  assume(owner->meaning);
  if (!owner->class_info->new_code.value().is_false()) throw Obstacle{"it allocates a struct"};
  for (const SlotSpec& spec : owner->class_info->slots) push(literal(spec.initial.value()));
  pack(owner->class_info->type, owner->class_info->slots.size());
  return true;
}

bool Translator::rule_narray() {
  pack(kArray, pop_count());
  return true;
}

bool Translator::rule_new_array() {
  const Term length = top(1);
  if (!is_literal(length, kFixnum) ||
      static_cast<size_t>(length->value().as_fixnum()) > kLongestArray) {
    throw Obstacle{
        fmt::format("it allocates memory, for an array whose length is no literal from 0 to {}. "
                    "`first3 3array` and the like give a row of a GPU array such a length",
                    kLongestArray)};
  }
  const Term element = pop();
  pop();
  push(names_.add_object(state_, {kArray, std::vector(length->value().as_fixnum(), element)}));
  return true;
}

bool Translator::rule_clone() {
  if (split_inputs(1, &Translator::rule_clone)) return true;
  const Term original = pop();
  const TypeId type = state_.type_of(original);
  const size_t count = slot_count(original);
  if (type == kArray ? count > kLongestArray : type < kFirstTuple) {
    throw Obstacle{"it allocates memory"};
  }
  for (size_t i = 0; i < count; ++i) push(slot_of(original, i));
  pack(type, count);
  return true;
}

bool Translator::rule_length() {
  if (split_inputs(1, &Translator::rule_length)) return true;
  push(literal(Value::fixnum(static_cast<int64_t>(slot_count(pop())))));
  return true;
}

bool Translator::rule_array_nth() {
  if (split_inputs(2, &Translator::rule_array_nth)) return true;
  const Term array = pop();
  read_slot(array, pop());
  return true;
}

bool Translator::rule_set_array_nth() {
  if (split_inputs(2, &Translator::rule_set_array_nth)) return true;
  const Term array = pop();
  write_slot(array, pop());
  return true;
}

bool Translator::rule_tuple_slot() {
  std::swap(top(), top(1));
  return rule_array_nth();
}

bool Translator::rule_set_tuple_slot() {
  std::swap(top(), top(1));
  return rule_set_array_nth();
}

// ( base offset kind -- value ), for a byte array or a specialized array that is a literal.
bool Translator::rule_load() {
  constexpr std::string_view kKinds = "bBhHiIlL fd";  // In the order of gpu::Type, from int8.
  if (split_inputs(3, &Translator::rule_load)) return true;
  const size_t kind = kKinds.find(static_cast<char>(pop_count()));
  const Term offset = pop();
  const Term base = pop();
  if (!is_literal(base, kByteArray) || !is_real(offset) || kind == std::string::npos) {
    refuse_host_memory();
  }
  const std::string table = table_of(base, "uint8_t", [&](size_t i) {
    return std::to_string(static_cast<uint8_t>(bytes_of(base->value())[i]));
  });
  const auto type = static_cast<gpu::Type>(kind + 1);
  const Sort sort = sort_of_type(type);
  push(number_term(
      sort, define(sort, fmt::format("cf::read_bytes<{}>({} + {})", gpu::info(type).c_name, table,
                                     names_.as(Sort::kInteger, offset)))));
  return true;
}

// ( offset pointer -- element )
bool Translator::rule_element() {
  if (split_inputs(2, &Translator::rule_element)) return true;
  const Term pointer = pop();
  const Term offset = pop();
  if (pointer->kind != TermParts::kPointer || !is_real(offset)) refuse_host_memory();
  push(load_element(pointer, names_.as(Sort::kInteger, offset)));
  return true;
}

// For two terms that differ: whether they could still be one object on the CPU.
bool Translator::is_identity_unknown(const Term& a, const Term& b) const {
  if (a->kind != TermParts::kObject && b->kind != TermParts::kObject) return false;
  const TypeId type = state_.type_of(a);
  if (type != state_.type_of(b) || origin_of(a, state_) == Object::kOwn ||
      origin_of(b, state_) == Object::kOwn) {
    return false;
  }
  // `=` goes on to call `equal?`, so it may be told no unless that too goes by identity.
  if (frames_.back().owner() != CORE_WORD("=")) return true;
  const Word* owner = resolve_method(*CORE_WORD("equal?")->generic, type)->method_class;
  return owner == object_class() || owner == CORE_WORD("identity-tuple");
}

// Numbers have no identity here, so equal ones are the same.
bool Translator::rule_eq() {
  if (split_inputs(2, &Translator::rule_eq)) return true;
  if (is_real(top()) && is_real(top(1))) return rule_equal();
  const Term b = pop();
  const Term a = pop();
  const bool is_same = a->kind == b->kind && a->constant == b->constant && a->object == b->object &&
                       a->text == b->text;
  if (!is_same && is_identity_unknown(a, b)) {
    throw Obstacle{"it asks for the identity of objects that are curried, or depend on a branch"};
  }
  push(literal(boolean(is_same)));
  return true;
}

bool Translator::rule_class_of() {
  if (split_inputs(1, &Translator::rule_class_of)) return true;
  if (is_mixed(top())) {
    split_mixed(0, [this] { rule_class_of(); });
  } else {
    push(literal(class_of_type(state_.type_of(pop()))->value()));
  }
  return true;
}

bool Translator::rule_instance() {
  if (split_inputs(2, &Translator::rule_instance)) return true;
  if (top()->kind != TermParts::kLiteral) throw Obstacle{"it tests for what is no class"};
  Word* tested = to_class(top()->value());
  const Answer answer = type_answer(tested, state_.type_of(top(1)));
  if (is_mixed(top(1)) && answer != type_answer(tested, kFixnum)) {
    split_mixed(1, [this] { rule_instance(); });
    return true;
  }
  pop();
  if (answer == Answer::kMaybe) {
    call(literal(class_predicate(tested).value()));
  } else {
    top() = literal(boolean(answer == Answer::kYes));
  }
  return true;
}

}  // namespace cofactor::vm::kernels
