#include <algorithm>

#include "vm/objects/classes.hpp"

namespace cofactor::vm {
namespace {

bool is_union(const ClassInfo& info) {
  return info.kind == ClassKind::kUnion || info.kind == ClassKind::kMixin;
}

bool inherits_from(const Word* word, const Word* ancestor) {
  for (; word != nullptr && word->class_info != nullptr; word = word->class_info->superclass) {
    if (word == ancestor) return true;
  }
  return false;
}

}  // namespace

bool is_subclass(Word* first, Word* second) {
  if (first == second || second == object_class() || first == null_class()) return true;
  if (first->class_info == nullptr || second->class_info == nullptr) return false;
  const ClassInfo& small = *first->class_info;
  const ClassInfo& large = *second->class_info;
  auto is_within_second = [&](Word* member) { return is_subclass(member, second); };
  auto holds_first = [&](Word* member) { return is_subclass(first, member); };

  if (is_union(small)) return std::ranges::all_of(small.members, is_within_second);
  if (large.kind == ClassKind::kIntersection)
    return std::ranges::all_of(large.members, holds_first);
  if (large.kind == ClassKind::kComplement) {
    return small.kind == ClassKind::kComplement ? is_subclass(large.members[0], small.members[0])
                                                : !classes_intersect(first, large.members[0]);
  }
  if (is_union(large) && std::ranges::any_of(large.members, holds_first)) return true;
  if (small.kind == ClassKind::kIntersection) {
    return std::ranges::any_of(small.members, is_within_second) || !classes_intersect(first, first);
  }
  return small.superclass != nullptr && is_within_second(small.superclass);
}

bool classes_intersect(Word* first, Word* second) {
  if (first == null_class() || second == null_class()) return false;
  if (first->class_info == nullptr || second->class_info == nullptr) return false;
  if (first->class_info->kind > second->class_info->kind) std::swap(first, second);
  const ClassInfo& info = *second->class_info;
  auto meets_first = [&](Word* member) { return classes_intersect(first, member); };
  switch (info.kind) {
    case ClassKind::kUnion:
    case ClassKind::kMixin:
      return std::ranges::any_of(info.members, meets_first);
    case ClassKind::kComplement:
      return !is_subclass(first, info.members[0]);
    case ClassKind::kIntersection:
      return std::ranges::all_of(info.members, meets_first);
    case ClassKind::kPredicate:
      return meets_first(info.superclass);
    case ClassKind::kSingleton:
      return first->class_info->kind == ClassKind::kSingleton ? first == second
                                                              : meets_first(info.superclass);
    default:
      return first == object_class() || second == object_class() || inherits_from(first, second) ||
             inherits_from(second, first);
  }
}

}  // namespace cofactor::vm
