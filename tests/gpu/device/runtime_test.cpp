#include "gpu/operations/user_kernel.hpp"
#include "gpu/runtime/graph.hpp"
#include "tests/gpu/device/fixture.hpp"

namespace cofactor::gpu {
namespace {

constexpr std::int64_t kMiB = 1 << 20;

class Runtime : public OnGpu {
 protected:
  Array bytes(std::int64_t count) { return Array::empty(stream(), Type::kUint8, {count}); }

  // Writes `value` after about 50 ms.
  void write_slowly(Stream& where, const Array& cell, int value) {
    UserKernel kernel(where.device(),
                      "__global__ void slow(int* cell, int value) {"
                      "  for (int i = 0; i < 100; ++i) __nanosleep(500000); *cell = value; }",
                      "slow");
    kernel.launch(where, {}, std::vector<KernelArgument>{{cell}, {Scalar::integer(value)}});
  }
};

TEST_F(Runtime, AUserKernelHasGridBlockSharedMemoryAndCheckedArguments) {
  UserKernel kernel(stream().device(), R"(
    struct Offset { int by; };
    template <class T> __global__ void reverse_rows(T* rows, T scale, Offset offset) {
      extern __shared__ char bytes[];
      T* row = reinterpret_cast<T*>(bytes);
      rows += blockIdx.y * blockDim.x;
      row[threadIdx.x] = rows[threadIdx.x];
      __syncthreads();
      rows[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x] * scale + offset.by;
    })",
                    "reverse_rows<float>");
  const Array rows = counting(Type::kFloat32, {2, 3});
  const char offset[] = {1, 0, 0, 0};
  const auto launch = [&](const LaunchShape& shape, const Operand& first, const Operand& second) {
    kernel.launch(stream(), shape, std::vector<KernelArgument>{{first}, {second}, {{}, offset}});
  };
  const Scalar ten = Scalar::integer(10);
  launch({{1, 2}, {3}, 60000}, rows, ten);
  EXPECT_EQ(read(rows), (Numbers{21, 11, 1, 51, 41, 31}));

