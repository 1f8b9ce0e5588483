#include "gpu/api/handles.hpp"
#include "gpu/kmeans/kmeans.hpp"

namespace cofactor::gpu::kmeans {

extern "C" {

cofactor_gpu_result cofactor_gpu_kmeans_start(cofactor_gpu_handle stream,
                                              cofactor_gpu_handle points,
                                              const cofactor_gpu_kmeans_settings* settings) {
  return guarded([&] {
    const auto& [clusters, tolerance, yinyang, start, centroids, seed, method, max_updates] =
        *settings;
    const Settings chosen{clusters,
                          tolerance,
                          yinyang,
                          enum_from<Start>(start, 3, "start"),
                          seed,
                          enum_from<Method>(method, 4, "method"),
                          max_updates == -1 ? std::nullopt : std::optional(max_updates)};
    return make_handle<KMeans>(stream_at(stream), array_at(points), chosen,
                               centroids == 0 ? nullptr : &array_at(centroids));
  });
}

cofactor_gpu_result cofactor_gpu_kmeans_advance(cofactor_gpu_handle run,
                                                cofactor_gpu_kmeans_progress* progress) {
  return guarded([&] {
    const bool more = object_at<KMeans>(run).advance();
    const auto& [stage, seeded, steps, reassigned, method, groups, seconds] =
        object_at<KMeans>(run).progress();
    *progress = {static_cast<int>(stage),  seeded, steps,  reassigned,
                 static_cast<int>(method), groups, seconds};
    return more;
  });
}

cofactor_gpu_result cofactor_gpu_kmeans_cost(cofactor_gpu_handle run, double* cost) {
  return guarded([&] { *cost = object_at<KMeans>(run).cost(); });
}

cofactor_gpu_result cofactor_gpu_kmeans_centroids(cofactor_gpu_handle run) {
  return guarded([&] { return Handles::all().add(object_at<KMeans>(run).centroids()); });
}

cofactor_gpu_result cofactor_gpu_kmeans_labels(cofactor_gpu_handle run) {
  return guarded([&] { return Handles::all().add(object_at<KMeans>(run).labels()); });
}
}

}  // namespace cofactor::gpu::kmeans
