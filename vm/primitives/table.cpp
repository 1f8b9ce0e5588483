#include "vm/primitives/table.hpp"

namespace cofactor::vm {

PrimitiveFunction find_primitive(std::string_view name) {
  for (auto table :
       {number_primitives(), sequence_primitives(), object_primitives(), control_primitives(),
        process_primitives(), word_primitives(), class_primitives(), reader_primitives()}) {
    for (const Primitive& primitive : table) {
      if (primitive.name == name) return primitive.function;
    }
  }
  return nullptr;
}

}  // namespace cofactor::vm
