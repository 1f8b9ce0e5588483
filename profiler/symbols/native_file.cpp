#include "profiler/symbols/native_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <mutex>
#include <optional>
#include <vector>

#include "profiler/symbols/loaded_image.hpp"
#include "profiler/symbols/mapped_files.hpp"
#include "profiler/symbols/shared_state.hpp"

namespace cofactor::profiler {
namespace {

constexpr size_t kMaxKeptFiles = 4096;

struct KeptFile {
  std::string path;
  std::string build_id;
  int pid;
  FileIdentity identity;
  std::shared_ptr<char> bytes;
  std::string shown_path;

  bool is(const NativeFile& file) const {
    return path == file.path && build_id == file.build_id && (pid == file.pid || !build_id.empty());
  }
};

struct KeptFiles {
  std::mutex mutex;
  std::deque<KeptFile> files;  // The latest first.
};
constinit SharedState<KeptFiles> kept_files;

std::optional<KeptFile> find_kept(const NativeFile& wanted) {
  KeptFiles& kept = kept_files.get();
  const std::lock_guard lock(kept.mutex);
  const auto found =
      std::ranges::find_if(kept.files, [&](const KeptFile& file) { return file.is(wanted); });
  return found == kept.files.end() ? std::nullopt : std::optional(*found);
}

// A library that was loaded by way of a descriptor would be named after that descriptor's number.
// `link` is a path by which this process reaches the same file.
std::string path_to_show(const std::string& path, const std::string& link) {
  if (!path.starts_with("/proc/") && !path.starts_with("/dev/fd/")) return path;
  std::error_code ignored;
  FileMapping target;
  target.set_path(std::filesystem::read_symlink(link, ignored).native());
  return target.path.empty() ? path : target.path;
}

class FileSearch {
 public:
  explicit FileSearch(const NativeFile& wanted)
      : wanted_(wanted),
        process_("/proc/" + std::to_string(wanted.pid)),
        root_(root_of(wanted.pid)) {}

  std::unique_ptr<ElfFile> run() {
    const bool done = accept(ElfFile::open(wanted_.descriptor, wanted_.path)) || try_kept() ||
                      (wanted_.build_id.empty() ? try_without_build_id() : try_by_build_id());
    if (done) found_->set_root(root_);
    return std::move(found_);
  }

 private:
  bool accept(std::unique_ptr<ElfFile> file) {
    if (file != nullptr && (wanted_.build_id.empty() || file->build_id() == wanted_.build_id)) {
      found_ = std::move(file);
    }
    return found_ != nullptr;
  }

  bool try_path(const std::string& place, const std::string& path) {
    return accept(ElfFile::open(place, path_to_show(path, place)));
  }

  bool try_kept() {
    const std::optional<KeptFile> kept = find_kept(wanted_);
    if (!kept) return false;
    // If the path still leads to it, it may have been cut short, and its mapping would fault.
    struct stat status {};
    for (const std::string& place : {root_ + wanted_.path, wanted_.path}) {
      if (stat(place.c_str(), &status) == 0 && status.st_dev == kept->identity.device &&
          status.st_ino == kept->identity.inode) {
        return try_path(place, wanted_.path);
      }
    }
    return accept(ElfFile::from_mapping(kept->bytes, kept->identity, kept->shown_path));
  }

  // The agent may know a file only as "the program", which is wrong when the loader was run as one.
  bool try_by_build_id() {
    if (try_path(root_ + wanted_.path, wanted_.path) ||
        (!root_.empty() && try_path(wanted_.path, wanted_.path))) {
      return true;
    }
    const std::vector<FileMapping> mappings = read_file_mappings(wanted_.pid);
    return std::ranges::any_of(mappings, [&](const FileMapping& mapping) {
      return mapping.offset == 0 && try_mapping(mapping, mappings);
    });
  }

  // Only the kernel can then say whether the path still leads to the file that was loaded.
  bool try_without_build_id() {
    std::error_code ignored;
    const std::string real = std::filesystem::weakly_canonical(wanted_.path, ignored);
    const std::vector<FileMapping> mappings = read_file_mappings(wanted_.pid);
    const auto loaded = std::ranges::find_if(mappings, [&](const FileMapping& mapping) {
      return mapping.offset == 0 && (mapping.path == wanted_.path || mapping.path == real);
    });
    return loaded != mappings.end() ? try_mapping(*loaded, mappings)
                                    : try_path(root_ + wanted_.path, wanted_.path);
  }

  bool try_mapping(const FileMapping& first, const std::vector<FileMapping>& mappings) {
    const auto runs_it = [&](const FileMapping& other) {
      return other.executable && other.same_file(first);
    };
    if (std::ranges::none_of(mappings, runs_it)) return false;
    // After chroot, the kernel gives paths from our root.
    if (!first.deleted && (try_path(root_ + first.path, first.path) ||
                           (!root_.empty() && try_path(first.path, first.path)))) {
      return true;
    }
    char range[48];
    snprintf(range, sizeof range, "/map_files/%lx-%lx", first.start, first.end);
    std::error_code ignored;
    const std::string program = std::filesystem::read_symlink(process_ + "/exe", ignored);
    return (program == first.path + std::string(kDeletedSuffix) &&
            try_path(process_ + "/exe", first.path)) ||
           try_path(process_ + range, first.path) ||
           (first.deleted &&
            accept(ElfFile::from_bytes(copy_loaded_image(wanted_.pid, first.start), first.path)));
  }

  const NativeFile& wanted_;
  std::string process_;
  std::string root_;
  std::unique_ptr<ElfFile> found_;
};

}  // namespace

std::unique_ptr<ElfFile> open_native_file(const NativeFile& wanted) {
  if (wanted.path.starts_with("linux-vdso") || wanted.path == "[vdso]") return ElfFile::open_vdso();
  return FileSearch(wanted).run();
}

void keep_native_file(const NativeFile& file) {
  struct stat status {};
  if (fstat(file.descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return;
  const FileIdentity identity(status);
  if (const auto known = find_kept(file); known && known->identity == identity) return;
  // libelf writes in an image's headers.
  void* bytes = mmap(nullptr, identity.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                     file.descriptor, 0);
  if (bytes == MAP_FAILED) return;
  const auto unmap = [size = identity.size](char* start) { munmap(start, size); };
  KeptFiles& kept = kept_files.get();
  const std::lock_guard lock(kept.mutex);
  if (kept.files.size() == kMaxKeptFiles) kept.files.pop_back();
  kept.files.push_front(
      {file.path,
       file.build_id,
       file.pid,
       identity,
       {static_cast<char*>(bytes), unmap},
       path_to_show(file.path, "/proc/self/fd/" + std::to_string(file.descriptor))});
}

void forget_kept_files() { kept_files.abandon(); }

}  // namespace cofactor::profiler
