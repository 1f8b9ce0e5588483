#include "gpu/api/handles.hpp"
#include "gpu/tuning/log.hpp"
#include "gpu/tuning/plans.hpp"

namespace cofactor::gpu {
namespace {

TuningLog::Value logged_value(const cofactor_gpu_value* value) {
  if (value->kind == COFACTOR_GPU_BYTES) {
    const std::span<const char> text = bytes_from(value, 0);
    return std::string(text.begin(), text.end());
  }
  const Scalar number = operand_from(*value).scalar;
  if (number.kind == Kind::kBool && number.whole == 0) return {};
  if (number.fits(Type::kInt64)) return static_cast<std::int64_t>(number.whole);
  return number.re;
}

}  // namespace

extern "C" {

cofactor_gpu_result cofactor_gpu_shortlist(const double* occupancies, int64_t count, double slack,
                                           int64_t* plans) {
  return guarded([&] {
    const std::vector<int> kept =
        shortlist_plans(std::span(occupancies, std::max<int64_t>(count, 0)), slack);
    std::copy(kept.begin(), kept.end(), plans);
    return kept.size();
  });
}

cofactor_gpu_result cofactor_gpu_open_log(const char* path, const char* search, int64_t maximize) {
  return guarded(
      [&] { return make_handle<TuningLog>(text_from(path), text_from(search), maximize != 0); });
}

cofactor_gpu_result cofactor_gpu_log_plan(cofactor_gpu_handle log, const char* description,
                                          double occupancy, const cofactor_gpu_value* value) {
  return guarded([&] {
    object_at<TuningLog>(log).add_plan(text_from(description), occupancy, logged_value(value));
  });
}

cofactor_gpu_result cofactor_gpu_log_feature(cofactor_gpu_handle log, const char* name,
                                             const cofactor_gpu_value* value) {
  return guarded(
      [&] { object_at<TuningLog>(log).add_feature(text_from(name), logged_value(value)); });
}
}

}  // namespace cofactor::gpu
