#include "proto/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <system_error>

#include "proto/format.hpp"

namespace cofactor::proto {

void Descriptor::reset(int fd) {
  if (fd_ >= 0) close(fd_);
  fd_ = fd;
}

std::string describe_failure(std::string_view verb, const std::string& path, int error) {
  return "cannot " + std::string(verb) + " " + path + ": " + std::generic_category().message(error);
}

int write_all(int fd, std::string_view bytes) {
  sigset_t fatal;
  sigset_t previous;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &previous);
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (error == EPIPE || error == EFBIG) {
    const timespec no_wait{};
    sigtimedwait(&fatal, nullptr, &no_wait);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return error;
}

ReplacementFile::ReplacementFile(const std::string& path) : path_(path), target_(path) {
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists) {
    // Opening it also refuses a read-only file, which a rename would replace.
    file_.reset(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (file_.get() < 0) throw Error(describe_failure("write", path, errno));
    if (!S_ISREG(status.st_mode)) return;
    std::array<char, PATH_MAX> resolved{};
    if (realpath(path.c_str(), resolved.data()) != nullptr) target_ = resolved.data();
  }
  const std::string stem = target_.substr(0, target_.rfind('/') + 1) + ".cofactor-";
  for (int attempt = getpid();; ++attempt) {
    const std::string name = stem + std::to_string(attempt);
    const int fd = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST) continue;
    if (fd < 0) throw Error(describe_failure("write", path, errno));
    file_.reset(fd);
    temporary_ = name;
    break;
  }
  if (exists) fchmod(file_.get(), status.st_mode & 0777);
}

ReplacementFile::~ReplacementFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void ReplacementFile::write(std::string_view bytes) {
  if (const int error = write_all(file_.get(), bytes); error != 0) {
    throw Error(describe_failure("write", path_, error));
  }
}

void ReplacementFile::commit() {
  if (temporary_.empty()) return;
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    throw Error(describe_failure("write", path_, errno));
  }
  temporary_.clear();
}

}  // namespace cofactor::proto
