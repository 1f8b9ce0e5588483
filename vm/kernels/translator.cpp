// Calls, loops and throws.
#include "vm/kernels/translator.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "vm/checker/checker.hpp"
#include "vm/checker/macros.hpp"
#include "vm/kernels/state.hpp"
#include "vm/model/classes.hpp"
#include "vm/model/generics.hpp"
#include "vm/model/sequences.hpp"
#include "vm/model/vocabulary.hpp"
#include "vm/runtime/entry.hpp"

namespace cofactor::vm::kernels {
namespace {

constexpr size_t kMostSteps = 1'000'000;
constexpr size_t kDeepestFrames = 2000;
constexpr size_t kDeepestRecursion = 64;
constexpr size_t kLeastGarbage = 32;
// A loop that builds an ever longer structure would widen without end.
constexpr int kMostWidenings = 40;

constexpr const char* kAllocates = "it allocates memory";
constexpr const char* kDoesIo = "it does input or output";
constexpr const char* kReadsVariable =
    "it uses a variable, whose value the kernel cannot know: curry the value instead";

// Why the words of a built-in vocabulary, and of those under it, cannot run. Naming the vocabulary
// explains more than would the primitive that such a word comes to in the end.
constexpr std::pair<std::string_view, const char*> kForeignVocabularies[] = {
    {"io", kDoesIo},
    {"prettyprint", kDoesIo},
    {"formatting", kDoesIo},
    {"namespaces", kReadsVariable},
    {"make", kAllocates},
    {"math.parser", kAllocates},
    {"hashtables", "it uses a hashtable"},
    {"random", "it draws random numbers: pass an array from gpu.random instead"},
    {"threads", "it uses threads"},
    {"continuations", "it catches errors or uses a continuation"},
    {"gpu", "it calls on the GPU from the host"}};

void refuse_foreign(const Word* word) {
  if (!word->in_library || word->vocabulary == nullptr) return;
  if (word->vocabulary->name.starts_with("gpu.quotations.")) return;
  const std::string_view name = word->vocabulary->name;
  for (const auto& [vocabulary, reason] : kForeignVocabularies) {
    if (name.substr(0, name.find('.', vocabulary.size())) == vocabulary) throw Obstacle{reason};
  }
}

[[noreturn]] void refuse_primitive(const Word* word) {
  const std::string_view name = word->text;
  const bool allocates = name.starts_with("(new-") || name == "(resize)" || name == "(copy)" ||
                         name == "(append)" || name == "(array>quotation)";
  throw Obstacle{allocates ? kAllocates : fmt::format("{} exists only on the CPU", name)};
}

}  // namespace

Term& Translator::top(size_t depth) {
  if (depth >= state_.data.size()) throw Obstacle{"it takes more values than the kernel gives it"};
  return state_.data[state_.data.size() - 1 - depth];
}

Term Translator::pop() {
  Term term = std::move(top());
  state_.data.pop_back();
  return term;
}

void Translator::count_step() {
  if (++steps_ > kMostSteps) throw Obstacle{"it expands to too much code"};
}

void Translator::run(const Body* body, uint32_t scope, const Word* word) {
  if (frames_.size() == kDeepestFrames || c_stack_is_low()) {
    throw Obstacle{fmt::format("its quotations and words nest over {} deep", frames_.size())};
  }
  const size_t first_tail_call = first_tail_call_;
  frames_.push_back({body, word, nullptr});
  for (const Operation& operation : body->operations) {
    if (state_.has_ended) break;
    frames_.back().operation = &operation;
    count_step();
    scope_ = scope;
    first_tail_call_ = &operation == &body->operations.back() ? first_tail_call : calls_.size();
    if (operation.is_call) {
      execute(operation.word());
    } else {
      push(literal(operation.value.value()));
    }
  }
  if (frames_.back().is_programs_own()) last_own_frame_ = frames_.back();
  frames_.pop_back();
}

void Translator::call(const Term& callable) {
  push(callable);
  if (split_choice(0, [this] { call(pop()); })) return;
  pop();
  check_c_stack();
  count_step();
  const TypeId type = state_.type_of(callable);
  if (type == kQuotation) return run(body_of(callable->constant), callable->scope, nullptr);
  if (type == kFalse) return throw_named("a call of f", {});
  if (type != kCurried && type != kComposed) {
    throw Obstacle{fmt::format("it calls a {}, not a quotation", class_of_type(type)->text)};
  }
  const std::vector<Term> parts = state_.object(callable).slots;
  if (type == kCurried) {
    push(parts[0]);
    return call(parts[1]);
  }
  // The second part waits in the state, since a join renames the objects in it.
  state_.retain.push_back(parts[1]);
  const size_t first_tail_call = std::exchange(first_tail_call_, calls_.size());
  call(parts[0]);
  first_tail_call_ = first_tail_call;
  if (state_.has_ended) return;
  rule_from_retain();
  call(pop());
}

void Translator::execute(Word* word) {
  assume(word->meaning);
  if (word->is_shuffle) {
    std::vector<Term> inputs(word->effect.inputs);
    for (size_t i = inputs.size(); i-- > 0;) inputs[i] = pop();
    for (int i = 0; i < word->effect.outputs; ++i) push(inputs[word->shuffle_source(i)]);
    return;
  }
  if (word->kind == WordKind::kConstant || word->kind == WordKind::kSymbol) {
    return push(literal(word->constant_value));
  }
  if (word->in_library) {
    if (const Rule rule = rule_for(word); rule != nullptr && (this->*rule)()) return;
    if (compute(word)) return;
    // A substitute may itself call the word that it stands for.
    Word* substitute = find_word(word->text, kernel_state->substitutes);
    if (substitute != nullptr && substitute != frames_.back().owner()) return enter(substitute);
  }
  if (is_macro(word)) return expand(word);
  if (word->effect.terminates) return throw_from(word);
  if (word->has(kFoldable) && fold_foldable(word)) return;
  refuse_foreign(word);
  if (word->kind == WordKind::kPrimitive) refuse_primitive(word);
  if (word->kind != WordKind::kGeneric) return enter(word);
  if (word->generic->is_hook) throw Obstacle{kReadsVariable};
  dispatch(word, word->generic->position);
}

std::optional<Constant> Translator::constant_of(const Term& term) {
  if (term->kind == TermParts::kLiteral) return term->constant;
  if (term->kind != TermParts::kObject) return std::nullopt;
  check_c_stack();
  count_step();
  const Object& object = state_.object(term);
  if (object.type != kCurried && object.type != kComposed) return std::nullopt;
  const std::optional<Constant> first = constant_of(object.slots[0]);
  const std::optional<Constant> second = constant_of(object.slots[1]);
  if (!first || !second) return std::nullopt;
  return closure_constant(object.type, *first, *second);
}

Constant Translator::pop_constant() {
  const std::optional<Constant> constant = constant_of(pop());
  if (!constant) throw Obstacle{"it needs a literal, not a value that is known only as it runs"};
  return *constant;
}

int Translator::pop_count() {
  const Value count = pop_constant().value();
  if (!count.is_fixnum() || count.as_fixnum() < 0 || count.as_fixnum() > INT16_MAX) {
    throw Obstacle{fmt::format("it cannot take {} as a count", describe(count, 1))};
  }
  return static_cast<int>(count.as_fixnum());
}

void Translator::expand(Word* macro) {
  std::vector<Constant> arguments(macro_inputs(macro));
  for (size_t i = arguments.size(); i-- > 0;) arguments[i] = pop_constant();
  const Expansion expansion = expansion_of(macro, arguments);
  if (expansion.failed) {
    throw Obstacle{fmt::format("the macro {} threw {}", macro->text,
                               describe(quotation_elements(expansion.quotation.value())[0]))};
  }
  run(body_of(expansion.quotation), scope_, nullptr);
}

bool Translator::fold_foldable(Word* word) {
  if (word->effect.outputs != 1 || word->kind != WordKind::kCompound) return false;
  std::vector<Constant> arguments;
  for (size_t depth = word->effect.inputs; depth-- > 0;) {
    if (top(depth)->kind != TermParts::kLiteral) return false;
    arguments.push_back(top(depth)->constant);
  }
  if (known_folding(word, arguments) == nullptr) vm::fold(word, arguments);
  const Folding* result = known_folding(word, arguments);
  if (result == nullptr || !*result) return false;
  state_.data.resize(state_.data.size() - arguments.size());
  push(literal((*result)->value()));
  return true;
}

// Calls the method for the value at that depth.
void Translator::dispatch(Word* generic, size_t depth) {
  const Action again = [=, this] { dispatch(generic, depth); };
  if (split_choice(depth, again)) return;
  Word* method = resolve_method(*generic->generic, state_.type_of(top(depth)));
  if (is_mixed(top(depth)) && method != resolve_method(*generic->generic, kFixnum)) {
    return split_mixed(depth, again);
  }
  execute(method);
}

void Translator::enter(Word* word) {
  assume(word->has_definition);
  define_if_undefined(word);
  if (needs_.first_word == nullptr && !word->in_library && !word->has(kGenerated)) {
    needs_.first_word = word;
  }
  // As on the CPU, a word must have the effect that it declares.
  const bool is_checked = !word->in_library && !is_expanded_in_place(word);
  const Body* body = is_checked ? checked_body(word) : body_of(word->definition);
  size_t depth = 0;
  for (uint32_t scope = scope_; scope != 0; scope = scopes_[scope].outer) {
    const std::optional<size_t> earlier = scopes_[scope].call;
    if (scopes_[scope].word != word || !earlier) continue;
    if (*earlier >= first_tail_call_) return jump_back(calls_[*earlier]);
    // If no test at run time has led here, the recursion ends as it is translated, or never.
    if (calls_[*earlier].branches != branches_ || ++depth == kDeepestRecursion) {
      throw Obstacle{"its recursion is no loop, since work is left to do after the inner call"};
    }
  }
  inline_word(word, body);
}

void Translator::inline_word(Word* word, const Body* body) {
  const size_t index = calls_.size();
  const auto scope = static_cast<uint32_t>(scopes_.size());
  const size_t first_tail_call = first_tail_call_;
  // The state is copied at each call and branch, and most of its closures are long dead.
  if (state_.objects.size() > most_objects_) {
    state_ = without_garbage(names_, state_);
    most_objects_ = 2 * state_.objects.size() + kLeastGarbage;
  }
  const State entry = state_;
  scopes_.push_back({word, scope_, index});
  calls_.push_back({Join(names_, entry), branches_});
  const size_t start = code_.size();
  run(body, scope, word);
  for (int widenings = 0; std::exchange(calls_[index].is_stale, false); ++widenings) {
    if (widenings == kMostWidenings) throw Obstacle{"its loop allocates memory at each turn"};
    code_.resize(start);
    const Join& head = calls_[index].head;
    for (std::string& text : head.declarations()) code_.push_back({0, "", std::move(text)});
    for (std::string& text : head.assignments(entry)) emit(std::move(text));
    code_.push_back({0, "", fmt::format("loop{}:;", calls_[index].label)});
    state_ = head.state();
    first_tail_call_ = first_tail_call;
    run(body, scope, word);
  }
  scopes_[scope].call.reset();
  calls_.pop_back();
}

void Translator::jump_back(Call& loop) {
  needs_.is_heavy = true;
  // The first time, the body is run again if only to give it a label.
  loop.is_stale |= loop.head.widen(state_, Meeting::kOfTurns) || loop.label == 0;
  if (loop.label == 0) loop.label = names_.next_number();
  if (!loop.is_stale) {
    for (std::string& text : loop.head.assignments(state_)) emit(std::move(text));
    emit(fmt::format("goto loop{};", loop.label));
  }
  state_.has_ended = true;
}

// For a word that never returns. The message has its name, and what is known of its inputs.
void Translator::throw_from(const Word* word) {
  const bool is_throw = word == CORE_WORD("throw");
  std::string name = word->text;
  std::string number;
  for (size_t depth = word->effect.inputs; depth-- > 0;) {
    const Term& input = top(depth);
    if (is_literal(input, kString) || is_literal(input, kWord)) {
      name = (is_throw ? "" : name + " ") + describe(input->value());
    } else if (is_throw) {
      const bool is_known = input->kind != TermParts::kChoice;
      name = is_known ? class_of_type(state_.type_of(input))->text : "an error";
    }
    const bool is_integer_input = input->kind == TermParts::kNumber && is_integer(input->sort);
    if (is_integer_input && number.empty()) number = names_.as(Sort::kInteger, input);
  }
  throw_named(name, number);
}

// `number` is C for an integer to show with the message, or empty.
void Translator::throw_named(const std::string& name, const std::string& number) {
  last_thrown_ = name;
  last_thrower_ = culprit();
  std::string message = "a kernel threw " + last_thrown_;
  if (last_thrower_.is_programs_own()) message += " " + describe_place(last_thrower_);
  emit(fmt::format("cf::throw_error(curried.words, {}, {}, {});", c_string(message),
                   !number.empty(), number.empty() ? "0" : number));
  emit("return {};");
  needs_.can_throw = true;
  state_.has_ended = true;
}

bool Translator::rule_call() {
  call(pop());
  return true;
}

// Every quotation is known here, so its effect needs no check as the kernel runs.
bool Translator::rule_call_effect() {
  pop();
  return rule_call();
}

bool Translator::rule_execute() {
  if (split_choice(0, [this] { rule_execute(); })) return true;
  const Term word = pop();
  if (!is_literal(word, kWord)) throw Obstacle{"it executes a value that is no word"};
  execute(word->value().as<Word>());
  return true;
}

bool Translator::rule_execute_effect() {
  pop();
  return rule_execute();
}

bool Translator::rule_dispatch() {
  if (split_inputs(2, &Translator::rule_dispatch)) return true;
  const Word* generic = pop_constant().value().as<Word>();
  execute(resolve_method(*generic->generic, state_.type_of(pop())));
  return true;
}

bool Translator::rule_infer() {
  Shape shape;
  for (std::vector<Term> pending{pop()}; !pending.empty();) {
    const Term term = pending.back();
    pending.pop_back();
    const TypeId type = term->kind == TermParts::kObject ? state_.type_of(term) : kUnknownType;
    count_step();
    if (type == kCurried || type == kComposed) {
      shape.push_back({type == kCurried ? ShapePart::kCurry : ShapePart::kCompose, {}});
      const std::vector<Term>& parts = state_.object(term).slots;
      pending.insert(pending.end(), parts.rbegin(), parts.rend());
    } else {
      const bool is_known = term->kind == TermParts::kLiteral;
      shape.push_back({is_known ? ShapePart::kLiteral : ShapePart::kOpaque, term->constant});
    }
  }
  const Inference effect = infer_shape(shape);
  if (!effect) throw Obstacle{"the stack effect of its quotation cannot be inferred"};
  push(literal(Value::fixnum(effect->inputs)));
  push(literal(Value::fixnum(effect->outputs)));
  push(literal(boolean(effect->terminates)));
  return true;
}

bool Translator::rule_to_retain() {
  state_.retain.push_back(pop());
  return true;
}

bool Translator::rule_from_retain() {
  if (state_.retain.empty()) throw Obstacle{"it takes from an empty retain stack"};
  push(state_.retain.back());
  state_.retain.pop_back();
  return true;
}

bool Translator::rule_load_locals() {
  const int count = pop_count();
  for (int depth = count; depth-- > 0;) state_.retain.push_back(top(depth));
  state_.data.resize(state_.data.size() - count);
  return true;
}

bool Translator::rule_get_local() {
  const size_t depth = pop_count();
  if (depth >= state_.retain.size()) throw Obstacle{"it takes from an empty retain stack"};
  push(state_.retain[state_.retain.size() - 1 - depth]);
  return true;
}

bool Translator::rule_drop_locals() {
  for (int count = pop_count(); count > 0; --count) {
    rule_from_retain();
    pop();
  }
  return true;
}

Translator::Rule Translator::rule_for(const Word* word) {
  using Self = Translator;
  static const auto* const kRules = new std::unordered_map<std::string_view, Rule>{
      {"call", &Self::rule_call},
      {"call-effect", &Self::rule_call_effect},
      {"execute", &Self::rule_execute},
      {"execute-effect", &Self::rule_execute_effect},
      {"if", &Self::rule_if},
      {"(dispatch)", &Self::rule_dispatch},
      {"(infer)", &Self::rule_infer},
      {">r", &Self::rule_to_retain},
      {"r>", &Self::rule_from_retain},
      {"load-locals", &Self::rule_load_locals},
      {"get-local", &Self::rule_get_local},
      {"take-local", &Self::rule_get_local},
      {"drop-locals", &Self::rule_drop_locals},
      {"=", &Self::rule_equal},
      {"rect>", &Self::rule_rect},
      {"(c-symbol)", &Self::rule_c_symbol},
      {"(c-call)", &Self::rule_c_call},
      {"curry", &Self::rule_curry},
      {"compose", &Self::rule_compose},
      {"(boa)", &Self::rule_boa},
      {"new", &Self::rule_new},
      {"(narray)", &Self::rule_narray},
      {"(new-array)", &Self::rule_new_array},
      {"(clone)", &Self::rule_clone},
      {"(length)", &Self::rule_length},
      {"(tuple-size)", &Self::rule_length},
      {"(array-nth)", &Self::rule_array_nth},
      {"(string-nth)", &Self::rule_array_nth},
      {"(set-array-nth)", &Self::rule_set_array_nth},
      {"(tuple-slot)", &Self::rule_tuple_slot},
      {"(set-tuple-slot)", &Self::rule_set_tuple_slot},
      {"(load)", &Self::rule_load},
      {"(gpu-element)", &Self::rule_element},
      {"eq?", &Self::rule_eq},
      {"class-of", &Self::rule_class_of},
      {"instance?", &Self::rule_instance}};
  const auto found = kRules->find(word->text);
  return found != kRules->end() ? found->second : nullptr;
}

}  // namespace cofactor::vm::kernels
