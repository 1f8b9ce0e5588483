#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gpu/driver/nvrtc.hpp"

namespace cofactor::gpu {

// Compiled kernels on disk, one file each. A file holds its whole key and a checksum, so a clash of
// names or a damaged file is only a miss. Failing to write is not an error.
class KernelCache {
 public:
  static constexpr std::uintmax_t kDefaultCapacity = std::uintmax_t{256} << 20;

  // $COFACTOR_GPU_CACHE ("off" for none), or cofactor/kernels in the user's cache folder.
  static std::string default_folder();

  explicit KernelCache(std::string folder, std::uintmax_t capacity = kDefaultCapacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  [[nodiscard]] std::optional<Binary> find(const std::string& key) const;
  void store(const std::string& key, const Binary& binary) const;

 private:
  [[nodiscard]] std::string path_of(const std::string& key) const;
  void evict_oldest() const;

  std::string folder_;
  std::uintmax_t capacity_;
};

std::string checksum(std::string_view bytes);

}  // namespace cofactor::gpu
