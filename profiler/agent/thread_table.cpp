#include "profiler/agent/thread_table.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <new>

#include "profiler/agent/channel.hpp"

namespace cofactor::profiler::agent {
namespace {

// Each costs locked pages, of which a user has few.
constexpr uint32_t kMaxBirthListeners = 64;
// Clocks that are read one after another disagree by less than this.
constexpr int64_t kRemainderNoise = 2 * kMillisecond;

// Under a limit on address space, the agent leaves most of it to the program.
uint32_t thread_limit() {
  constexpr uint64_t kInverseShare = 8;
  constexpr uint64_t kThreadBytes = sizeof(ThreadRing) + sizeof(RingWriter::Workspace);
  return std::clamp<uint64_t>(resource_limit(RLIMIT_AS) / kInverseShare / kThreadBytes, 1,
                              kMaxThreads);
}

void open_thread_accounts(SampledThread& thread, ThreadTable::Since since) {
  const int64_t cpu = read_clock(cpu_clock_of(thread.tid));
  thread.first_cpu = since == ThreadTable::Since::kBirth ? 0 : cpu;
  thread.cpu.open_at(thread.first_cpu);
  thread.cpu_at_last_signal = cpu;
  thread.cpu_at_last_perf_signal = cpu;
  thread.idle_at_last_check = monotonic_now() - cpu;
  thread.idle.open_at(thread.idle_at_last_check);
}

// A CPU timer fires only at a tick. On a busy machine a thread may run between ticks for a while.
bool is_silent(const SampledThread& thread, int64_t cpu) {
  const int64_t usual_silence = (thread.uses_perf_events ? 25 : 100) * kMillisecond;
  return cpu - thread.cpu_at_last_signal > usual_silence + 2 * current_run.period_ns;
}

bool blocks_sample_signal(int tid) {
  char status[4096];
  const char* line =
      read_task_file(tid, "status", status, sizeof status) ? strstr(status, "\nSigBlk:") : nullptr;
  return line == nullptr ||
         (strtoull(line + strlen("\nSigBlk:"), nullptr, 16) >> (kSharedSignal - 1) & 1) != 0;
}

void charge_frame(const SampledThread* thread, FrameWord frame, int64_t cpu_ns, int64_t wait_ns) {
  if (cpu_ns + wait_ns <= 0) return;
  MarkRecord mark{{}, frame};
  mark.record.words = 1;
  mark.record.stream = kLooseStream;
  mark.record.time_ns = monotonic_now();
  mark.record.amount = cpu_ns;
  mark.record.second_amount = wait_ns;
  if (thread != nullptr) {
    thread->sign(mark.record);
  } else {
    memcpy(mark.record.thread_name, "other threads", sizeof "other threads");
    mark.record.own = current_run.options.all_threads_own;
  }
  send_common(mark.record, WhenFull::kLose);
}

}  // namespace

constinit ThreadTable thread_table;

SampledThread* ThreadTable::find_self() {
  const int tid = this_thread_id();
  const uint32_t guess = this_thread_marks.index.load(std::memory_order_relaxed);
  if (ids_[guess] == tid) return &at(guess);
  SampledThread* found = find(tid);
  if (found != nullptr) this_thread_marks.index.store(found->index, std::memory_order_relaxed);
  return found;
}

SampledThread* ThreadTable::find(int tid) {
  for (uint32_t i = 0; i < count_; ++i) {
    if (ids_[i] == tid) return &at(i);
  }
  return nullptr;
}

SampledThread* ThreadTable::add(int tid, Since since) {
  if (SampledThread* known = find(tid)) return known;
  if (read_clock(cpu_clock_of(tid)) < 0) return nullptr;
  Channel& channel = *current_run.channel;
  uint32_t index = 0;
  while (index < count_ && ids_[index] != 0) ++index;
  if (index >= thread_limit() || !(new (&at(index)) SampledThread)->writer.open(channel, index)) {
    channel.head.too_many_threads = true;
    return nullptr;
  }
  SampledThread& thread = at(index);
  thread.tid = tid;
  thread.index = index;
  thread.excluded = is_excluded(tid);
  thread.read_name();
  open_thread_accounts(thread, since);
  if (!thread.excluded && !channel.head.stop_sampling) {
    set_own(thread, current_run.options.all_threads_own || tid == current_run.starter);
    start_clocks(thread, since);
  }
  // The handler ignores the thread's signals until here.
  count_ = std::max(count_.load(), index + 1);
  ids_[index] = tid;
  SharedThread& shared = channel.head.threads[index];
  shared.excluded = thread.excluded.load();
  shared.preempted_ns = 0;
  shared.marks = 0;
  shared.tid = tid;
  return &thread;
}

void ThreadTable::start_clocks(SampledThread& thread, Since since) {
  const Run& run = current_run;
  const auto share = [&](double low, double high) {
    return static_cast<int64_t>(static_cast<double>(run.period_ns) *
                                (low + (high - low) * next_dither()));
  };
  // Longer, not shorter: on a busy machine the task clock lags, which would cancel the difference.
  thread.period_ns = share(1.010, 1.016);
  // A thread that may live less than a period gets its first sample early.
  thread.first_period = since == Since::kBirth || run.options.all_threads_own;
  const int64_t first_ns =
      thread.first_period ? std::max(share(0.1, 0.3), 50 * kMicrosecond) : thread.period_ns;

  if (run.options.perf_events) {
    const int error = thread.task_clock.open_task_clock(thread.tid, first_ns, run.signal);
    if (error == ESRCH) return;  // The thread is ending.
    if (error != 0) run.channel->head.perf_error = error;
  }
  const bool has_perf = thread.uses_perf_events = thread.task_clock.is_open();
  (has_perf ? run.channel->head.used_perf_events : run.channel->head.used_timer_alone) = true;
  if (has_perf && run.options.find_threads && thread.index < kMaxBirthListeners) {
    thread.births.open_births(thread.tid, run.watcher);
  }
  thread.cpu_timer.open(cpu_clock_of(thread.tid), thread.tid, run.signal);
  const int64_t timer_ns = has_perf ? run.timer_period_ns() : thread.period_ns;
  thread.cpu_timer.arm(has_perf ? timer_ns : first_ns, timer_ns);
}

SampledThread* ThreadTable::add_self(Since since) {
  SampledThread* thread = add(this_thread_id(), since);
  if (thread == nullptr) return nullptr;
  thread->marks = &this_thread_marks;
  current_run.channel->head.threads[thread->index].marks =
      reinterpret_cast<uintptr_t>(&this_thread_marks);
  return thread;
}

bool ThreadTable::discover(Since since) {
  const long fd = system_call(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  bool found_new = false;
  alignas(dirent64) char entries[4096];
  for (long size = 0; (size = system_call(SYS_getdents64, fd, entries, sizeof entries)) > 0;) {
    for (long offset = 0; offset < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries + offset);
      offset += entry->d_reclen;
      int tid = 0;
      std::from_chars(entry->d_name, entry->d_name + strlen(entry->d_name), tid);
      if (tid != 0 && find(tid) == nullptr && add(tid, since) != nullptr) found_new = true;
    }
  }
  system_call(SYS_close, fd);
  return found_new;
}

void ThreadTable::set_own(SampledThread& thread, bool own) {
  if (own && !thread.own && current_run.options.wall_clock) {
    thread.idle.open_at(monotonic_now() - read_clock(cpu_clock_of(thread.tid)));
    if (!thread.deadline.is_open()) thread.deadline.open(CLOCK_MONOTONIC, current_run.watcher);
    arm_deadline(thread);
  }
  thread.own = own;
}

void ThreadTable::exclude(SampledThread& thread) {
  thread.excluded = true;
  thread.own = false;
  current_run.channel->head.threads[thread.index].excluded = true;
  thread.task_clock.close();
  thread.cpu_timer.close();
}

void ThreadTable::open_accounts() {
  // Reading a running thread's clock brings the process's up to date, so that comes last.
  for_each([](SampledThread& thread) { open_thread_accounts(thread, Since::kNow); });
  removed_cpu_ = 0;
  remainder_.open_at(read_clock(CLOCK_PROCESS_CPUTIME_ID));
}

void ThreadTable::sweep() {
  const int64_t process_cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  int64_t live_cpu = 0;
  for_each([&](SampledThread& thread) {
    const int64_t charged = thread.cpu.charged();
    const int64_t cpu = read_clock(cpu_clock_of(thread.tid));
    // A clock that has run backwards belongs to a new thread with the old one's id.
    if (cpu < charged) return remove(thread);
    live_cpu += cpu - thread.first_cpu;
    if (thread.excluded) {
      thread.cpu.take(cpu);
    } else if (is_silent(thread, cpu) && thread.cpu.owed(cpu) > 0 &&
               blocks_sample_signal(thread.tid)) {
      thread.read_name();
      charge_frame(&thread, mark_word(Mark::kNoStack), thread.cpu.take(cpu), 0);
    }
  });
  charge_remainder(process_cpu, live_cpu);
}

// The time of threads that ended before they were found, or after their last signal.
void ThreadTable::charge_remainder(int64_t process_cpu, int64_t live_cpu) {
  const int64_t reading = process_cpu - live_cpu - removed_cpu_;
  if (!current_run.options.find_threads || remainder_.owed(reading) < kRemainderNoise) return;
  charge_frame(nullptr, mark_word(Mark::kNoStack), remainder_.take(reading), 0);
}

void ThreadTable::retire(SampledThread& thread) {
  // Orders this after all that the thread's handler did, though the thread may be gone.
  const InUse after_handlers;
  int64_t cpu = read_clock(cpu_clock_of(thread.tid));
  const bool alive = cpu >= thread.cpu.charged();
  if (!alive) cpu = thread.cpu_at_last_signal;
  const int64_t cpu_ns = thread.cpu.take(cpu);

  ChannelHead& head = current_run.channel->head;
  if (!thread.excluded && !head.stop_sampling) {
    head.charged_cpu_ns += cpu_ns;
    int64_t wait_ns = 0;
    if (alive && thread.own && current_run.options.wall_clock) {
      wait_ns = thread.idle.take(monotonic_now() - cpu);
      if (thread.in_wait && thread.repeat_last_wait(wait_ns)) wait_ns = 0;
    }
    const bool silent = is_silent(thread, cpu);
    if (alive) thread.read_name();
    if (silent || !thread.writer.repeat_last_sample(thread, cpu_ns, wait_ns)) {
      const auto routine = reinterpret_cast<uintptr_t>(thread.start_routine);
      charge_frame(
          &thread,
          silent || routine == 0 ? mark_word(Mark::kNoStack) : word_for_pc(head.unwind, routine),
          cpu_ns, wait_ns);
    }
    charge_frame(&thread, mark_word(Mark::kLost), thread.writer.take_lost_cpu(), 0);
  }
  exclude(thread);
  thread.marks = nullptr;
  thread.births.close();
  thread.deadline.close();
}

void ThreadTable::remove(SampledThread& thread) {
  ids_[thread.index] = 0;
  retire(thread);
  current_run.channel->head.threads[thread.index].tid = 0;
  removed_cpu_ += thread.cpu.charged() - thread.first_cpu;
  thread.writer.close();
}

void ThreadTable::remove_all() {
  const int64_t process_cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
  // The caller comes first, so that it is not charged for removing the others.
  if (SampledThread* self = find_self()) remove(*self);
  for_each([&](SampledThread& thread) { remove(thread); });
  charge_remainder(process_cpu, 0);
  count_ = 0;
}

// The kernel has dropped the clocks.
void ThreadTable::reset_after_fork() {
  mutex.reset_after_fork();
  for_each([&](SampledThread& thread) {
    ids_[thread.index] = 0;
    thread.writer.close();
  });
  count_ = 0;
}

}  // namespace cofactor::profiler::agent
