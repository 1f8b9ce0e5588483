#include "proto/writer.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "proto/chunk_encoder.hpp"
#include "proto/container.hpp"
#include "proto/file.hpp"

namespace cofactor::proto {

struct Writer::Stream {
  std::string path;
  WriteOptions options;
  Descriptor file;
  pid_t creator = 0;  // The process that made the file, until the first flush.
  bool regular = false;
  off_t size = 0;  // Of the header and the whole chunks.
  std::uint32_t generation = 0;
  Written written;
  Counters unwritten;  // Events that failed flushes have dropped.
  std::string error;

  // A regular file is first cut back to its whole chunks.
  int rewind() const {
    if (!regular) return 0;
    return ftruncate(file.get(), size) == 0 && lseek(file.get(), size, SEEK_SET) >= 0 ? 0 : errno;
  }

  int append(std::string_view bytes) {
    int failure = size == 0 ? rewind() : 0;
    if (failure == 0) failure = write_all(file.get(), bytes);
    if (failure == 0) {
      size += static_cast<off_t>(bytes.size());
    } else {
      rewind();
    }
    return failure;
  }

  Counters with_losses(Counters counters) const {
    counters.lost_samples += unwritten.lost_samples;
    counters.lost_allocations += unwritten.lost_allocations;
    counters.gpu_dropped += unwritten.gpu_dropped;
    counters.gpu_delivered -= std::min(counters.gpu_delivered, unwritten.gpu_dropped);
    return counters;
  }

  bool flush(Builder& builder, bool finished) {
    const Profile& profile = builder.profile();
    creator = 0;
    if (generation != builder.generation()) written.tables = {};
    generation = builder.generation();

    std::string bytes;
    if (size == 0) append_file_header(bytes);
    Written after = written;
    encode_chunks(profile,
                  {generation, with_losses(profile.counters), finished, options.include_source},
                  after, bytes);
    const int failure = append(bytes);
    if (failure == 0) {
      written = after;
    } else {
      error = describe_failure("write", path, failure);
      unwritten.lost_samples += profile.samples.size();
      unwritten.lost_allocations += profile.allocations.size();
      unwritten.gpu_dropped += profile.gpu_records.size();
    }
    builder.clear_events();
    return failure == 0;
  }
};

Writer::Writer(const std::string& path, WriteOptions options)
    : stream_(std::make_unique<Stream>()) {
  stream_->path = path;
  stream_->options = options;
  int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd >= 0) {
    stream_->creator = getpid();
  } else if (errno == EEXIST) {
    fd = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  }
  if (fd < 0) throw Error(describe_failure("write", path, errno));
  stream_->file.reset(fd);
  struct stat status {};
  stream_->regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

Writer::~Writer() {
  if (stream_->creator != getpid()) return;
  // The program may have changed directory since, so the path may name another file.
  struct stat ours {};
  struct stat named {};
  if (fstat(stream_->file.get(), &ours) == 0 && stat(stream_->path.c_str(), &named) == 0 &&
      ours.st_dev == named.st_dev && ours.st_ino == named.st_ino) {
    unlink(stream_->path.c_str());
  }
}

bool Writer::flush(Builder& builder) { return stream_->flush(builder, false); }
bool Writer::finish(Builder& builder) { return stream_->flush(builder, true); }
const std::string& Writer::error() const { return stream_->error; }

std::string encode(const Profile& profile, WriteOptions options) {
  std::string bytes;
  Written written;
  append_file_header(bytes);
  encode_chunks(profile, {0, profile.counters, true, options.include_source}, written, bytes);
  return bytes;
}

void write_file(const std::string& path, const Profile& profile, WriteOptions options) {
  ReplacementFile file(path);
  file.write(encode(profile, options));
  file.commit();
}

}  // namespace cofactor::proto
