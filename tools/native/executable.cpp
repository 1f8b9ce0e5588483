#include "tools/native/executable.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string_view>

#include "tools/serve/descriptor.hpp"

namespace cofactor::tools {
namespace {

constexpr int kMaxInterpreterDepth = 4;  // The kernel's limit.

// 0, or the error that exec would give.
int why_not_runnable(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return errno;
  if (S_ISDIR(status.st_mode)) return EISDIR;
  return S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0 ? 0 : EACCES;
}

// What the program gains on exec, if anything; the loader then ignores LD_PRELOAD.
const char* privilege_of(const std::string& path) {
  struct stat status {};
  struct statvfs volume {};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  if (statvfs(path.c_str(), &volume) == 0 && (volume.f_flag & ST_NOSUID) != 0) return nullptr;
  if ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) return "is setuid";
  if ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) return "is setgid";
  bool capable = getuid() != 0 && getxattr(path.c_str(), "security.capability", nullptr, 0) > 0;
  return capable ? "has file capabilities" : nullptr;
}

bool is_static(int file, const Elf64_Ehdr& header) {
  for (unsigned i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment;
    auto offset = static_cast<off_t>(header.e_phoff + i * sizeof segment);
    if (pread(file, &segment, sizeof segment, offset) != sizeof segment) return false;
    if (segment.p_type == PT_INTERP) return false;
  }
  return true;
}

void check_program(const std::string& path, const std::string& subject, int depth) {
  auto refusal = [&](const std::string& reason) {
    return CommandError(CommandError::kCannotProfile, "cannot profile " + subject + " " + reason);
  };
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  char start[256] = {};
  ssize_t count = read(file.get(), start, sizeof start - 1);
  if (std::string_view(start).starts_with("#!")) {
    std::string interpreter;
    std::istringstream(std::string(start + 2, strcspn(start + 2, "\n"))) >> interpreter;
    if (depth < kMaxInterpreterDepth) {
      check_program(interpreter, path + ": its interpreter " + interpreter, depth + 1);
    }
    return;
  }
  if (const char* privilege = privilege_of(path)) {
    throw refusal(std::string(privilege) +
                  ", so the system will not load the profiler into it. Run it as its owner, or "
                  "profile a plain copy");
  }
  Elf64_Ehdr header;
  if (count < ssize_t{sizeof header} || memcmp(start, ELFMAG, SELFMAG) != 0) return;
  memcpy(&header, start, sizeof header);
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64) {
    throw refusal("is not an x86-64 program");
  }
  bool is_the_loader = path.ends_with("/ld-linux-x86-64.so.2") || path.ends_with("/ld.so");
  if (!is_the_loader && is_static(file.get(), header)) {
    throw refusal(
        "is statically linked, so the profiler cannot be loaded into it. Link it dynamically, or "
        "link the profiler into it (see cofactor/profiler.h)");
  }
}

}  // namespace

std::string find_executable(const std::string& name) {
  int error = ENOENT;
  if (name.find('/') != std::string::npos) {
    error = why_not_runnable(name);
    if (error == 0) return name;
  } else if (!name.empty()) {
    const char* search_path = getenv("PATH");
    std::istringstream folders((search_path != nullptr ? search_path : "/bin:/usr/bin") +
                               std::string(":"));
    for (std::string folder; std::getline(folders, folder, ':');) {
      std::string path = (folder.empty() ? "." : folder) + "/" + name;
      int reason = why_not_runnable(path);
      if (reason == 0) return path;
      if (reason == EACCES && access(path.c_str(), F_OK) == 0) error = reason;
    }
  }
  if (error == ENOENT) throw CommandError(CommandError::kNotFound, name + ": command not found");
  throw CommandError(CommandError::kCannotRun, "cannot run " + name + ": " + strerror(error));
}

void check_injectable(const std::string& path) { check_program(path, path + ": it", 0); }

}  // namespace cofactor::tools
