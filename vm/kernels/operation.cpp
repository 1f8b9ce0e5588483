#include "vm/kernels/operation.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <utility>

#include "gpu/api/handles.hpp"
#include "gpu/compiler/kernel_cache.hpp"
#include "vm/kernels/integer_widths.hpp"
#include "vm/model/errors.hpp"
#include "vm/model/sequences.hpp"
#include "vm/model/source_files.hpp"

namespace cofactor::vm::kernels {
namespace {

using gpu::Type;

// Where each quotation is in the array that gpu.quotations passes.
constexpr size_t kMapQuotation = 0;
constexpr size_t kCombineQuotation = 1;
constexpr size_t kStartQuotation = 2;

constexpr const char* kInlined = "__forceinline__ ";

// The element types of all the arrays that the call names.
std::vector<Type> types_in(const KernelKey& key) {
  std::vector<Type> types = key.inputs;
  if (key.output) types.push_back(*key.output);
  for (const Part& part : key.parts) {
    if (part.kind == Part::kGpuArray) types.push_back(part.element_type);
  }
  return types;
}

// The widest real among them, or among the parts of the complex ones; float64 if there is none.
Type widest_real(const std::vector<Type>& types) {
  std::optional<Type> widest;
  for (const Type type : types) {
    if (gpu::kind_of(type) >= gpu::Kind::kReal) widest = std::max(widest, {gpu::part_type(type)});
  }
  return widest.value_or(Type::kFloat64);
}

bool holds_integers(Type type) { return gpu::kind_of(type) == gpu::Kind::kInteger; }

// As in C, one that holds all the integer types and has 32 bits at least. It is wider if the result
// is known to need that, and int64 if no input has a type to go by.
Type integer_type(const KernelKey& key, std::vector<Type> types, int width) {
  constexpr int kIntWidth = 32;
  if (key.form >= Form::kReduce || std::ranges::none_of(key.inputs, holds_integers))
    return Type::kInt64;
  std::erase_if(types, std::not_fn(holds_integers));
  if (std::ranges::max(types) <= Type::kInt32) {
    return width < kIntWidth ? Type::kInt32 : (width == kIntWidth ? Type::kUint32 : Type::kInt64);
  }
  const bool is_unsigned = std::ranges::all_of(types, gpu::is_unsigned);
  return is_unsigned ? std::ranges::max(types) : Type::kInt64;
}

Type type_of_result(const KernelKey& key, Translator::Kind result, const std::vector<Type>& types) {
  switch (result.sort) {
    case Sort::kBoolean:
      return Type::kBool;
    case Sort::kInteger:
      return integer_type(key, types, result.width);
    case Sort::kUnsigned:
      return Type::kUint64;
    case Sort::kComplex:
      return widest_real(types) == Type::kFloat64 ? Type::kComplex128 : Type::kComplex64;
    default:
      return widest_real(types);
  }
}

// Profilers tell kernels apart by name, so the name ends with a checksum of the text.
std::string kernel_name(Form form, const Word* first_word, const std::string& text) {
  constexpr const char* kForms[] = {"gmap", "gmap", "greduce", "gscan"};
  constexpr size_t kLongestWord = 40;
  std::string name = fmt::format("{}_", kForms[static_cast<int>(form)]);
  const std::string word = first_word != nullptr ? first_word->text.substr(0, kLongestWord) : "";
  for (const unsigned char character : word + "_") {
    if (character <= '~' && std::isalnum(character) != 0) {
      name += static_cast<char>(character);
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  return name + gpu::checksum(text).substr(0, 6);
}

std::vector<gpu::Parameter> parameters_of(const KernelKey& key) {
  std::vector<gpu::Parameter> parameters;
  for (const Type type : key.inputs)
    parameters.push_back({fmt::format("x{}", parameters.size()), type, gpu::kRead});
  return parameters;
}

std::string call_of_map(const KernelKey& key) {
  std::string arguments;
  for (size_t i = 0; i < key.inputs.size(); ++i) arguments += fmt::format("x{}, ", i);
  if (key.form == Form::kMapWithIndex) arguments += "i, ";
  return fmt::format("map_quotation({}cf_curried)", arguments);
}

[[noreturn]] void throw_refusal(const Translator& translator, const Obstacle& obstacle) {
  const std::string& reason = obstacle.reason;
  const Frame culprit = translator.culprit();
  const Operation* operation = culprit.operation;
  const bool has_word = operation != nullptr && operation->is_call && !obstacle.is_in_result;
  const Value word = has_word ? operation->value.value() : Value{};
  std::string message = word.is_false() ? "the quotation" : describe(word);
  message += " cannot run on a GPU";
  const bool has_place = culprit.is_programs_own();
  if (has_place) message += ", " + describe_place(culprit);
  const Word* inner = translator.innermost_word();
  if (inner != nullptr && inner->in_library && inner->value() != word) {
    message += ", because of " + inner->text;
  }
  throw_gpu_error("gpu-cannot-run",
                  {make_string(message + ": " + reason), word,
                   has_place ? make_string(source_path(culprit.body->file)) : Value{},
                   has_place ? Value::fixnum(operation->line) : Value{}, make_string(reason)});
}

}  // namespace

KernelOperation::KernelOperation(const KernelKey& key)
    : precision_(gpu::widen_half(widest_real(types_in(key)))) {
  Translator translator(key.parts, precision_);
  std::string functions;
  try {
    functions = translate(key, translator);
  } catch (const Obstacle& obstacle) {
    throw_refusal(translator, obstacle);
  }
  needs_ = translator.needs();
  std::vector<Type> types = types_in(key);
  for (const Constant array : needs_.literal_arrays) {
    const Type type = part_of_array(handle_of(array.value())).element_type;
    if (holds_integers(type)) types.push_back(type);
  }
  output_type_ = key.output.value_or(type_of_result(key, result_, types));

  const std::string preamble = "#include <cofactor/quotations.cuh>\n" + needs_.tables + functions;
  const std::string name = kernel_name(key.form, needs_.first_word, preamble);
  if (key.form == Form::kScan) {
    scan_ = std::make_unique<gpu::Scan>(name, "combine_quotation(a, b, cf_curried)", preamble,
                                        needs_.curried_words);
  } else if (key.form == Form::kReduce) {
    build_reduction(key, name, preamble);
  } else {
    build_map(key, name, preamble);
  }
}

// Gives the C functions, and sets `result_`.
std::string KernelOperation::translate(const KernelKey& key, Translator& translator) {
  std::vector<Translator::Kind> inputs;
  for (const Type type : key.inputs) inputs.push_back({sort_of_type(type), width_of_type(type)});
  if (key.form == Form::kMapWithIndex) inputs.push_back({Sort::kInteger});
  const Translator::Function map = translator.translate(kMapQuotation, "map_quotation", inputs);
  std::string text = kInlined + map.text;
  result_ = map.result;
  if (key.form < Form::kReduce) return text;

  has_start_ = key.parts[0].count > kStartQuotation;
  if (has_start_) {
    const Translator::Function start = translator.translate(kStartQuotation, "start_quotation", {});
    result_ = {common_sort(result_.sort, start.result.sort)};
    text += kInlined + start.text;
  }
  // The results are combined again, so the inputs must be of a sort that holds them too.
  for (;;) {
    // An accumulator keeps no class. Floats stay floats beside an integer such as the identity 0.
    const bool is_of_floats = result_.sort == Sort::kMixed && map.result.sort == Sort::kFloat;
    inputs.assign(2, {is_of_floats ? Sort::kFloat : result_.sort});
    const Translator::Function combine =
        translator.translate(kCombineQuotation, "combine_quotation", inputs);
    const Sort former = std::exchange(result_.sort, common_sort(result_.sort, combine.result.sort));
    // A scan calls it from hundreds of places.
    if (result_.sort == former)
      return text + (combine.is_long ? "__noinline__ " : kInlined) + combine.text;
  }
}

gpu::Options KernelOperation::options() const {
  return {.is_heavy = needs_.is_heavy, .curried_words = needs_.curried_words};
}

void KernelOperation::build_map(const KernelKey& key, const std::string& name,
                                const std::string& preamble) {
  std::vector<gpu::Parameter> parameters = parameters_of(key);
  parameters.push_back({"y", output_type_, gpu::kWrite});
  const std::string statement = fmt::format(
      "y = cf::convert<{}>({})", gpu::info(gpu::widen_half(output_type_)).c_name, call_of_map(key));
  map_ = std::make_unique<gpu::Elementwise>(name, parameters, statement, preamble, options());
}

void KernelOperation::build_reduction(const KernelKey& key, const std::string& name,
                                      const std::string& preamble) {
  reduction_ = std::make_unique<gpu::Reduction>(
      gpu::ReductionSpec{.name = name,
                         .parameters = parameters_of(key),
                         .map = call_of_map(key),
                         .reduce = "combine_quotation(a, b, cf_curried)",
                         .neutral = has_start_ ? "start_quotation(cf_curried)" : "0",
                         .preamble = preamble,
                         .options = options(),
                         .start = has_start_ ? gpu::Start::kOnce : gpu::Start::kNone});
}

std::string KernelOperation::source() const {
  constexpr int64_t kElements = 1 << 20;
  const gpu::Signature& signature = map_->signature();
  const gpu::ElementwisePlan plan(kElements, signature.arrays(), signature.vector_width(),
                                  needs_.is_heavy);
  return with_plain_directives(map_->source(plan.variant).text);
}

void KernelOperation::add_arguments(const Launch& launch, gpu::Curried& curried) const {
  if (needs_.can_throw) {
    curried.add_error_box(launch.stream.device());
  } else {
    curried.add_integer(0);
    curried.add_integer(0);
  }
  for (const Argument& argument : launch.arguments) {
    if (argument.kind == Argument::kInteger) {
      curried.add_integer(argument.integer);
    } else if (argument.kind == Argument::kReal) {
      curried.add_real(argument.real, precision_);
    } else {
      curried.add_array(launch.stream, gpu::array_at(argument.integer), launch.output);
    }
  }
}

gpu::Array KernelOperation::run(const Launch& launch) {
  gpu::Curried curried;
  add_arguments(launch, curried);
  operands_.clear();
  for (const int64_t input : launch.inputs) operands_.emplace_back(gpu::array_at(input));
  if (map_) return run_map(launch, curried);
  const gpu::Destination destination{output_type_, launch.output};
  if (reduction_) {
    return reduction_->run(launch.stream, operands_, launch.axes, destination, curried);
  }
  if (launch.axes && launch.axes->size() != 1) {
    gpu::refuse("a scan runs along one axis, not {}", launch.axes->size());
  }
  const auto axis = launch.axes ? std::optional((*launch.axes)[0]) : std::nullopt;
  return scan_->run(launch.stream, *operands_[0].array, axis, destination, curried);
}

gpu::Array KernelOperation::run_map(const Launch& launch, const gpu::Curried& curried) {
  gpu::Array fresh;
  if (launch.output == nullptr) {
    gpu::Dims shape = launch.axes.value_or(gpu::Dims());
    // Shapes that do not broadcast are refused below, with a fuller message.
    for (const gpu::Operand& input : operands_)
      shape = gpu::broadcast_shapes(shape, input.array->shape).value_or(shape);
    fresh = gpu::Array::empty(launch.stream, output_type_, shape);
  }
  operands_.emplace_back(launch.output != nullptr ? *launch.output : fresh);
  map_->run(launch.stream, operands_, curried);
  return fresh;
}

}  // namespace cofactor::vm::kernels
