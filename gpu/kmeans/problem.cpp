#include "gpu/kmeans/problem.hpp"

#include <cfloat>
#include <cmath>

#include "gpu/operations/folds.hpp"

namespace cofactor::gpu::kmeans {
namespace {

[[noreturn]] void refuse_non_finite(Stream& stream, const Array& rows, const char* what) {
  const Array first = Array::empty(stream, Type::kInt64, {});
  assign(stream, first, Scalar::integer(rows.count()));
  load_kernels(stream.device(), lloyd_source())[kFindNonFinite].launch(
      stream, in_threads(rows.count()), rows.use_on(stream), rows.count(), first.use_on(stream));
  const std::int64_t index = downloaded<std::int64_t>(stream, first).front();
  const std::int64_t row = index / rows.shape[1];
  const std::int64_t feature = index % rows.shape[1];
  const float value = downloaded<float>(stream, rows.with(rows.indexed(0, row)))[feature];
  refuse("k-means: {} {} has {} at feature {}", what, row,
         std::isnan(value) ? "NaN" : "an infinity", feature);
}

void widen_survey(Stream& stream, Survey& survey, const Array& rows, const char* what) {
  const auto least = downloaded<float>(stream, reduce(stream, Fold::kMinimum, rows, Dims{0}));
  const auto greatest = downloaded<float>(stream, reduce(stream, Fold::kMaximum, rows, Dims{0}));
  for (std::size_t feature = 0; feature < least.size(); ++feature) {
    if (!std::isfinite(least[feature]) || !std::isfinite(greatest[feature])) {
      refuse_non_finite(stream, rows, what);
    }
    survey.least[feature] = std::min(survey.least[feature], least[feature]);
    survey.greatest[feature] = std::max(survey.greatest[feature], greatest[feature]);
  }
}

}  // namespace

Survey survey(Stream& stream, const Array& points, const Array* start) {
  const std::int64_t features = points.shape[1];
  Survey survey{std::vector(features, FLT_MAX), std::vector(features, -FLT_MAX), {}};
  widen_survey(stream, survey, points, "point");
  if (start != nullptr) widen_survey(stream, survey, *start, "starting centroid");
  double diagonal = 0;
  for (std::int64_t feature = 0; feature < features; ++feature) {
    diagonal += std::pow(double{survey.greatest[feature]} - survey.least[feature], 2);
  }
  if (diagonal > FLT_MAX / 2) {
    refuse("k-means: the points span {:.3g}, so their squared distances would overflow float32",
           std::sqrt(diagonal));
  }
  const Array mean = reduce(stream, Fold::kMean, points, Dims{0}, {Type::kFloat64});
  survey.centre = converted(stream, mean, Type::kFloat32);
  return survey;
}

Source kernels_source(const char* file, std::initializer_list<const char*> names,
                      const std::string& definitions) {
  Source source{fmt::format("namespace cf {{ {} }}\n#include <cofactor/{}>\n", definitions, file),
                {}};
  for (const char* name : names) source.kernels.push_back(fmt::format("&kmeans_{}", name));
  return source;
}

Source lloyd_source() {
  return kernels_source("kmeans_lloyd.cuh",
                        {"assign", "move_points", "update", "own_distances", "find_non_finite"});
}

}  // namespace cofactor::gpu::kmeans
