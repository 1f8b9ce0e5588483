#include "profiler/symbols/mapped_files.hpp"

#include <climits>
#include <cstdio>
#include <utility>

namespace cofactor::profiler {

std::optional<MappedFiles::Place> MappedFiles::find(uintptr_t address) {
  if (!std::exchange(fresh_, true)) read_mappings();
  for (const auto& [start, end, place] : mappings_) {
    if (start <= address && address < end) return Place{place.path, place.offset + address - start};
  }
  return {};
}

void MappedFiles::read_mappings() {
  FILE* list = fopen(("/proc/" + std::to_string(pid_) + "/maps").c_str(), "re");
  if (list == nullptr) return;
  std::vector<Mapping> found;
  for (char line[PATH_MAX + 128]; fgets(line, sizeof line, list) != nullptr;) {
    Mapping mapping{};
    int path_at = 0;
    sscanf(line, "%lx-%lx %*c%*cx%*c %lx %*s %*s %n", &mapping.start, &mapping.end,
           &mapping.place.offset, &path_at);
    if (path_at == 0 || line[path_at] != '/') continue;
    mapping.place.path = line + path_at;
    mapping.place.path.pop_back();
    found.push_back(std::move(mapping));
  }
  fclose(list);
  if (!found.empty()) mappings_ = std::move(found);
}

}  // namespace cofactor::profiler
