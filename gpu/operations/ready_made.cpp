#include "gpu/operations/ready_made.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "gpu/operations/elementwise.hpp"

namespace cofactor::gpu {
namespace {

enum class Result { kSame, kFloating, kTruth, kPart };

struct Recipe {
  const char* name;
  int arity;
  const char* expression;
  Result result = Result::kSame;
  Kind highest = Kind::kComplex;
  bool takes_bool = false;  // Otherwise truth values count as int8.
};

constexpr Recipe kRecipes[kOperationCount] = {
    {"copy", 1, "a", Result::kSame, Kind::kComplex, true},
    {"add", 2, "a + b"},
    {"subtract", 2, "a - b"},
    {"multiply", 2, "a * b"},
    {"divide", 2, "a / b", Result::kFloating},
    {"quotient", 2, "cf::quotient(a, b)", Result::kSame, Kind::kReal},
    {"modulo", 2, "cf::modulo(a, b)", Result::kSame, Kind::kReal},
    {"power", 2, "cf::power(a, b)"},
    {"minimum", 2, "cf::minimum(a, b)", Result::kSame, Kind::kReal, true},
    {"maximum", 2, "cf::maximum(a, b)", Result::kSame, Kind::kReal, true},
    {"less", 2, "a < b", Result::kTruth, Kind::kReal},
    {"less_or_equal", 2, "a <= b", Result::kTruth, Kind::kReal},
    {"greater", 2, "a > b", Result::kTruth, Kind::kReal},
    {"greater_or_equal", 2, "a >= b", Result::kTruth, Kind::kReal},
    {"equal", 2, "a == b", Result::kTruth},
    {"not_equal", 2, "a != b", Result::kTruth},
    {"and", 2, "a & b", Result::kSame, Kind::kInteger, true},
    {"or", 2, "a | b", Result::kSame, Kind::kInteger, true},
    {"xor", 2, "a ^ b", Result::kSame, Kind::kInteger, true},
    {"not", 1, "cf::complement(a)", Result::kSame, Kind::kInteger, true},
    {"negate", 1, "-a"},
    {"abs", 1, "cf::magnitude(a)", Result::kPart},
    {"sqrt", 1, "sqrt(a)", Result::kFloating},
    {"exp", 1, "exp(a)", Result::kFloating},
    {"log", 1, "log(a)", Result::kFloating},
    {"sin", 1, "sin(a)", Result::kFloating},
    {"cos", 1, "cos(a)", Result::kFloating},
    {"tanh", 1, "tanh(a)", Result::kFloating},
    {"floor", 1, "cf::round_down(a)", Result::kSame, Kind::kReal},
    {"ceiling", 1, "cf::round_up(a)", Result::kSame, Kind::kReal},
    {"conjugate", 1, "cf::conjugate(a)"},
    {"real_part", 1, "a", Result::kPart},
    {"imaginary_part", 1, "cf::imaginary_part(a)", Result::kPart},
    {"is_nan", 1, "a != a", Result::kTruth},
    {"where", 3, "a ? b : c", Result::kSame, Kind::kComplex, true},
};
constexpr int kMostInputs = 3;

const Recipe& recipe_of(Operation operation) { return kRecipes[static_cast<int>(operation)]; }

bool is_condition(Operation operation, std::size_t input) {
  return operation == Operation::kWhere && input == 0;
}

Type with_number(Type type, const Scalar& number, Result result) {
  if (number.kind > kind_of(type)) {
    const bool keeps_precision = kind_of(type) == Kind::kReal;
    return promote(type, keeps_precision ? Type::kComplex64 : number.natural_type());
  }
  // Comparing bytes with 300 has an answer, though adding 300 to them has none.
  const bool widens = result == Result::kTruth && !number.fits(type);
  return widens ? promote(type, number.natural_type()) : type;
}

Type common_type(Operation operation, Operands inputs) {
  Type type = Type::kBool;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].array != nullptr && !is_condition(operation, input)) {
      type = promote(type, inputs[input].array->type);
    }
  }
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].array == nullptr && !is_condition(operation, input)) {
      type = with_number(type, inputs[input].scalar, recipe_of(operation).result);
    }
  }
  return type;
}

