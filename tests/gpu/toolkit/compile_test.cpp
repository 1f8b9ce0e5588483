// NVRTC needs no GPU, so every kind of generated kernel is compiled here.
#include "gpu/kmeans/seeding.hpp"
#include "gpu/kmeans/tensor_screen.hpp"
#include "gpu/kmeans/yinyang.hpp"
#include "gpu/operations/elementwise.hpp"
#include "gpu/operations/scan.hpp"
#include "gpu/operations/user_kernel.hpp"
#include "tests/gpu/support.hpp"

namespace cofactor::gpu {
namespace {

using enum Type;

Binary compiled(const Source& source, int architecture = 90) {
  return compile_with_nvrtc(source, kernel_headers(), architecture);
}

void expect_compiles(const Source& source, int architecture = 90) {
  const Binary binary = compiled(source, architecture);
  EXPECT_THAT(binary.image, testing::StartsWith("\177ELF"));
  EXPECT_EQ(binary.symbols.size(), source.kernels.size());
}

TEST(GpuCompiler, ElementwiseKernelsTakeEveryType) {
  std::vector<Parameter> parameters{{"y", kComplex128, kRead | kWrite}};
  std::string statements;
  for (int type = 0; type < kTypeCount; ++type) {
    parameters.push_back({fmt::format("x{}", type), Type(type), type % 2 == 0 ? kRead : kScalar});
    statements += fmt::format("y += cf::convert<complex128>(x{} * x{});", type, type);
  }
  expect_compiles(Elementwise("all", parameters, statements).source({3, 1, 1, 0, true}), 75);
}

TEST(GpuCompiler, ElementwiseKernelsInTiles) {
  const Elementwise copy("copy", {{"x", kInt8, kRead}, {"y", kFloat16, kWrite}}, "y = x");
  expect_compiles(copy.source({3, 1, 4, 0, true, true}));
}

TEST(GpuCompiler, ReductionsAndScansOfEachMethod) {
  const Reduction norm({"norm", {{"x", kFloat16, kRead}}, "x * x", "a + b", "0"});
  for (const bool columns : {false, true}) {
    expect_compiles(norm.source({2, 1, 4, 4, 0, columns, columns, kFloat16}));
  }
  for (const ScanMethod method : {ScanMethod::kRows, ScanMethod::kTiles, ScanMethod::kColumns}) {
    expect_compiles(
        Scan("running", "a + b").source({method, 2, 1, 4, 256, true, kInt8, kComplex64}));
  }
}

TEST(GpuCompiler, KMeans) {
  using namespace kmeans;
  for (const Source& source : {lloyd_source(), seeding_source(), yinyang_source(), recheck_source(),
                               kTilePlans[0].source()}) {
    expect_compiles(source, TensorScreen::kLeastArchitecture);
  }
}

TEST(GpuCompiler, AnErrorPointsAtTheUsersText) {
  const auto elementwise = [](const char* statements, const char* preamble) {
    return compiled(Elementwise("k", {{"y", kFloat32, kWrite}}, statements, preamble).source({}));
  };
  EXPECT_FAILS(kCompileFailed, "expression(2): error: identifier \"z\"",
               elementwise("y = 1;\ny = z", ""));
  EXPECT_FAILS(kCompileFailed, "preamble(1): error", elementwise("y = 1", "flot f();"));
  EXPECT_FAILS(kCompileFailed, "operator(1): error", compiled(Scan("k", "a + c").source({})));
  EXPECT_FAILS(kCompileFailed, "source(2): error",
               compiled(UserKernel::source_for("\n__global__ void k() { oops; }", "k")));
}

TEST(GpuCompiler, AUserKernelsParametersAreLearned) {
  const Binary binary = compiled(UserKernel::source_for(
      "struct S { int a[3]; }; __global__ void k(const float* __restrict__ x, short n, S s) {}",
      "k"));
  const auto parameters = UserKernel::parameters_in(binary.symbols.back());
  ASSERT_EQ(parameters.size(), 3);
  EXPECT_TRUE(parameters[0].pointer);
  EXPECT_EQ(parameters[0].type, kFloat32);
  EXPECT_EQ(parameters[1].type, kInt16);
  EXPECT_EQ(parameters[2].size, 12);
}

TEST(GpuCompiler, ASecondCompilationComesFromTheDisk) {
  const ScratchFolder folder;
  setenv("COFACTOR_GPU_CACHE", (folder / "cache").c_str(), 1);
  const Source source{"__global__ void k() {}", {"&k"}};
  const CompileCounts before = compile_counts();
  const Binary first = compile(source, 90);
  EXPECT_EQ(compile(source, 90).image, first.image);
  EXPECT_NE(compile(source, 80).image, first.image);
  EXPECT_EQ(compile_counts().compiled - before.compiled, 2);
  EXPECT_EQ(compile_counts().read_from_disk - before.read_from_disk, 1);
  unsetenv("COFACTOR_GPU_CACHE");
}

}  // namespace
}  // namespace cofactor::gpu
