#include "vm/kernels/joins.hpp"

#include <algorithm>
#include <set>

#include "vm/base/errors.hpp"
#include "vm/runtime/entry.hpp"

namespace cofactor::vm::kernels {
namespace {

// In this file a null term stands for an option that one of the paths does not have.

std::map<int, Term> options_of(const Term& term, const State& state, Names& names) {
  if (term == nullptr) return {};
  if (term->kind == TermParts::kChoice) return term->options;
  return {{names.tag_of(term, state), term}};
}

bool is_object(const Term& term) { return term != nullptr && term->kind == TermParts::kObject; }

// A real number that meets a complex one is taken as complex.
Term slot_in(const Term& term, const State& state, size_t index) {
  if (term == nullptr) return nullptr;
  if (is_object(term)) return state.object(term).slots[index];
  return index == 0 ? term : literal_term(Value::fixnum(0));
}

// Builds the state that covers two others.
class Merger {
 public:
  Merger(Names& names, int join, Meeting meeting, const State& left, const State& right)
      : names_(names), join_(join), meeting_(meeting), left_(left), right_(right) {}

  State merge() {
    for (size_t i = 0; i < left_.data.size(); ++i)
      merged_.data.push_back(merge_terms(left_.data[i], right_.data[i]));
    for (size_t i = 0; i < left_.retain.size(); ++i)
      merged_.retain.push_back(merge_terms(left_.retain[i], right_.retain[i]));
    mark_aliases();
    return std::move(merged_);
  }

 private:
  Term merge_terms(const Term& a, const Term& b) {
    check_c_stack();
    std::map<int, std::pair<Term, Term>> pairs;
    for (const auto& [tag, option] : options_of(a, left_, names_)) pairs[tag].first = option;
    for (const auto& [tag, option] : options_of(b, right_, names_)) pairs[tag].second = option;
    TermParts choice{.kind = TermParts::kChoice};
    for (const auto& [tag, pair] : pairs)
      choice.options[tag] = merge_alike(pair.first, pair.second);
    if (choice.options.size() == 1) return choice.options.begin()->second;
    const bool is_kept = a && b && a->kind == TermParts::kChoice && a->text == b->text;
    choice.text = is_kept ? a->text : names_.next_variable();
    choice.join = is_kept ? a->join : join_;
    return make_term(std::move(choice));
  }

  // For two options with the same tag.
  Term merge_alike(const Term& a, const Term& b) {
    if (is_object(a) || is_object(b)) return merge_objects(a, b);
    const Term& either = a ? a : b;
    if (!is_real(either)) return either;
    const bool is_kept = a && b ? a->text == b->text && a->constant == b->constant
                                : either->kind == TermParts::kLiteral;
    if (is_kept) return either;
    const Sort sort = a && b ? common_sort(a->sort, b->sort) : either->sort;
    const bool has_met = meeting_ == Meeting::kOfTurns && either->join == join_;
    const Meeting meeting = has_met ? Meeting::kOfLaterTurns : meeting_;
    const int width = a && b ? common_width(a->width, b->width, meeting) : either->width;
    const bool has_width = sort == Sort::kInteger || sort == Sort::kUnsigned;
    return make_term({.kind = TermParts::kNumber,
                      .text = names_.next_variable(),
                      .join = join_,
                      .sort = sort,
                      .width = has_width ? width : kMayBeNegative});
  }

  Term merge_objects(Term a, Term b) {
    // An object that only one path has here may be the same one that both have elsewhere.
    if (!a && left_.objects.contains(b->object)) a = b;
    if (!b && right_.objects.contains(a->object)) b = a;
    const std::pair ids(a ? a->object : 0, b ? b->object : 0);
    Object object = is_object(a) ? left_.object(a) : right_.object(b);
    const int id = ids.first == ids.second ? ids.first : names_.next_number();
    // Complex numbers have no identity, and a real one has no id.
    if (object.type != kComplex) {
      const auto [entry, is_new] = merged_ids_.try_emplace(ids, id);
      if (!is_new) return make_term({.kind = TermParts::kObject, .object = entry->second});
    }
    if (is_object(b)) object.origin = std::max(object.origin, right_.object(b).origin);
    for (size_t i = 0; i < object.slots.size(); ++i)
      object.slots[i] = merge_terms(slot_in(a, left_, i), slot_in(b, right_, i));
    merged_.objects[id] = std::make_shared<const Object>(std::move(object));
    return make_term({.kind = TermParts::kObject, .object = id});
  }

  // If one path's object has become two, a change to one of them would not show in the other.
  void mark_aliases() {
    std::map<int, int> left_uses;
    std::map<int, int> right_uses;
    for (const auto& [ids, id] : merged_ids_) {
      if (ids.first != 0) ++left_uses[ids.first];
      if (ids.second != 0) ++right_uses[ids.second];
    }
    for (const auto& [ids, id] : merged_ids_) {
      if (left_uses[ids.first] <= 1 && right_uses[ids.second] <= 1) continue;
      Object marked = *merged_.objects[id];
      marked.origin = std::max(marked.origin, Object::kAmbiguous);
      merged_.objects[id] = std::make_shared<const Object>(std::move(marked));
    }
  }