Elementwise make_kernel(Operation operation, Operands inputs, OperationTypes types, Type output) {
  const Recipe& recipe = recipe_of(operation);
  // A copy between halves keeps even a NaN's bits.
  const bool copies = operation == Operation::kCopy;
  const auto seen = [&](Type type) { return copies ? type : widen_half(type); };
  std::vector<Parameter> parameters;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const Array* array = inputs[input].array;
    const Type type = is_condition(operation, input) ? Type::kBool : types.computed;
    parameters.push_back({std::string(1, static_cast<char>('a' + input)),
                          array != nullptr ? array->type : type, array != nullptr ? kRead : kScalar,
                          seen(type)});
  }
  parameters.push_back({"result", output, kWrite, seen(types.result)});
  return {fmt::format("{}_{}", recipe.name, name_of(types.computed)), std::move(parameters),
          fmt::format("result = cf::convert<{}>({})", info(seen(types.result)).c_name,
                      recipe.expression),
          "#include <cofactor/arithmetic.cuh>"};
}

void run_recipe(Stream& stream, Operation operation, Operands inputs, OperationTypes types,
                const Array& output) {
  static auto& kernels = *new std::unordered_map<std::uint32_t, Elementwise>;
  const auto operand = [&](std::size_t at) { return at < inputs.size() ? inputs[at] : output; };
  const Operand operands[kMostInputs + 1] = {operand(0), operand(1), operand(2), operand(3)};
  std::uint32_t key = static_cast<int>(types.computed) << 4 | static_cast<int>(output.type);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const Array* array = inputs[input].array;
    key = key << 4 | (array != nullptr ? static_cast<int>(array->type) : kTypeCount);
  }
  key = key << 8 | static_cast<int>(operation);
  // Each operation remembers its latest kernel, since a small operation feels the look-up.
  static std::pair<const std::uint32_t, Elementwise>* latest[kOperationCount];
  auto*& entry = latest[static_cast<int>(operation)];
  if (entry == nullptr || entry->first != key) {
    auto found = kernels.find(key);
    if (found == kernels.end()) {
      found = kernels.emplace(key, make_kernel(operation, inputs, types, output.type)).first;
    }
    entry = &*found;
  }
  entry->second.run(stream, Operands(operands, inputs.size() + 1));
}

// `value` may use i, seed, low and high.
void generate(Stream& stream, const Array& array, const char* name, const char* value,
              std::uint64_t seed, const Scalar& low = {}, const Scalar& high = {}) {
  static auto& kernels = *new std::map<std::pair<std::string, Type>, Elementwise>;
  const std::pair<std::string, Type> key(name, array.type);
  if (!kernels.contains(key)) {
    const std::vector<Parameter> parameters{{"x", array.type, kWrite, array.type},
                                            {"seed", Type::kUint64, kScalar},
                                            {"low", array.type, kScalar},
                                            {"high", array.type, kScalar}};
    kernels.try_emplace(key, fmt::format("{}_{}", name, name_of(array.type)), parameters,
                        fmt::format("using T = {}; x = {}", info(array.type).c_name, value),
                        "#include <cofactor/random.cuh>");
  }
  kernels.at(key).run(stream, {array, Scalar::integer(seed), low, high});
}

}  // namespace

int arity(Operation operation) { return recipe_of(operation).arity; }

OperationTypes operation_types(Operation operation, Operands inputs) {
  const Recipe& recipe = recipe_of(operation);
  if (std::ssize(inputs) != recipe.arity) {
    refuse("{} takes {} inputs, not {}", recipe.name, recipe.arity, inputs.size());
  }
  Type type = common_type(operation, inputs);
  if (kind_of(type) > recipe.highest)
    refuse("{} is not defined for {}", recipe.name, name_of(type));
  if (recipe.result == Result::kFloating && kind_of(type) < Kind::kReal) type = Type::kFloat64;
  if (type == Type::kBool && !recipe.takes_bool) type = Type::kInt8;
  if (recipe.result == Result::kTruth) return {type, Type::kBool};
  return {type, recipe.result == Result::kPart ? part_type(type) : type};
}

