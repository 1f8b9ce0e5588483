#include "gpu/api/handles.hpp"
#include "gpu/operations/elementwise.hpp"
#include "gpu/operations/folds.hpp"
#include "gpu/operations/matrix_product.hpp"
#include "gpu/operations/ready_made.hpp"
#include "gpu/operations/scan.hpp"
#include "gpu/operations/user_kernel.hpp"

namespace cofactor::gpu {
namespace {

// Valid until the next call, which saves each call an allocation.
Operands operands_from(const cofactor_gpu_value* values, std::int64_t count) {
  static auto& operands = *new std::vector<Operand>;
  if (count < 0) refuse("the number of arguments is negative");
  if (count > std::ssize(operands)) operands.resize(count);
  for (std::int64_t index = 0; index < count; ++index) {
    if (values[index].kind == COFACTOR_GPU_ARRAY) {
      operands[index].array = &array_at(values[index].integer);
    } else {
      operands[index] = operand_from(values[index]);
    }
  }
  return Operands(operands).first(count);
}

Destination destination_from(std::int64_t type, cofactor_gpu_handle output) {
  return {type == -1 ? std::nullopt : std::optional(type_numbered(type)),
          output == 0 ? nullptr : &array_at(output)};
}

Fold fold_from(std::int64_t kernel) { return enum_from<Fold>(-1 - kernel, kFoldCount, "fold"); }

}  // namespace

extern "C" {

cofactor_gpu_result cofactor_gpu_apply(cofactor_gpu_handle stream, int64_t operation,
                                       const cofactor_gpu_value* inputs, int64_t count,
                                       cofactor_gpu_handle output) {
  return guarded([&]() -> cofactor_gpu_handle {
    const auto which = enum_from<Operation>(operation, kOperationCount, "operation");
    const Operands operands = operands_from(inputs, count);
    if (output == 0) return array_handle(apply(stream_at(stream), which, operands));
    apply_into(stream_at(stream), which, operands, array_at(output));
    return 0;
  });
}

cofactor_gpu_result cofactor_gpu_generate(cofactor_gpu_handle stream, cofactor_gpu_handle array,
                                          int64_t fill, uint64_t seed,
                                          const cofactor_gpu_value* bounds) {
  return guarded([&] {
    Stream& queue = stream_at(stream);
    switch (enum_from<cofactor_gpu_fill>(fill, COFACTOR_GPU_BETWEEN + 1, "fill")) {
      case COFACTOR_GPU_INDICES:
        return fill_indices(queue, array_at(array));
      case COFACTOR_GPU_UNIFORM:
        return fill_uniform(queue, array_at(array), seed);
      case COFACTOR_GPU_NORMAL:
        return fill_normal(queue, array_at(array), seed);
      case COFACTOR_GPU_BETWEEN:
        const Operands ends = operands_from(bounds, 2);
        if (ends[0].array != nullptr || ends[1].array != nullptr) refuse("bounds must be integers");
        return fill_between(queue, array_at(array), ends[0].scalar, ends[1].scalar, seed);
    }
  });
}

cofactor_gpu_result cofactor_gpu_matrix_product(cofactor_gpu_handle stream,
                                                cofactor_gpu_handle left,
                                                cofactor_gpu_handle right) {
  return guarded([&] {
    return array_handle(matrix_product(stream_at(stream), array_at(left), array_at(right)));
  });
}

cofactor_gpu_result cofactor_gpu_create_signature(int64_t options) {
  const Options chosen{(options & 1) != 0, (options & 2) != 0, (options & 4) != 0};
  return guarded([&] { return make_handle<DraftSignature>(DraftSignature{{}, chosen}); });
}

cofactor_gpu_result cofactor_gpu_add_parameter(cofactor_gpu_handle signature, const char* name,
                                               int64_t type, int64_t flags) {
  return guarded([&] {
    object_at<DraftSignature>(signature).parameters.push_back(
        {text_from(name), type_numbered(type), static_cast<unsigned>(flags)});
  });
}

cofactor_gpu_result cofactor_gpu_create_elementwise(cofactor_gpu_handle signature, const char* name,
                                                    const char* expression, const char* preamble) {
  return guarded([&] {
    const auto& [parameters, options] = object_at<DraftSignature>(signature);
    return make_handle<Elementwise>(text_from(name), parameters, text_from(expression),
                                    text_from(preamble), options);
  });
}

cofactor_gpu_result cofactor_gpu_run_elementwise(cofactor_gpu_handle stream,
                                                 cofactor_gpu_handle kernel,
                                                 const cofactor_gpu_value* arguments,
                                                 int64_t count) {
  return guarded([&] {
    object_at<Elementwise>(kernel).run(stream_at(stream), operands_from(arguments, count));
  });
}

cofactor_gpu_result cofactor_gpu_create_reduction(cofactor_gpu_handle signature, const char* name,
                                                  const char* map, const char* reduce,
                                                  const char* neutral, const char* preamble) {
  return guarded([&] {
    const auto& [parameters, options] = object_at<DraftSignature>(signature);
    return make_handle<Reduction>(ReductionSpec{text_from(name), parameters, text_from(map),
                                                text_from(reduce), text_from(neutral),
                                                text_from(preamble), options});
  });
}

cofactor_gpu_result cofactor_gpu_create_scan(const char* name, const char* combine,
                                             const char* preamble) {
  return guarded(
      [&] { return make_handle<Scan>(text_from(name), text_from(combine), text_from(preamble)); });
}

cofactor_gpu_result cofactor_gpu_reduce(cofactor_gpu_handle stream, int64_t kernel,
                                        const cofactor_gpu_value* arguments, int64_t count,
                                        const int64_t* axes, int64_t axis_count, int64_t type,
                                        cofactor_gpu_handle output) {
  return guarded([&] {
    const Operands operands = operands_from(arguments, count);
    const auto over = axis_count == -1 ? std::nullopt : std::optional(dims_from(axes, axis_count));
    const Destination destination = destination_from(type, output);
    if (kernel < 0 && (count != 1 || operands[0].array == nullptr))
      refuse("this reduction takes one GPU array");
    Array result =
        kernel < 0
            ? reduce(stream_at(stream), fold_from(kernel), *operands[0].array, over, destination)
            : object_at<Reduction>(kernel).run(stream_at(stream), operands, over, destination);
    return output == 0 ? array_handle(std::move(result)) : 0;
  });
}

cofactor_gpu_result cofactor_gpu_scan(cofactor_gpu_handle stream, int64_t kernel,
                                      cofactor_gpu_handle input, const int64_t* axes,
                                      int64_t axis_count, int64_t type,
                                      cofactor_gpu_handle output) {
  return guarded([&] {
    if (axis_count != -1 && axis_count != 1)
      refuse("a scan runs along one axis, not {}", axis_count);
    const auto axis = axis_count == -1 ? std::nullopt : std::optional(*axes);
    const Destination destination = destination_from(type, output);
    Array result =
        kernel < 0
            ? scan(stream_at(stream), fold_from(kernel), array_at(input), axis, destination)
            : object_at<Scan>(kernel).run(stream_at(stream), array_at(input), axis, destination);
    return output == 0 ? array_handle(std::move(result)) : 0;
  });
}

cofactor_gpu_result cofactor_gpu_compile(cofactor_gpu_handle stream, const char* source,
                                         const char* name) {
  return guarded([&] {
    return make_handle<UserKernel>(stream_at(stream).device(), text_from(source), text_from(name));
  });
}

cofactor_gpu_result cofactor_gpu_launch(cofactor_gpu_handle stream, cofactor_gpu_handle kernel,
                                        const int64_t* shape, const cofactor_gpu_value* arguments,
                                        int64_t count) {
  return guarded([&] {
    static auto& given = *new std::vector<KernelArgument>;
    given.clear();
    for (std::int64_t index = 0; index < count; ++index) {
      const bool bytes = arguments[index].kind == COFACTOR_GPU_BYTES && arguments[index].re > 0;
      given.push_back(bytes ? KernelArgument{{}, bytes_from(arguments, index)}
                            : KernelArgument{operand_from(arguments[index])});
    }
    object_at<UserKernel>(kernel).launch(
        stream_at(stream),
        {{shape[0], shape[1], shape[2]}, {shape[3], shape[4], shape[5]}, shape[6]}, given);
  });
}

cofactor_gpu_result cofactor_gpu_occupancy(cofactor_gpu_handle stream, cofactor_gpu_handle kernel,
                                           int64_t threads, int64_t shared_bytes,
                                           double* occupancy) {
  return guarded([&] {
    *occupancy = object_at<UserKernel>(kernel)
                     .on(stream_at(stream).device())
                     .occupancy(threads, shared_bytes);
  });
}
}

}  // namespace cofactor::gpu
