// What the parts of k-means share.
#pragma once

#include <initializer_list>
#include <vector>

#include "gpu/arrays/array.hpp"
#include "gpu/compiler/kernel.hpp"
#include "gpu/operations/ready_made.hpp"

namespace cofactor::gpu::kmeans {

// In the layout of cf::Problem, in gpu/kernels/kmeans.cuh.
struct Problem {
  cu::Address points, centroids, labels, nearest, tallies;
  std::int64_t count, features, clusters;
};

struct Tallies {
  std::uint64_t reassigned, label_hash, listed, overflowed;
};

// By feature, over the points and any given centroids. The centre is the points' mean.
struct Survey {
  std::vector<float> least, greatest;
  Array centre;
};

// Refuses NaN, infinities, and values so far apart that their squared distance overflows.
Survey survey(Stream& stream, const Array& points, const Array* start);

// Memory that lasts as long as its owner, for kernels that know it only by address.
class Workspace {
 public:
  explicit Workspace(Stream& stream) : stream_(stream) {}

  cu::Address keep(Array array) { return arrays_.emplace_back(std::move(array)).use_on(stream_); }
  cu::Address empty(Type type, const Dims& shape) {
    return keep(Array::empty(stream_, type, shape));
  }
  cu::Address zeros(Type type, const Dims& shape) {
    return keep(Array::zeros(stream_, type, shape));
  }

  template <class T>
  cu::Address copy_of(Type type, const std::vector<T>& values) {
    const cu::Address address = empty(type, {std::ssize(values)});
    upload(stream_, arrays_.back(), values.data());
    return address;
  }

 private:
  Stream& stream_;
  std::vector<Array> arrays_;
};

template <class T>
std::vector<T> downloaded(Stream& stream, const Array& array) {
  std::vector<T> values(array.bytes() / sizeof(T));
  download(stream, array, values.data());
  return values;
}

// The named kernels of a file of gpu/kernels/.
Source kernels_source(const char* file, std::initializer_list<const char*> names,
                      const std::string& definitions = "");

enum LloydKernel { kAssign, kMovePoints, kUpdate, kOwnDistances, kFindNonFinite };
Source lloyd_source();

}  // namespace cofactor::gpu::kmeans