Array apply(Stream& stream, Operation operation, Operands inputs) {
  const OperationTypes types = operation_types(operation, inputs);
  const auto first = std::find_if(inputs.begin(), inputs.end(),
                                  [](const Operand& input) { return input.array != nullptr; });
  if (first == inputs.end()) {
    refuse("{}: at least one input must be a GPU array", recipe_of(operation).name);
  }
  Dims shape = first->array->shape;
  for (const Operand& input : Operands(first + 1, inputs.end())) {
    if (input.array == nullptr || shape == input.array->shape) continue;
    const std::optional<Dims> both = broadcast_shapes(shape, input.array->shape);
    if (!both) {
      refuse("{}: the shapes {} and {} do not broadcast", recipe_of(operation).name, shape.text(),
             input.array->shape.text());
    }
    shape = *both;
  }
  Array output = Array::empty(stream, types.result, shape);
  run_recipe(stream, operation, inputs, types, output);
  return output;
}

void apply_into(Stream& stream, Operation operation, Operands inputs, const Array& output) {
  OperationTypes types = operation_types(operation, inputs);
  if (operation == Operation::kCopy) {
    if (inputs[0].array == nullptr) types = {output.type, output.type};
  } else if (kind_of(types.result) > kind_of(output.type)) {
    refuse("{}: the result is {}, which an output of {} cannot hold", recipe_of(operation).name,
           name_of(types.result), name_of(output.type));
  }
  run_recipe(stream, operation, inputs, types, output);
}

void assign(Stream& stream, const Array& target, const Operand& source) {
  apply_into(stream, Operation::kCopy, Operands(&source, 1), target);
}

Array converted(Stream& stream, const Array& array, Type type) {
  Array copy = Array::empty(stream, type, array.shape);
  assign(stream, copy, array);
  return copy;
}

Array densified(Stream& stream, const Array& array) {
  return array.is_dense() ? array : converted(stream, array, array.type);
}

Array reshape(Stream& stream, const Array& array, const Dims& shape) {
  if (const std::optional<Layout> view = array.reshaped(shape)) return array.with(*view);
  return reshape(stream, converted(stream, array, array.type), shape);
}

void fill_indices(Stream& stream, const Array& array) {
  generate(stream, array, "indices", "cf::convert<T>(i)", 0);
}

void fill_uniform(Stream& stream, const Array& array, std::uint64_t seed) {
  generate(stream, array, "uniform", "cf::uniform<T>(cf::philox(seed, i))", seed);
}

void fill_normal(Stream& stream, const Array& array, std::uint64_t seed) {
  if (kind_of(array.type) < Kind::kReal) {
    refuse("normal random numbers cannot fill an array of {}", name_of(array.type));
  }
  generate(stream, array, "normal", "cf::normal<T>(cf::philox(seed, i))", seed);
}

void fill_between(Stream& stream, const Array& array, const Scalar& low, const Scalar& high,
                  std::uint64_t seed) {
  if (kind_of(array.type) != Kind::kInteger) {
    refuse("random integers cannot fill an array of {}", name_of(array.type));
  }
  if (low.whole > high.whole) refuse("there is no integer from {} to {}", low.whole, high.whole);
  generate(stream, array, "between", "cf::between(cf::philox(seed, i), low, high)", seed, low,
           high);
}

void upload(Stream& stream, const Array& array, const void* host) {
  stream.refuse_in_capture("copy from the host");
  check_writable(array, "copying to the GPU");
  const Array dense = array.is_dense() ? array : Array::empty(stream, array.type, array.shape);
  const cu::Address address = dense.use_on(stream);
  if (array.count() == 0) return;
  stream.device().activate();
  cu::check(cu::driver().copy_to_device(address, host, dense.bytes(), stream.handle()),
            "copying to the GPU", ErrorKind::kCopyFailed);
  // Registered host memory is read later, and the caller may be about to move it.
  stream.synchronize();
  if (!array.is_dense()) assign(stream, array, dense);
}

void download(Stream& stream, const Array& array, void* host) {
  stream.refuse_in_capture("copy to the host");
  const Array dense = densified(stream, array);
  const cu::Address address = dense.use_on(stream);
  if (array.count() == 0) return;
  stream.device().activate();
  cu::check(cu::driver().copy_to_host(host, address, dense.bytes(), stream.handle()),
            "copying from the GPU", ErrorKind::kCopyFailed);
  stream.synchronize();
}

}  // namespace cofactor::gpu
