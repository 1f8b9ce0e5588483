// Classes and generic words.
#include <algorithm>

#include "vm/builtins/table.hpp"
#include "vm/model/assumptions.hpp"
#include "vm/model/classes.hpp"
#include "vm/model/generics.hpp"
#include "vm/model/tuples.hpp"
#include "vm/runtime/data_stack.hpp"

namespace cofactor::vm {
namespace {

constexpr std::string_view kClassKindNames[] = {
    "builtin", "tuple", "singleton", "predicate", "intersection", "complement", "union", "mixin"};

Word* pop_class() { return to_class(pop()); }

ClassKind pop_compound_kind() {
  std::string name = pop_text();
  auto kind = static_cast<ClassKind>(std::ranges::find(kClassKindNames, name) - kClassKindNames);
  if (kind != ClassKind::kSingleton &&
      (kind < ClassKind::kIntersection || kind > ClassKind::kMixin)) {
    fail("{} is no kind of class with members", name);
  }
  return kind;
}

std::vector<Word*> pop_members() {
  std::vector<Word*> members;
  for (Value member : sequence_elements(pop())) members.push_back(to_class(member));
  return members;
}

void name_class_kind() {
  Value object = pop();
  const ClassInfo* info = object.is(kWord) ? object.as<Word>()->class_info : nullptr;
  if (info == nullptr || info->is_forgotten) return push({});
  push(make_string(kClassKindNames[static_cast<size_t>(info->kind)]));
}

void list_slots() {
  push_array_of(pop_class()->class_info->slots, [](const SlotSpec& spec) {
    return make_array({make_string(spec.name), spec.type->value(), spec.initial.value(),
                       boolean(spec.read_only)});
  });
}

void list_methods() {
  const Word* word = pop_word();
  if (word->kind != WordKind::kGeneric) return push(make_array({}));
  push_array_of(sorted_methods(word->generic->methods), [](const Word* method) {
    return make_array({method->method_class->value(), method->value()});
  });
}

void name_dispatch_target() {
  const Word* word = pop_word();
  const TypeId type = pop().type();
  push_word(word->kind == WordKind::kGeneric ? resolve_method(*word->generic, type) : nullptr);
}

void name_method_owner() {
  const Word* method = pop_word();
  push_word(method->method_class);
  push_word(method->method_class != nullptr ? method->generic->word : nullptr);
}

template <bool (*kRelation)(Word*, Word*)>
void relate_classes() {
  Word* second = pop_class();
  push_boolean(kRelation(pop_class(), second));
}

// May collect.
void define_tuple_from_stack() {
  std::vector<Value> slots = sequence_elements(pop());
  Word* superclass = pop_class();
  define_tuple_class(pop_word(), superclass, slots);
}

void set_constructors() {
  Constant boa_code = Constant::of(pop_quotation());
  Constant new_code = Constant::of(pop_quotation());
  Word* word = to_tuple_class(pop());
  word->class_info->boa_code = boa_code;
  word->class_info->new_code = new_code;
  changed(word->meaning);
}

constexpr Primitive kClassPrimitives[] = {
    {"(define-generic)",
     [] {
       Value effect = pop();
       Value dispatch = pop();
       define_generic(pop_word(), dispatch, effect);
     }},
    {"(create-method)",
     [] {
       Word* generic = pop_word();
       push_word(ensure_method(pop_class(), generic));
     }},
    {"(generic-dispatch)",
     [] {
       const Word* word = pop_word();
       push(word->kind == WordKind::kGeneric ? word->generic->hook_variable.value() : Value{});
     }},
    {"(own-methods)", list_methods},
    {"(dispatch-target)", name_dispatch_target},
    {"(method-owner)", name_method_owner},
    {"(class-kind)", name_class_kind},
    {"(superclass)", [] { push_word(pop_class()->class_info->superclass); }},
    {"(class-members)", [] { push_words(pop_class()->class_info->members); }},
    {"(class-slots)", list_slots},
    {"(class-predicate)", [] { push(class_predicate(pop_class()).value()); }},
    {"(class<=)", relate_classes<is_subclass>},
    {"(classes-intersect?)", relate_classes<classes_intersect>},
    {"(anonymous-class)",
     [] {
       ClassKind kind = pop_compound_kind();
       push_word(anonymous_class(kind, pop_members()));
     }},
    {"(define-class)",
     [] {
       ClassKind kind = pop_compound_kind();
       std::vector<Word*> members = pop_members();
       if (kind == ClassKind::kComplement) fail("A complement class has no name");
       define_compound_class(pop_word(), kind, std::move(members));
     }},
    {"(define-predicate-class)",
     [] {
       Value condition = pop_quotation();
       Word* superclass = pop_class();
       define_predicate_class(pop_word(), superclass, condition);
     }},
    {"(define-tuple-class)", define_tuple_from_stack},
    {"(set-constructors)", set_constructors},
    {"(define-accessors)", [] { define_accessors(pop_text()); }},
    {"(add-instance)",
     [] {
       Word* mixin = pop_word();
       add_instance(pop_class(), mixin);
     }},
    {"(remove-instance)",
     [] {
       Word* mixin = pop_word();
       remove_instance(pop_class(), mixin);
     }},
    {"(type-test)", [] {
       Word* word = pop_class();
       push_fixnum(static_cast<int64_t>(type_answer(word, pop().type())));
     }}};

}  // namespace

std::span<const Primitive> class_primitives() { return kClassPrimitives; }

}  // namespace cofactor::vm
