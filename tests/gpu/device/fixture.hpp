#pragma once

#include <numeric>
#include <vector>

#include "gpu/driver/shared_library.hpp"
#include "gpu/operations/folds.hpp"
#include "gpu/operations/ready_made.hpp"
#include "tests/gpu/support.hpp"

namespace cofactor::gpu {

using Numbers = std::vector<double>;

// The same tests run on a GPU and, more slowly, on tests/gpu/emulator.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    try {
      stream_ = &Device::get(0).default_stream();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::kNoSuchDevice) throw;
      GTEST_SKIP() << error.what();
    }
  }

  void TearDown() override {
    if (stream_ != nullptr) pool().set_limit(0);
  }

  Stream& stream() { return *stream_; }
  Pool& pool() { return stream_->device().pool(); }
  bool emulated() { return stream_->device().name() == "emulator"; }

  // The host converts, so that no kernel has a hand in what a test expects.
  Array array_of(Type type, const Dims& shape, const Numbers& values) {
    Array array = Array::empty(stream(), type, shape);
    std::vector<char> bytes(array.bytes());
    for (std::int64_t index = 0; index < array.count(); ++index) {
      const double value = values.at(index);
      (kind_of(type) >= Kind::kReal ? Scalar::real(value)
                                    : Scalar::integer(static_cast<__int128>(value)))
          .encode(type, &bytes[index * size_of(type)], "a test's value");
    }
    upload(stream(), array, bytes.data());
    return array;
  }

  Array vector_of(Type type, const Numbers& values) {
    return array_of(type, {std::ssize(values)}, values);
  }

  Array counting(Type type, const Dims& shape) {
    Numbers values(shape.product());
    std::iota(values.begin(), values.end(), 0);
    return array_of(type, shape, values);
  }

  template <class T>
  std::vector<T> read_as(const Array& array) {
    std::vector<T> values(array.bytes() / sizeof(T));
    download(stream(), array, values.data());
    return values;
  }

  // A complex number gives two.
  Numbers read(const Array& array) {
    const auto widened = [&](auto sample) {
      const auto values = read_as<decltype(sample)>(array);
      return Numbers(values.begin(), values.end());
    };
    switch (part_type(array.type)) {
      case Type::kInt8:
        return widened(std::int8_t{});
      case Type::kInt16:
        return widened(std::int16_t{});
      case Type::kUint16:
        return widened(std::uint16_t{});
      case Type::kInt32:
        return widened(std::int32_t{});
      case Type::kUint32:
        return widened(std::uint32_t{});
      case Type::kInt64:
        return widened(std::int64_t{});
      case Type::kUint64:
        return widened(std::uint64_t{});
      case Type::kFloat32:
        return widened(float{});
      case Type::kFloat64:
        return widened(double{});
      case Type::kFloat16: {
        Numbers values = widened(std::uint16_t{});
        for (double& value : values) value = half_to_double(static_cast<std::uint16_t>(value));
        return values;
      }
      default:
        return widened(std::uint8_t{});
    }
  }

  Array compute(Operation operation, std::initializer_list<Operand> inputs) {
    return apply(stream(), operation, Operands(inputs));
  }

  static Array cut(const Array& array, int axis, const Slice& slice) {
    return array.with(array.sliced(axis, slice));
  }

 private:
  Stream* stream_ = nullptr;
};

}  // namespace cofactor::gpu
