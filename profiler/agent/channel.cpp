#include "profiler/agent/channel.hpp"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "profiler/agent/system.hpp"

namespace cofactor::profiler {
namespace {

template <size_t kWords>
bool push_whole(Channel& channel, Ring<kWords>& ring, const Record& record) {
  const size_t words = kRecordWords + record.words;
  const size_t room = ring.write_available();
  if (room >= words) ring.push(reinterpret_cast<const uint64_t*>(&record), words);
  if (room < words + kWords * 3 / 4) ring_doorbell(channel);
  return room >= words;
}

}  // namespace

Channel* create_private_channel() { return static_cast<Channel*>(agent::reserve(sizeof(Channel))); }

int create_channel_file() {
  const int fd = memfd_create("cofactor-channel", MFD_CLOEXEC);
  if (fd < 0 || ftruncate(fd, sizeof(Channel)) == 0) return fd;
  const int error = errno;
  close(fd);
  errno = error;
  return -1;
}

Channel* map_channel(int fd) {
  struct stat status {};
  if (fstat(fd, &status) != 0) return nullptr;
  if (status.st_size != sizeof(Channel)) {
    errno = EINVAL;
    return nullptr;
  }
  void* memory =
      mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, sizeof(Channel), MADV_DONTDUMP);
  return static_cast<Channel*>(memory);
}

void unmap_channel(Channel* channel) { agent::release(channel, sizeof(Channel)); }

void ring_doorbell(Channel& channel) {
  if (channel.doorbell.exchange(1) == 0) syscall(SYS_futex, &channel.doorbell, FUTEX_WAKE, 1);
}

bool push_record(Channel& channel, ThreadRing& ring, const Record& record) {
  return push_whole(channel, ring, record);
}

bool push_record(Channel& channel, CommonRing& ring, const Record& record) {
  return push_whole(channel, ring, record);
}

}  // namespace cofactor::profiler
