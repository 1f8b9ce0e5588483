#include "gpu/kmeans/kmeans.hpp"

#include <cmath>
#include <random>
#include <set>

#include "tests/gpu/device/fixture.hpp"

namespace cofactor::gpu::kmeans {
namespace {

constexpr Method kMethods[] = {Method::kBruteForce, Method::kTensorCores, Method::kYinyang};

struct Clustering {
  bool operator==(const Clustering&) const = default;

  std::vector<float> centroids;
  std::vector<std::uint32_t> labels;
};

class Clusters : public OnGpu {
 protected:
  // Around `centres` points that lie `spread` apart, all shifted by `offset`.
  Array blobs(std::int64_t count, std::int64_t features, int centres, double spread,
              double offset = 0, double scale = 1) {
    std::mt19937 random(count);
    std::normal_distribution<double> normal;
    Numbers middles(centres * features);
    for (double& value : middles) value = spread * normal(random);
    Numbers values(count * features);
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] = (middles[at % middles.size()] + normal(random) + offset) * scale;
    }
    return array_of(Type::kFloat32, {count, features}, values);
  }

  Clustering result_of(const KMeans& run) {
    return {read_as<float>(run.centroids()), read_as<std::uint32_t>(run.labels())};
  }

  Clustering cluster(const Array& points, const Settings& settings) {
    KMeans run(stream(), points, settings);
    run.finish();
    if (run.progress().steps > 1 && settings.method != Method::kFastest) {
      EXPECT_EQ(run.progress().method, settings.method);
    }
    return result_of(run);
  }

  std::vector<std::uint32_t> nearest_on_host(const Array& array,
                                             const std::vector<float>& centroids) {
    const std::vector<float> points = read_as<float>(array);
    const std::size_t features = array.shape[1];
    std::vector<std::uint32_t> labels(array.shape[0]);
    for (std::size_t point = 0; point < labels.size(); ++point) {
      float least = INFINITY;
      for (std::size_t cluster = 0; cluster * features < centroids.size(); ++cluster) {
        float sum = 0;
        for (std::size_t f = 0; f < features; ++f) {
          const float difference = points[point * features + f] - centroids[cluster * features + f];
          sum = std::fmaf(difference, difference, sum);
        }
        if (sum < least) labels[point] = cluster;
        least = std::min(least, sum);
      }
    }
    return labels;
  }

  void expect_methods_agree(const Array& points, std::int64_t clusters, std::int64_t updates) {
    Settings settings{clusters, 0, 0.5, Start::kRandom, 3, Method::kBruteForce, updates};
    if (clusters > 20) settings.yinyang = 0.3;
    const Clustering expected = cluster(points, settings);
    if (points.count() * clusters < 3e8) {
      EXPECT_TRUE(expected.labels == nearest_on_host(points, expected.centroids));
    }
    for (const Method method : {Method::kTensorCores, Method::kYinyang}) {
      settings.method = method;
      EXPECT_TRUE(cluster(points, settings) == expected)
          << points.shape.text() << " by method " << static_cast<int>(method);
    }
  }
};

TEST_F(Clusters, MethodsAgreeAtSizesOffTheWarpWidth) {
  expect_methods_agree(blobs(131, 33, 5, 1), 31, 2);
  expect_methods_agree(blobs(257, 1, 3, 4), 2, 3);
  if (emulated()) return;
  expect_methods_agree(blobs(2, 3, 1, 1), 2, 20);
  expect_methods_agree(blobs(1001, 2, 7, 3), 129, 20);
}

TEST_F(Clusters, MethodsAgreeOverManyTiles) {
  if (emulated()) GTEST_SKIP() << "too slow on the emulator";
  expect_methods_agree(blobs(4099, 127, 1, 0), 257, 5);
}

TEST_F(Clusters, MethodsAgreeAtTheMostFeatures) {
  if (emulated()) GTEST_SKIP() << "too slow on the emulator";
  expect_methods_agree(blobs(65, 65535, 3, 1), 3, 3);
}

TEST_F(Clusters, MethodsAgreeWhereHalvesCannotTellCentroidsApart) {
  const std::int64_t count = emulated() ? 400 : 20000;
  const std::int64_t clusters = emulated() ? 300 : 1000;
  const std::int64_t updates = emulated() ? 1 : 10;
  expect_methods_agree(blobs(count, 24, 1, 0), clusters, updates);
  expect_methods_agree(blobs(count, 24, 20, 30), clusters, updates);
  expect_methods_agree(blobs(count, 24, 2, 1e4), clusters, updates);
  expect_methods_agree(blobs(count, 8, 5, 3, 1e6), clusters, updates);
  for (const double scale : {1e-22, 1e15}) {
    expect_methods_agree(blobs(count, 8, 5, 3, 0, scale), clusters, updates);
  }
}

