#include "profiler/agent/clocks.hpp"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "profiler/agent/agent.hpp"
#include "profiler/agent/system.hpp"

namespace cofactor::profiler::agent {
namespace {

static_assert(kSampleSignal == SIGURG);
constexpr int kTimerCookie = 0x0c0fac70;

}  // namespace

int PerfSignal::open(perf_event_attr& attributes, int tid, int listener, size_t pages) {
  close();
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  const long fd = syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0) return errno;
  const f_owner_ex owner{F_OWNER_TID, listener};
  bytes_ = pages * kPageBytes;
  long mapped = -1;
  if (syscall(SYS_fcntl, fd, F_SETOWN_EX, &owner) == 0 &&
      syscall(SYS_fcntl, fd, F_SETSIG, kSampleSignal) == 0 &&
      syscall(SYS_fcntl, fd, F_SETFL, O_ASYNC) == 0) {
    mapped = syscall(SYS_mmap, nullptr, bytes_, PROT_READ, MAP_SHARED, fd, 0);
  }
  const int error = mapped == -1 ? errno : 0;
  if (error == 0) pages_ = reinterpret_cast<void*>(mapped);
  syscall(SYS_close, fd);
  return error;
}

int PerfSignal::open_task_clock(int tid, int64_t period_ns) {
  perf_event_attr attributes{};
  attributes.config = PERF_COUNT_SW_TASK_CLOCK;
  attributes.sample_period = period_ns;
  return open(attributes, tid, tid, 1);
}

int PerfSignal::open_births(int tid, int listener) {
  perf_event_attr attributes{};
  attributes.config = PERF_COUNT_SW_DUMMY;
  attributes.task = 1;
  attributes.watermark = 1;
  attributes.wakeup_watermark = 1;
  return open(attributes, tid, listener, 2);
}

bool PerfSignal::births_are_signalled() {
  utsname system{};
  uname(&system);
  char* dot = nullptr;
  const long major = strtol(system.release, &dot, 10);
  return major > 6 || (major == 6 && strtol(dot + 1, nullptr, 10) >= 10);
}

void PerfSignal::close() {
  if (is_open()) syscall(SYS_munmap, pages_, bytes_);
  pages_ = nullptr;
}

int TimerSignal::open(clockid_t clock, int listener) {
  close();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kSampleSignal;
  event.sigev_value.sival_int = kTimerCookie;
  event._sigev_un._tid = listener;
  int id = 0;
  if (syscall(SYS_timer_create, clock, &event, &id) != 0) return errno;
  id_plus_one_ = id + 1;
  return 0;
}

void TimerSignal::arm(int64_t first_ns, int64_t period_ns) const {
  const itimerspec times{to_timespec(period_ns), to_timespec(first_ns)};
  if (is_open()) syscall(SYS_timer_settime, id_plus_one_ - 1, 0, &times, nullptr);
}

void TimerSignal::close() {
  if (is_open()) syscall(SYS_timer_delete, id_plus_one_.exchange(0) - 1);
}

SignalSource source_of(const siginfo_t& signal) {
  if (signal.si_code == POLL_IN) return SignalSource::kPerfEvent;
  const bool ours = signal.si_code == SI_TIMER && signal.si_value.sival_int == kTimerCookie;
  return ours ? SignalSource::kTimer : SignalSource::kSomeoneElse;
}

}  // namespace cofactor::profiler::agent
