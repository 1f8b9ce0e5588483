#include "gpu/operations/elementwise.hpp"

namespace cofactor::gpu {

ElementwisePlan::ElementwisePlan(const Dims& shape, Footprints arrays, int lead)
    : loop(shape, all_axes(shape.size()), arrays, lead) {
  const int width = vector_width(arrays);
  variant.rank = loop.rank();
  variant.wide = needs_wide_index(loop.reach());
  variant.unroll = arrays.size() > 6 ? 1 : 4;
  if (width > 1 && (loop.rank() == 1 || loop.extent(0) % width == 0) &&
      loop.allows_vectors(width, arrays)) {
    variant.width = width;
    variant.unroll = arrays.size() > 6 ? 1 : 2;
    variant.splats = loop.splats(static_cast<int>(arrays.size()));
    tail = loop.vectorize(width);
  }
  vectors = loop.positions();
}

Elementwise::Elementwise(const std::string& name, std::vector<Parameter> parameters,
                         std::string expression, std::string preamble, Options options)
    : signature_(name, std::move(parameters), options),
      expression_(std::move(expression)),
      preamble_(std::move(preamble)),
      uses_index_(mentions_identifier(expression_, "i")) {
  check_identifier(name, "the kernel name");
  int slot = 0;
  for (const Parameter& parameter : signature_.parameters()) {
    if (parameter.name == "i") uses_index_ = false;
    if ((parameter.access & kWrite) != 0 && outputs_++ == 0) first_output_ = slot;
    if ((parameter.access & kScalar) == 0) ++slot;
  }
  if (outputs_ == 0) refuse("{}: no argument is flagged write, so it would do nothing", name);
}

Source Elementwise::source(const ElementwiseVariant& variant) const {
  const std::string definitions =
      fmt::format("using Index = {};\nconstexpr int kRank = {}, kWidth = {}, kUnroll = {};\n{}",
                  index_type(variant.wide), variant.rank, variant.width, variant.unroll,
                  signature_.definitions("cf_expression", uses_index_, variant.splats));
  const std::string head =
      fmt::format("void cf_expression({})", signature_.declaration(uses_index_));
  return GeneratedKernel{signature_.owner(),
                         "elementwise.cuh",
                         definitions,
                         preamble_,
                         {{head, "expression", expression_, false}}}
      .source();
}

void Elementwise::run(Stream& stream, Operands operands) {
  const Dims shape = signature_.common_shape(operands);
  BoundOperands bound;
  signature_.bind(stream, operands, shape, nullptr, bound);
  if (shape.product() == 0) return;
  const ElementwisePlan plan(shape, bound.footprints(),
                             uses_index_ ? Loop::kKeepOrder : first_output_);
  Kernel& kernel =
      variants_.get(stream.device(), plan.variant, [&] { return source(plan.variant); });
  const void* arguments[] = {bound.pointers, plan.loop.kernel_argument(), bound.scalars,
                             &plan.vectors, &plan.tail};
  kernel.launch_with(stream, in_threads(divide_up(plan.vectors, plan.variant.unroll)),
                     const_cast<void**>(arguments));
}

}  // namespace cofactor::gpu
