#include "gpu/operations/folds.hpp"

#include <memory>

#include "gpu/operations/scan.hpp"

namespace cofactor::gpu {
namespace {

struct FoldRecipe {
  const char* name;
  const char* combine;
  const char* neutral;
  bool orders;
};

constexpr FoldRecipe kFoldRecipes[kFoldCount] = {
    {"sum", "a + b", "0", false},
    {"product", "a * b", "1", false},
    {"minimum", "cf::minimum(a, b)", "cf::highest<cf::Accumulator>()", true},
    {"maximum", "cf::maximum(a, b)", "cf::lowest<cf::Accumulator>()", true},
    {"mean", "a + b", "0", false},
};

const FoldRecipe& recipe_of(Fold fold) { return kFoldRecipes[static_cast<int>(fold)]; }

Destination typed_destination(Fold fold, Type input, const Destination& destination) {
  const FoldRecipe& recipe = recipe_of(fold);
  const Type type = destination.type_or(usual_type(fold, input), recipe.name);
  if (recipe.orders && std::max(kind_of(input), kind_of(type)) == Kind::kComplex) {
    refuse("{}: complex numbers have no order", recipe.name);
  }
  if (fold == Fold::kMean && kind_of(type) < Kind::kReal) {
    refuse("mean: an output of {} cannot hold it", name_of(type));
  }
  return {type, destination.array};
}

void refuse_empty_extreme(Fold fold, const Array& input, const std::optional<Dims>& axes) {
  const AxisSet reduced = axes ? axis_set(*axes, input.rank()) : all_axes(input.rank());
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (input.shape[axis] == 0 && !has_axis(reduced, axis)) return;
  }
  refuse("the {} of no elements is undefined: the shape is {}", recipe_of(fold).name,
         input.shape.text());
}

}  // namespace

Type usual_type(Fold fold, Type input) {
  if (recipe_of(fold).orders || kind_of(input) >= Kind::kReal) return input;
  if (fold == Fold::kMean) return Type::kFloat64;
  return is_unsigned(input) ? Type::kUint64 : Type::kInt64;
}

Array reduce(Stream& stream, Fold fold, const Array& input, const std::optional<Dims>& axes,
             const Destination& destination) {
  static std::unique_ptr<Reduction> reductions[kFoldCount][kTypeCount];
  const FoldRecipe& recipe = recipe_of(fold);
  const Destination typed = typed_destination(fold, input.type, destination);
  if (recipe.orders && input.count() == 0) refuse_empty_extreme(fold, input, axes);
  auto& reduction = reductions[static_cast<int>(fold)][static_cast<int>(input.type)];
  if (!reduction) {
    reduction = std::make_unique<Reduction>(
        ReductionSpec{fmt::format("{}_{}", recipe.name, name_of(input.type)),
                      {{"x", input.type, kRead}},
                      "x",
                      recipe.combine,
                      recipe.neutral,
                      "",
                      {},
                      fold == Fold::kMean});
  }
  const Operand operand(input);
  return reduction->run(stream, Operands(&operand, 1), axes, typed);
}

Array scan(Stream& stream, Fold fold, const Array& input, std::optional<std::int64_t> axis,
           const Destination& destination) {
  static std::unique_ptr<Scan> scans[kFoldCount];
  if (fold == Fold::kMean) refuse("there is no cumulative mean");
  const FoldRecipe& recipe = recipe_of(fold);
  auto& scan = scans[static_cast<int>(fold)];
  if (!scan)
    scan = std::make_unique<Scan>(fmt::format("cumulative_{}", recipe.name), recipe.combine);
  return scan->run(stream, input, axis, typed_destination(fold, input.type, destination));
}

}  // namespace cofactor::gpu