  EXPECT_REFUSED("takes 3 arguments, not 0", kernel.launch(stream(), {}, {}));
  EXPECT_REFUSED("argument 1 of reverse_rows<float> is a pointer", launch({}, ten, ten));
  EXPECT_REFUSED("argument 2 of reverse_rows<float> is not a pointer", launch({}, rows, rows));
  EXPECT_REFUSED("the array holds uint8", launch({}, bytes(4), ten));
  EXPECT_REFUSED("must be contiguous", launch({}, cut(rows, 1, {0, 2}), ten));
  EXPECT_REFUSED("a block of 2048", launch({{1}, {2048}}, rows, ten));
  EXPECT_REFUSED("a grid of 1 x 70000", launch({{1, 70000}, {1}}, rows, ten));
  EXPECT_REFUSED("shared memory", launch({{1}, {1}, kMiB}, rows, ten));
  EXPECT_GT(kernel.on(stream().device()).occupancy(256, 0), 0.5);
  EXPECT_EQ(kernel.on(stream().device()).occupancy(256, kMiB), 0);
}

TEST_F(Runtime, ThePoolReusesAndAViewKeepsItsOwnersMemory) {
  const std::size_t before = pool().used_bytes();
  const cu::Address first = bytes(1000).use_on(stream());
  EXPECT_EQ(bytes(1000).use_on(stream()), first);
  {
    const Array view = vector_of(Type::kUint8, {1, 0, 2, 0});
    const Array halves = view.with(view.viewed_as(Type::kUint16));
    EXPECT_GT(pool().used_bytes(), before);
    EXPECT_EQ(read(halves), (Numbers{1, 2}));
  }
  EXPECT_EQ(pool().used_bytes(), before);
}

TEST_F(Runtime, AFullPoolGivesUpItsCacheAndThenSaysSo) {
  pool().trim();
  pool().set_limit(pool().reserved_bytes() + 10 * kMiB);
  bytes(6 * kMiB);
  const Array kept = bytes(7 * kMiB);
  EXPECT_FAILS(kOutOfMemory, "no room for", bytes(6 * kMiB));
  pool().set_limit(0);
  EXPECT_FAILS(kOutOfMemory, "no room for", bytes(std::int64_t{1} << 45));
  EXPECT_EQ(bytes(6 * kMiB).count(), 6 * kMiB);
}

TEST_F(Runtime, FreesWaitForTheOutermostDeferral) {
  pool().trim();
  const std::size_t used = pool().used_bytes();
  const std::size_t reserved = pool().reserved_bytes();
  Pool::begin_deferral();
  Pool::begin_deferral();
  const cu::Address first = bytes(kMiB).use_on(stream());
  EXPECT_NE(bytes(kMiB).use_on(stream()), first);
  pool().trim();
  Pool::end_deferral();
  EXPECT_EQ(pool().used_bytes(), used + 2 * kMiB);
  Pool::end_deferral();
  EXPECT_EQ(pool().used_bytes(), used);
  EXPECT_EQ(pool().reserved_bytes(), reserved);
  EXPECT_REFUSED("not being deferred", Pool::end_deferral());
}

TEST_F(Runtime, MappingEndsAtOnceEvenWhenFreesAreDeferred) {
  alignas(16) int host[8] = {};
  Pool::begin_deferral();
  for (int round = 1; round <= 2; ++round) {
    const Array mapped = Array::mapped(stream().device(), Type::kInt32, {4}, host);
    const Array neighbour = Array::mapped(stream().device(), Type::kInt32, {4}, host + 4);
    EXPECT_REFUSED("already mapped", Array::mapped(stream().device(), Type::kInt32, {4}, host));
    write_slowly(stream(), mapped, round);
    mapped.buffer->unmap();
    EXPECT_EQ(host[0], round);
    write_slowly(stream(), neighbour, round);
    neighbour.buffer->unmap();
    EXPECT_EQ(host[4], round);
    EXPECT_FAILS(kDisposed, "no longer mapped", read(mapped));
  }
  Pool::end_deferral();
}

TEST_F(Runtime, EventsOrderAndTimeStreams) {
  const auto first = stream().device().borrow_stream(Stream::Role::kWork);
  const auto second = stream().device().borrow_stream(Stream::Role::kWork);
  const Array cell = vector_of(Type::kInt32, {0});
  converted(*second, cell, Type::kInt32);
  const Event start(*first, true);
  write_slowly(*first, cell, 7);
  const Event written(*first, true);
  second->follow(written);
  EXPECT_EQ(read(converted(*second, cell, Type::kInt32)), Numbers{7});
  EXPECT_TRUE(written.wait({}));
  EXPECT_GT(written.seconds_since(start), 0.005);
}

TEST_F(Runtime, ReusedMemoryWaitsForItsFormerStream) {
  const auto first = stream().device().borrow_stream(Stream::Role::kWork);
  const auto second = stream().device().borrow_stream(Stream::Role::kWork);
  assign(*second, Array::empty(stream(), Type::kInt32, {1}), Scalar::integer(2));
  write_slowly(*first, Array::empty(stream(), Type::kInt32, {1}), 1);
  const Array reused = Array::empty(stream(), Type::kInt32, {1});
  assign(*second, reused, Scalar::integer(2));
  EXPECT_EQ(read(reused), Numbers{2});
}

TEST_F(Runtime, AGraphReplaysAndKeepsItsMemory) {
  const Array x = counting(Type::kInt64, {40000});
  const Array total = vector_of(Type::kInt64, {0});
  std::unique_ptr<Graph> graph;
  {
    Capture capture(stream().device());
    const Array sum =
        reduce(capture.stream(), Fold::kSum, scan(capture.stream(), Fold::kMaximum, x));
    apply_into(capture.stream(), Operation::kAdd, std::vector<Operand>{total, sum}, total);
    EXPECT_REFUSED("while capturing", download(capture.stream(), sum, nullptr));
    EXPECT_EQ(read(total), Numbers{0});
    graph = capture.finish();
  }
  const Array bystander = Array::zeros(stream(), Type::kInt64, {40000});
  for (int replay = 0; replay < 3; ++replay) graph->replay(stream());
  EXPECT_EQ(read(total), Numbers{3.0 * 39999 * 20000});
  EXPECT_TRUE(read(bystander) == Numbers(40000, 0));
}

TEST_F(Runtime, DevicesAreCheckedByNumber) {
  EXPECT_FAILS(kNoSuchDevice, "no GPU number 99", Device::get(99));
  EXPECT_FAILS(kNoSuchDevice, "no GPU number -1", Device::get(-1));
  if (Device::count() > 1) {
    EXPECT_REFUSED("is on GPU 0", bytes(1).use_on(Device::get(1).default_stream()));
  }
}

TEST_F(Runtime, AFaultIsReportedAsOne) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto fault = [&] {
    UserKernel(stream().device(), "__global__ void crash() { __trap(); }", "crash")
        .launch(stream(), {}, {});
    const bool reported =
        throws(ErrorKind::kKernelFault, "faulted", [&] { stream().synchronize(); });
    std::_Exit(reported ? 0 : 1);
  };
  EXPECT_EXIT(fault(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace cofactor::gpu
