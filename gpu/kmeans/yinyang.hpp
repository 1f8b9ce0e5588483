#pragma once

#include "gpu/kmeans/problem.hpp"

namespace cofactor::gpu::kmeans {

Source yinyang_source();

// floor(fraction x clusters), or as many as leave the bounds within `bytes`. Zero means Lloyd.
std::int64_t yinyang_groups(const Problem& problem, double fraction, std::size_t bytes);

// Assigns points while skipping most distances; see gpu/kernels/kmeans_yinyang.cuh.
class Yinyang {
 public:
  // The points must have labels. `group_of` gives each cluster's group.
  Yinyang(Stream& stream, const Problem& problem, const std::vector<std::uint32_t>& group_of,
          std::int64_t groups);

  void assign();

 private:
  // In the layout of cf::Groups.
  struct Groups {
    cu::Address group_of, starts, members, sorted, step_drift, drift, bounds, list;
    std::int64_t count;
  };

  Stream& stream_;
  Problem problem_;
  std::vector<Kernel>& kernels_;
  Workspace workspace_;
  Groups groups_{};
};

}  // namespace cofactor::gpu::kmeans
