#include "gpu/compiler/kernel_cache.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "gpu/driver/shared_library.hpp"

namespace cofactor::gpu {
namespace {

constexpr std::string_view kCacheExtension = ".kernel";

// A file is: a checksum of the rest, the key, one line for each symbol, an empty line, the image.
std::string cache_header(const std::string& key) {
  return fmt::format("\ncofactor kernel 1\n{}\n{}\n", key.size(), key);
}

}  // namespace

std::string checksum(std::string_view bytes) {
  const auto* data = reinterpret_cast<const Bytef*>(bytes.data());
  return fmt::format("{:08x}{:08x}", crc32_z(0, data, bytes.size()),
                     adler32_z(1, data, bytes.size()));
}

std::string KernelCache::default_folder() {
  if (std::string chosen = environment("COFACTOR_GPU_CACHE"); !chosen.empty()) {
    return chosen == "off" ? "" : chosen;
  }
  std::string root = environment("XDG_CACHE_HOME");
  if (root.empty() && !environment("HOME").empty()) root = environment("HOME") + "/.cache";
  return root.empty() ? "" : root + "/cofactor/kernels";
}

std::string KernelCache::path_of(const std::string& key) const {
  return fmt::format("{}/{}{}", folder_, checksum(key), kCacheExtension);
}

std::optional<Binary> KernelCache::find(const std::string& key) const {
  if (folder_.empty()) return {};
  std::ostringstream contents;
  contents << std::ifstream(path_of(key), std::ios::binary).rdbuf();
  std::string_view rest = contents.view();
  const std::string_view sum = rest.substr(0, rest.find('\n'));
  rest.remove_prefix(sum.size());
  const std::string header = cache_header(key);
  if (!rest.starts_with(header) || sum != checksum(rest)) return {};
  rest.remove_prefix(header.size());
  Binary binary;
  for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    if (end == 0) {
      binary.image = rest.substr(1);
      return binary;
    }
    binary.symbols.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end + 1);
  }
  return {};
}

void KernelCache::store(const std::string& key, const Binary& binary) const {
  if (folder_.empty()) return;
  std::string body = cache_header(key);
  for (const std::string& symbol : binary.symbols) body += symbol + '\n';
  body += '\n' + binary.image;

  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  // Renaming means that another process sees all of the file or none.
  const std::string draft = fmt::format("{}.{}", path_of(key), getpid());
  std::ofstream file(draft, std::ios::binary);
  file << checksum(body) << body;
  file.close();
  if (file) std::filesystem::rename(draft, path_of(key), ignored);
  std::filesystem::remove(draft, ignored);
  evict_oldest();
}

void KernelCache::evict_oldest() const {
  namespace fs = std::filesystem;
  struct Entry {
    fs::file_time_type written;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder_, error), end; !error && file != end;
       file.increment(error)) {
    if (file->path().extension() != kCacheExtension) continue;
    std::error_code vanished;
    Entry entry{file->last_write_time(vanished), file->file_size(vanished), file->path()};
    if (!vanished) entries.push_back(std::move(entry));
  }
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.written > b.written; });
  std::uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > capacity_) fs::remove(entry.path, error);
  }
}

}  // namespace cofactor::gpu