TEST_F(Clusters, CentroidsAreTheMeansOfTheirPoints) {
  for (const std::int64_t features : {3, 140}) {
    const Array points = blobs(500, features, 4, 2);
    const Clustering result = cluster(points, {6, 0});
    const Numbers values = read(points);
    Numbers sums(result.centroids.size());
    Numbers sizes(6);
    for (std::size_t at = 0; at < values.size(); ++at) {
      sums[result.labels[at / features] * features + at % features] += values[at];
    }
    for (const std::uint32_t label : result.labels) ++sizes[label];
    for (std::size_t at = 0; at < sums.size(); ++at) {
      EXPECT_FLOAT_EQ(result.centroids[at], sums[at] / sizes[at / features]);
    }
  }
}

TEST_F(Clusters, ASeedRepeatsItsResult) {
  const Array points = blobs(emulated() ? 300 : 50000, 5, 9, 2);
  for (const Start start : {Start::kPlusPlus, Start::kRandom}) {
    const Clustering first = cluster(points, {12, 0.01, 0.1, start, 1});
    EXPECT_TRUE(cluster(points, {12, 0.01, 0.1, start, 1}) == first);
    EXPECT_FALSE(cluster(points, {12, 0.01, 0.1, start, 2}) == first);
  }
}

TEST_F(Clusters, PlusPlusStartsInEveryDistantBlob) {
  const Clustering start = cluster(blobs(emulated() ? 700 : 300007, 20, 7, 1e4), {7, 1});
  EXPECT_EQ(std::set(start.labels.begin(), start.labels.begin() + 7).size(), 7);
}

TEST_F(Clusters, MoreClustersThanDistinctPointsStayFinite) {
  Numbers values;
  for (int at = 0; at < 120; ++at) values.push_back(at / 2 % 3);
  const Array points = array_of(Type::kFloat32, {60, 2}, values);
  for (const Start start : {Start::kPlusPlus, Start::kRandom}) {
    for (const Method method : kMethods) {
      const Clustering result = cluster(points, {20, 0, 0.2, start, 1, method});
      for (std::size_t at = 0; at < values.size(); ++at) {
        EXPECT_EQ(result.centroids.at(2 * result.labels[at / 2] + at % 2), values[at]);
      }
      for (const float value : result.centroids) EXPECT_TRUE(std::isfinite(value));
    }
  }
}

TEST_F(Clusters, TiesEndAndTheCostNeverRises) {
  const int side = emulated() ? 16 : 100;
  Numbers lattice;
  for (int at = 0; at < side * side; ++at) {
    for (const int coordinate : {at / side, at % side}) lattice.push_back(coordinate);
  }
  KMeans run(stream(), array_of(Type::kFloat32, {side * side, 2}, lattice),
             {16, 0, 0, Start::kRandom});
  double cost = INFINITY;
  while (run.advance()) {
    EXPECT_LE(run.cost(), cost * (1 + 1e-7));
    cost = run.cost();
  }
  EXPECT_EQ(run.progress().reassigned, 0);
}

TEST_F(Clusters, UnderAMemoryCapYinyangShrinksOrGivesWay) {
  const std::int64_t count = emulated() ? 2000 : 50000;
  const Array points = blobs(count, 2, 5, 3);
  const Settings settings{200, 0, 0.5, Start::kRandom, 1, Method::kYinyang, 2};
  const Clustering expected = cluster(points, settings);
  for (const std::int64_t floats_per_point : {80, 2}) {
    KMeans run(stream(), points, settings);
    run.advance();
    pool().set_limit(pool().used_bytes() + floats_per_point * 4 * count);
    run.finish();
    pool().set_limit(0);
    EXPECT_LT(run.progress().groups, floats_per_point - 1);
    EXPECT_TRUE(result_of(run) == expected);
  }
}

TEST_F(Clusters, ValuesThatAreNotFiniteAreRefusedByName) {
  const auto start = [&](double value) {
    KMeans(stream(), array_of(Type::kFloat32, {3, 2}, {0, 1, 2, 3, 4, value}), {2});
  };
  EXPECT_REFUSED("point 2 has NaN at feature 1", start(NAN));
  EXPECT_REFUSED("point 2 has an infinity at feature 1", start(-INFINITY));
  EXPECT_REFUSED("would overflow", start(1e30));
}

}  // namespace
}  // namespace cofactor::gpu::kmeans
