// The ready-made reductions and scans.
#pragma once

#include "gpu/operations/reduction.hpp"

namespace cofactor::gpu {

// The numbers are those of the C API.
enum class Fold : std::uint8_t { kSum, kProduct, kMinimum, kMaximum, kMean };
constexpr int kFoldCount = 5;

// Integers sum and multiply in 64 bits, and average as float64.
Type usual_type(Fold fold, Type input);

Array reduce(Stream& stream, Fold fold, const Array& input, const std::optional<Dims>& axes = {},
             const Destination& destination = {});
Array scan(Stream& stream, Fold fold, const Array& input, std::optional<std::int64_t> axis = {},
           const Destination& destination = {});

}  // namespace cofactor::gpu