  Names& names_;
  int join_;
  Meeting meeting_;
  const State& left_;
  const State& right_;
  State merged_;
  std::map<std::pair<int, int>, int> merged_ids_;  // By the ids in the two paths; 0 for none.
};

// Walks a joined state, side by side with a path that it covers.
class Survey {
 public:
  struct Variable {
    std::string type;
    std::string source;  // What the path gives it; empty if nothing.
  };

  Survey(Names& names, int join, const State& joined, const State& path)
      : names_(names), join_(join), joined_(joined), path_(path) {
    for (size_t i = 0; i < joined.data.size(); ++i) visit(joined.data[i], path.data[i]);
    for (size_t i = 0; i < joined.retain.size(); ++i) visit(joined.retain[i], path.retain[i]);
  }

  // Equal for two states that differ only in the names of the join's variables and of objects.
  std::string shape;
  std::map<std::string, Variable> variables;
  TagSets tags;
  // Whether a variable is set from another, as when a loop swaps two values.
  bool has_overlap = false;

 private:
  void visit(const Term& target, const Term& source) {
    check_c_stack();
    std::map<int, Term> sources = options_of(source, path_, names_);
    if (target->kind != TermParts::kChoice) {
      return visit_option(target, sources.empty() ? nullptr : sources.begin()->second);
    }
    shape += "(";
    for (const auto& [tag, option] : target->options) {
      const auto found = sources.find(tag);
      visit_option(option, found != sources.end() ? found->second : nullptr);
    }
    shape += ")";
    std::string tag;
    if (source) tag = sources.size() > 1 ? source->text : std::to_string(sources.begin()->first);
    if (target->join == join_) {
      for (const auto& option : sources) tags[target->text].insert(option.first);
    }
    const bool is_boolean = target->options.rbegin()->first == kTrueTag;
    note(target, source, {is_boolean ? "bool" : "int", tag});
  }

  void visit_option(const Term& target, const Term& source) {
    if (target->kind == TermParts::kNumber) {
      shape += fmt::format("sort {} {} ", static_cast<int>(target->sort), target->width);
      return note(target, source,
                  {names_.c_type(target->sort), source ? names_.as(target->sort, source) : ""});
    }
    if (target->kind != TermParts::kObject) {
      shape += fmt::format("{}{} ", target->constant.bits, target->text);
      return;
    }
    const Object& object = joined_.object(target);
    const size_t order = order_.try_emplace(target->object, order_.size()).first->second;
    shape += fmt::format("object {} {} {} ", order, object.type, static_cast<int>(object.origin));
    // A visit that had no source does not stand for one that has.
    if (!visited_.emplace(target->object, source != nullptr).second) return;
    for (size_t i = 0; i < object.slots.size(); ++i)
      visit(object.slots[i], slot_in(source, path_, i));
  }

  void note(const Term& target, const Term& source, Variable variable) {
    if (target->join != join_) {
      shape += target->text + " ";
      return;
    }
    if (variable.source == target->text) variable.source.clear();
    has_overlap |= !variable.source.empty() && source->join == join_;
    Variable& known = variables[target->text];
    if (known.source.empty()) known = std::move(variable);
  }

  Names& names_;
  int join_;
  const State& joined_;
  const State& path_;
  std::map<int, size_t> order_;  // Of each object's first visit.
  std::set<std::pair<int, bool>> visited_;
};

}  // namespace

State without_garbage(Names& names, const State& state) {
  return Merger(names, 0, Meeting::kOfBranches, state, state).merge();
}

Join::Join(Names& names, State first)
    : names_(&names), number_(names.next_number()), state_(std::move(first)) {}

bool Join::widen(const State& path, Meeting meeting) {
  if (path.data.size() != state_.data.size() || path.retain.size() != state_.retain.size()) {
    throw Obstacle{"its branches, or the turns of its loop, leave different numbers of values"};
  }
  State wider = Merger(*names_, number_, meeting, state_, path).merge();
  if (Survey(*names_, number_, wider, wider).shape ==
      Survey(*names_, number_, state_, state_).shape) {
    return false;
  }
  state_ = std::move(wider);
  return true;
}

std::vector<std::string> Join::declarations() const {
  std::vector<std::string> lines;
  const Survey survey(*names_, number_, state_, state_);
  for (const auto& [name, variable] : survey.variables)
    lines.push_back(fmt::format("{} {} = {{}};", variable.type, name));
  return lines;
}

TagSets Join::tags_from(const State& path) const {
  return Survey(*names_, number_, state_, path).tags;
}

std::vector<std::string> Join::assignments(const State& path) const {
  const Survey survey(*names_, number_, state_, path);
  std::vector<std::string> copies;
  std::vector<std::string> stores;
  for (const auto& [name, variable] : survey.variables) {
    if (variable.source.empty()) continue;
    std::string source = variable.source;
    if (survey.has_overlap) {
      source = names_->next_variable();
      copies.push_back(fmt::format("const {} {} = {};", variable.type, source, variable.source));
    }
    stores.push_back(fmt::format("{} = {};", name, source));
  }
  copies.insert(copies.end(), stores.begin(), stores.end());
  return copies;
}

}  // namespace cofactor::vm::kernels
