// Identity and class tests.
#include <bit>

#include "vm/jit/compile/compiled_unit.hpp"
#include "vm/jit/compile/compiler.hpp"
#include "vm/jit/intrinsics/integer_operations.hpp"
#include "vm/jit/intrinsics/intrinsics.hpp"
#include "vm/model/classes.hpp"
#include "vm/model/generics.hpp"
#include "vm/model/tuples.hpp"
#include "vm/model/vocabulary.hpp"

namespace cofactor::vm {
namespace {

bool replace_with_truth(Builder& builder, size_t count, bool truth) {
  builder.replace_with_constant(count, {boolean(truth).bits});
  return true;
}

// Immediate floats are identical if their bits are, and unboxing one must not change that.
bool compile_float_identity(Builder& builder, NodeId unboxed, NodeId other) {
  TypeId type = builder.learn_type(other, 1);
  if (builder.finished) return true;
  if (type == kUnknownType) {
    Reg value = builder.in_register(unboxed);
    builder.code.alu(Alu::kCmp, value, builder.operand(other));
  } else if (type == kFloat) {
    Operand first = builder.float_operand(unboxed);
    builder.code.move(kSecondScratch, builder.float_operand(other));
    builder.code.move(kScratch, first);
    builder.code.alu(Alu::kCmp, kScratch, kSecondScratch);
  } else {
    return replace_with_truth(builder, 2, false);
  }
  builder.branch_to_boolean(Condition::kEqual, 2);
  return true;
}

bool compile_identity(Builder& builder, Word*) {
  NodeId left = builder.peek(1);
  NodeId right = builder.peek();
  if (builder[left].type == kFixnum && builder[right].type == kFixnum) {
    compile_fixnum_compare(builder, Condition::kEqual);
    return true;
  }
  if (builder[left].kind == Node::kConstant) std::swap(left, right);
  for (NodeId id : {left, right}) {
    if (left != right && (builder[id].has_object() || builder[id].is_virtual_fixnum()))
      builder.materialize(id);
  }
  const Node first = builder[left];
  const Node second = builder[right];
  if (left == right) return replace_with_truth(builder, 2, true);
  if (first.kind == Node::kConstant)
    return replace_with_truth(builder, 2, first.constant == second.constant);
  if (first.kind == Node::kUnboxed) return compile_float_identity(builder, left, right);
  if (second.kind == Node::kUnboxed) return compile_float_identity(builder, right, left);
  bool has_types = first.type != kUnknownType && second.type != kUnknownType;
  if (first.kind == Node::kVirtual || second.kind == Node::kVirtual ||
      (has_types && first.type != second.type)) {
    return replace_with_truth(builder, 2, false);
  }
  if (has_types && first.type == kFalse) return replace_with_truth(builder, 2, true);
  Reg reg = builder.in_register(left);
  builder.code.alu(Alu::kCmp, reg, builder.operand(right));
  builder.branch_to_boolean(Condition::kEqual, 2);
  return true;
}

bool compile_equality(Builder& builder, Word* word) {
  NodeId left = builder.peek(1);
  NodeId right = builder.peek();
  auto has_only_identity = [&](NodeId id) {
    return builder[id].type == kFalse || builder[id].type == kWord;
  };
  if (has_only_identity(right)) return compile_identity(builder, word);
  auto looks_like_fixnum = [&](NodeId id) {
    return builder[id].is_observed && builder[id].observed.is_fixnum();
  };
  if (builder.context.frame->loop_depth > 0 && looks_like_fixnum(left) && looks_like_fixnum(right))
    builder.learn_type(left, 1);
  if (builder[left].type != kFixnum && builder[right].type != kFixnum) return false;
  NodeId other = builder[left].type == kFixnum ? right : left;
  return builder.learn_type(other, 1) == kFixnum && compile_identity(builder, word);
}

// `tags` has a bit for each tag whose values are in the class.
void branch_on_tags(Builder& builder, NodeId object, uint16_t tags) {
  Assembler& code = builder.code;
  Reg value = builder.in_register(object);
  if (!std::has_single_bit(tags)) {
    emit_tag_test(code, value, tags);
    return builder.branch_to_boolean(Condition::kBelow, 2);
  }
  auto tag = static_cast<TypeId>(std::countr_zero(tags));
  if (tag != kFixnum) code.lea(kScratch, {value, -tag});
  code.alu(Alu::kTest, tag == kFixnum ? value : kScratch, int64_t{kTagMask}, 1);
  builder.branch(Condition::kEqual, [tag](Context& arm, bool outcome) {
    if (outcome) arm[arm.top(1)].type = tag;
    arm.drop(2);
    arm.push_constant({boolean(outcome).bits});
    arm.advance();
  });
}

// Tests the class by a table of answers, by type. A type that is made later is not in it, and
// declines.
void branch_on_answers(Builder& builder, NodeId object, Word* word) {
  Assembler& code = builder.code;
  std::vector<Answer> answers(type_count());
  for (size_t type = 0; type < answers.size(); ++type) {
    answers[type] = class_of_type(type) != nullptr ? type_answer(word, type) : Answer::kMaybe;
  }
  emit_type_of(code, builder.in_register(object));
  code.alu(Alu::kCmp, kScratch, static_cast<int64_t>(type_count()));
  builder.decline_if(Condition::kAboveEqual);
  code.move(kSecondScratch,
            reinterpret_cast<int64_t>(builder.unit().add_answers(std::move(answers))));
  code.alu(Alu::kCmp, Mem{kSecondScratch, 0, kScratch}, static_cast<int64_t>(Answer::kYes), 1);
  builder.decline_if(Condition::kAbove);
  builder.branch_to_boolean(Condition::kEqual, 2);
}

// Tries a guard on the observed type first: that answers the test, and tells later code the type.
bool compile_instance_test(Builder& builder, Word*) {
  NodeId object = builder.peek(1);
  std::optional<Value> named = builder.constant_at();
  if (!named || !named->is(kWord) || named->as<Word>()->class_info == nullptr) return false;
  auto* word = named->as<Word>();
  assume(word->meaning);
  if (word == object_class()) return replace_with_truth(builder, 2, true);
  uint16_t tags = deciding_tags(word);
  if (word->class_info->kind != ClassKind::kSingleton) {
    TypeId type = builder.learn_type(object, tags != 0 ? 1 : Builder::kMostGuards);
    if (builder.finished) return true;
    if (type == kUnknownType && tags != 0) {
      branch_on_tags(builder, object, tags);
      return true;
    }
    if (type == kUnknownType && word->class_info->kind != ClassKind::kPredicate) {
      branch_on_answers(builder, object, word);
      return true;
    }
    Answer answer = type == kUnknownType ? Answer::kMaybe : type_answer(word, type);
    if (answer != Answer::kMaybe) return replace_with_truth(builder, 2, answer == Answer::kYes);
  }
  builder.context.drop(1);
  builder.context.push_constant(class_predicate(word));
  enter_callable(builder.context);
  return true;
}

bool compile_class_of(Builder& builder, Word*) {
  TypeId type = builder.learn_type(builder.peek());
  if (type != kUnknownType) builder.replace_with_constant(1, class_of_type(type)->constant());
  return type != kUnknownType;
}

bool compile_dispatch_target(Builder& builder, Word*) {
  std::optional<Value> named = builder.constant_at();
  if (!named || !named->is(kWord) || named->as<Word>()->kind != WordKind::kGeneric) return false;
  Generic& generic = *named->as<Word>()->generic;
  TypeId type = builder.learn_type(builder.peek(1));
  if (type == kUnknownType) return false;
  builder.replace_with_constant(2, resolve_method(generic, type)->constant());
  return true;
}

bool compile_tuple_size(Builder& builder, Word*) {
  TypeId type = builder.learn_type(builder.peek());
  if (type == kUnknownType) return false;
  builder.replace_with_constant(1, Constant::fixnum(tuple_slot_counts[type]));
  return true;
}

bool compile_identity_hash(Builder& builder, Word*) {
  NodeId id = builder.peek();
  if (std::optional<Value> value = builder.constant_at(); value && value->tag() > kFalse) {
    builder.replace_with_constant(1, Constant::fixnum(identity_hash(*value)));
    return true;
  }
  TypeId type = builder.learn_type(id, 2);
  if (type == kUnknownType || type <= kFalse || type == kFloat) return false;
  Reg object = builder.in_register(id);
  Reg result = builder.fresh_register();
  builder.code.move(result, field_of(object, type, offsetof(Header, identity_hash)), 4);
  builder.code.shift(Shift::kLeft, result, kTagBits);
  builder.decline_if(Condition::kEqual);
  builder.replace_with_register(1, result, kFixnum);
  return true;
}

constexpr Intrinsic kClassIntrinsics[] = {{"eq?", compile_identity},
                                          {"=", compile_equality},
                                          {"instance?", compile_instance_test},
                                          {"class-of", compile_class_of},
                                          {"(dispatch-target)", compile_dispatch_target},
                                          {"(tuple-size)", compile_tuple_size},
                                          {"identity-hashcode", compile_identity_hash}};

}  // namespace

std::span<const Intrinsic> class_intrinsics() { return kClassIntrinsics; }

}  // namespace cofactor::vm
