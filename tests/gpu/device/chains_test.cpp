// Random chains of views and operations, against the CPU model. The rest of each base array acts as
// guard bytes: all of it is compared, not only the view.
#include "tests/gpu/device/fixture.hpp"
#include "tests/gpu/model.hpp"

namespace cofactor::gpu {
namespace {

struct Modelled {
  [[nodiscard]] Array array() const { return base.with(view.layout); }
  double& at(std::int64_t flat) { return contents[view.places[flat]]; }

  Array base;
  Numbers contents;
  ModelView view;
};

class Chains : public OnGpu, public testing::WithParamInterface<int> {
 protected:
  int below(std::int64_t limit) { return static_cast<int>(random_() % limit); }

  Modelled base_of(Type type, const Dims& shape) {
    Numbers contents(shape.product());
    for (double& value : contents) value = below(8);
    const Array base = array_of(type, shape, contents);
    return {base, contents, ModelView(base)};
  }

  Modelled random_input(Type type) {
    constexpr int kExtents[] = {1, 2, 3, 4, 7, 8, 16, 31, 32, 33, 64, 100, 257, 1024, 5000, 40000};
    const std::int64_t most = emulated() ? 20000 : 200000;
    Dims shape;
    for (int rank = 1 + below(4); shape.size() < rank;) {
      const int extent = kExtents[below(std::size(kExtents))];
      if (shape.product() * extent <= most) shape.push_back(extent);
    }
    Modelled input = base_of(type, shape);
    for (int changes = below(4); changes > 0; --changes) input.view.change_at_random(random_);
    return input;
  }

  // Of the given shape: inside a larger array, and perhaps reversed or transposed.
  Modelled random_output(Type type, const Dims& shape) {
    if (shape.size() == 0) return base_of(type, shape);
    const int axis = below(shape.size());
    const int other = below(3) == 0 ? below(shape.size()) : axis;
    const int margin = below(2) == 0 ? 16 : 1;
    Dims padded = shape;
    padded[axis] += 2 * margin;
    if (padded.product() > 8 * shape.product() + 1000) padded[axis] = shape[axis] + 2;
    const std::int64_t first = (padded[axis] - shape[axis]) / 2;
    std::swap(padded[axis], padded[other]);
    Modelled output = base_of(type, padded);
    output.view.swap_axes(axis, other);
    output.view.slice(axis, first, shape[axis], 1);
    if (below(4) == 0) output.view.slice(axis, shape[axis] - 1, shape[axis], -1);
    return output;
  }

  void check_sum_of_two(Modelled& a) {
    Dims stretched = a.view.shape;
    stretched[below(stretched.size())] = 1;
    Modelled b = random_output(a.base.type, below(2) == 0 ? stretched : a.view.shape);
    Modelled output = random_output(a.base.type, a.view.shape);
    for (std::int64_t flat = 0; flat < a.view.shape.product(); ++flat) {
      output.at(flat) = a.at(flat) + b.at(ravel(unravel(flat, a.view.shape), b.view.shape));
    }
    const Array inputs[] = {a.array(), b.array()};
    apply_into(stream(), Operation::kAdd, std::vector<Operand>{inputs[0], inputs[1]},
               output.array());
    ASSERT_TRUE(read(output.base) == output.contents) << "add";
  }

  void check_reduction(Modelled& input) {
    Dims axes;
    Dims kept = input.view.shape;
    for (int axis = 0; axis < kept.size(); ++axis) {
      if (below(2) == 0) continue;
      axes.push_back(below(2) == 0 ? axis : axis - kept.size());
      kept[axis] = 1;
    }
    Modelled output = random_output(Type::kInt32, kept);
    for (std::int64_t flat = 0; flat < kept.product(); ++flat) output.at(flat) = 0;
    for (std::int64_t flat = 0; flat < input.view.shape.product(); ++flat) {
      output.at(ravel(unravel(flat, input.view.shape), kept)) += input.at(flat);
    }
    const Array target = output.array();
    reduce(stream(), Fold::kSum, input.array(), axes, {{}, &target});
    ASSERT_TRUE(read(output.base) == output.contents) << "sum over " << axes.text();
  }

  void check_scan(Modelled& input) {
    const Dims& shape = input.view.shape;
    const bool flat_scan = below(4) == 0;
    const int axis = below(shape.size());
    Modelled output = random_output(Type::kFloat32, shape);
    for (std::int64_t flat = 0; flat < shape.product(); ++flat) {
      Indices index = unravel(flat, shape);
      const bool starts = flat_scan ? flat == 0 : index[axis]-- == 0;
      output.at(flat) =
          input.at(flat) + (starts ? 0 : output.at(flat_scan ? flat - 1 : ravel(index, shape)));
    }
    const Array target = output.array();
    scan(stream(), Fold::kSum, input.array(), flat_scan ? std::nullopt : std::optional(axis),
         {{}, &target});
    ASSERT_TRUE(read(output.base) == output.contents) << "scan along " << (flat_scan ? -1 : axis);
  }

  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

TEST_P(Chains, MatchTheModel) {
  constexpr Type kTypes[] = {Type::kFloat32, Type::kUint8, Type::kFloat16, Type::kInt64};
  for (int round = 0; round < (emulated() ? 8 : 30) && !HasFailure(); ++round) {
    Modelled input = random_input(kTypes[GetParam() % std::size(kTypes)]);
    SCOPED_TRACE(fmt::format("round {}: shape {}, strides {}, offset {}", round,
                             input.view.shape.text(), input.view.layout.strides.text(),
                             input.view.layout.offset));
    check_sum_of_two(input);
    check_reduction(input);
    check_scan(input);
    ASSERT_TRUE(read(input.base) == input.contents);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Chains, testing::Range(0, 12));

}  // namespace
}  // namespace cofactor::gpu
