#include "vm/primitives/table.hpp"

namespace cofactor::vm {

[[gnu::weak]] std::span<const Primitive> profiling_primitives() { return {}; }

PrimitiveFunction find_primitive(std::string_view name) {
  for (auto table : {number_primitives(), sequence_primitives(), object_primitives(),
                     control_primitives(), process_primitives(), word_primitives(),
                     class_primitives(), reader_primitives(), profiling_primitives()}) {
    for (const Primitive& primitive : table) {
      if (primitive.name == name) return primitive.function;
    }
  }
  return nullptr;
}

}  // namespace cofactor::vm
