// Conditionals that the kernel decides, and what each arm then knows.
#include <algorithm>
#include <iterator>
#include <utility>

#include "vm/base/errors.hpp"
#include "vm/kernels/translator.hpp"

namespace cofactor::vm::kernels {

void Translator::branch(const std::string& condition, const Action& then, const Action& otherwise) {
  const uint32_t scope = scope_;
  const size_t first_tail_call = first_tail_call_;
  const auto run_arm = [&](const Action& arm) {
    Code outer = std::exchange(code_, {});
    scope_ = scope;
    first_tail_call_ = first_tail_call;
    ++branches_;
    arm();
    --branches_;
    return std::exchange(code_, std::move(outer));
  };
  State first = state_;
  Code first_code = run_arm(then);
  std::swap(first, state_);
  Code second_code = run_arm(otherwise);

  // If only one arm goes on, its code needs no block, and its variables stay in scope.
  if (first.has_ended || state_.has_ended) {
    const bool is_negated = !first.has_ended;
    if (is_negated) {
      std::swap(first, state_);
      std::swap(first_code, second_code);
    }
    emit_block(fmt::format(fmt::runtime(is_negated ? "if (!({}))" : "if ({})"), condition),
               std::move(first_code));
    std::ranges::move(second_code, std::back_inserter(code_));
    return;
  }
  Join join(names_, first);
  join.widen(state_, Meeting::kOfBranches);
  const std::string place = line_directive(frames_);
  for (std::string& text : join.declarations()) code_.push_back({0, "", std::move(text)});
  for (std::string& text : join.assignments(first)) first_code.push_back({0, place, text});
  for (std::string& text : join.assignments(state_)) second_code.push_back({0, place, text});
  emit_block(fmt::format("if ({})", condition), std::move(first_code));
  if (!second_code.empty()) emit_block("else", std::move(second_code));
  const auto tags = std::make_shared<std::array<TagSets, 2>>(
      std::array{join.tags_from(first), join.tags_from(state_)});
  for (const auto& entry : tags->front()) tags_by_arm_[entry.first] = tags;
  state_ = join.state();
}

// Records that the choice has, or has not, the option with that tag, and what follows from that.
void Translator::narrow(const Term& choice, int tag, bool is_chosen) {
  std::set<int> tags;
  for (const auto& option : choice->options) {
    if ((option.first == tag) == is_chosen) tags.insert(option.first);
  }
  keep_options(choice->text, tags);
  const auto found = tags_by_arm_.find(choice->text);
  if (found == tags_by_arm_.end()) return;
  const auto is_possible = [&](TagSets& arm) {
    return std::ranges::find_first_of(arm[choice->text], tags) != arm[choice->text].end();
  };
  auto& [first, second] = *found->second;
  if (is_possible(first) == is_possible(second)) return;
  for (const auto& [variable, left] : is_possible(first) ? first : second)
    keep_options(variable, left);
}

// Drops the other options from each copy of that choice in the state.
void Translator::keep_options(const std::string& variable, const std::set<int>& tags) {
  const auto is_copy = [&](const Term& term) {
    return term->kind == TermParts::kChoice && term->text == variable;
  };
  const auto narrow_all = [&](std::vector<Term>& terms) {
    for (Term& term : terms) {
      if (!is_copy(term)) continue;
      TermParts rest = *term;
      std::erase_if(rest.options, [&](auto& option) { return !tags.contains(option.first); });
      if (rest.options.empty()) continue;
      term = rest.options.size() == 1 ? rest.options.begin()->second : make_term(std::move(rest));
    }
  };
  narrow_all(state_.data);
  narrow_all(state_.retain);
  for (auto& [id, object] : state_.objects) {
    if (std::ranges::none_of(object->slots, is_copy)) continue;
    Object narrowed = *object;
    narrow_all(narrowed.slots);
    object = std::make_shared<const Object>(std::move(narrowed));
  }
}

// If the value at that depth is a choice, runs the action with fewer options in each of two arms.
bool Translator::split_choice(size_t depth, const Action& action) {
  const Term choice = top(depth);
  if (choice->kind != TermParts::kChoice) return false;
  const int tag = choice->options.begin()->first;
  const auto arm = [&](bool is_chosen) {
    return [&, is_chosen] {
      narrow(choice, tag, is_chosen);
      action();
    };
  };
  branch(fmt::format("{} == {}", choice->text, tag), arm(true), arm(false));
  return true;
}

// For when the class of a mixed number matters. A ratio is taken for a float.
void Translator::split_mixed(size_t depth, const Action& action) {
  const Term number = top(depth);
  const auto arm = [&](Sort sort) {
    return [&, sort] {
      top(depth) = number_term(sort, define(sort, names_.as(sort, number)));
      action();
    };
  };
  branch(fmt::format("cf::is_whole({})", number->text), arm(Sort::kInteger), arm(Sort::kFloat));
}

bool Translator::rule_if() {
  const Term otherwise = pop();
  const Term then = pop();
  const Term test = pop();
  if (test->kind != TermParts::kChoice || !test->options.contains(kFalseTag)) {
    call(is_literal(test, kFalse) ? otherwise : then);
    return true;
  }
  const auto arm = [&](const Term& code, bool is_false) {
    return [&, is_false] {
      narrow(test, kFalseTag, is_false);
      call(code);
    };
  };
  branch(test->text, arm(then, false), arm(otherwise, true));
  return true;
}

}  // namespace cofactor::vm::kernels
