#include "profiler/agent/agent.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "profiler/agent/channel.hpp"
#include "profiler/agent/thread_table.hpp"
#include "profiler/agent/watcher.hpp"

namespace cofactor::profiler::agent {
namespace {

// Threads that have told the agent something which holds whether or not it is running.
class Roster {
 public:
  struct Entry {
    int tid;
    ThreadMarks* marks;
  };

  const Entry* begin() const { return entries_; }
  const Entry* end() const { return entries_ + count_; }

  bool contains(int tid) const {
    for (const Entry& entry : *this) {
      if (entry.tid == tid) return true;
    }
    return false;
  }
  bool add_self() {
    if (contains(this_thread_id())) return true;
    if (count_ == std::size(entries_)) return false;
    entries_[count_++] = {this_thread_id(), &this_thread_marks};
    return true;
  }
  void remove_self() {
    for (size_t i = 0; i < count_; ++i) {
      if (entries_[i].marks == &this_thread_marks) entries_[i] = entries_[--count_];
    }
  }
  void clear() { count_ = 0; }

 private:
  Entry entries_[256] = {};
  size_t count_ = 0;
};

constinit Mutex control_mutex;
constinit Roster attached_threads;  // Under the lock of the table of threads, as is the next.
constinit Roster excluded_threads;

// The agent must not read a thread's marks once it is gone.
void notice_end_of_this_thread() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_key_t key;
  pthread_once(&once, [] {
    pthread_key_create(&key, [](void*) {
      thread_ending();
      const Locked locked(thread_table.mutex);
      attached_threads.remove_self();
      excluded_threads.remove_self();
    });
  });
  pthread_setspecific(key, &key);
}

void add_first_threads() {
  for (const Roster::Entry& entry : attached_threads) {
    if (SampledThread* thread = thread_table.add(entry.tid, ThreadTable::Since::kNow)) {
      thread->marks = entry.marks;
      thread_table.set_own(*thread, true);
    }
  }
  thread_table.add_self(ThreadTable::Since::kNow);
  if (current_run.options.find_threads) thread_table.discover(ThreadTable::Since::kNow);
}

}  // namespace

Run current_run;

bool InUse::close_and_wait() {
  open_ = false;
  const int64_t deadline = monotonic_now() + 5 * kSecond;
  while (users_ != 0) {
    if (monotonic_now() > deadline) return false;
    const timespec pause = to_timespec(20 * kMicrosecond);
    syscall(SYS_nanosleep, &pause, nullptr);
  }
  return true;
}

void InUse::reset_after_fork() {
  open_ = false;
  users_ = 0;
}

bool is_excluded(int tid) { return excluded_threads.contains(tid); }

int start(Channel& channel, const Options& options) {
  const Locked control(control_mutex);
  if (running()) return EBUSY;
  if (options.rate < 1 || options.rate > COFACTOR_MAX_RATE) return EINVAL;
  current_run = {&channel, options, kSecond / options.rate};
  if (channel.process_name[0] == '\0') {
    strncpy(channel.process_name, program_invocation_short_name, sizeof channel.process_name - 1);
  }
  if (!open_captures()) return ENOMEM;
  if (const int error = options.find_threads || options.wall_clock ? start_watcher() : 0) {
    close_captures();
    return error;
  }
  notice_end_of_this_thread();

  const Locked locked(thread_table.mutex);
  if (attached_threads.begin() == attached_threads.end()) current_run.starter = this_thread_id();
  install_handler();
  add_first_threads();
  thread_table.open_accounts();
  InUse::open();
  return 0;
}

bool stop() {
  if (Mutex::any_held_here()) return false;
  const Locked control(control_mutex);
  if (!running()) return true;
  if (!InUse::close_and_wait()) {
    InUse::open();
    return false;
  }
  {
    const Locked locked(thread_table.mutex);
    thread_table.remove_all();
    reclaim_handler();
    remove_handler();
  }
  stop_watcher();
  close_captures();
  return true;
}

bool running() { return InUse::is_open(); }

void settle() {
  const Locked locked(thread_table.mutex);
  if (!running()) return;
  look_for_waits_now();
  thread_table.sweep();
}

void thread_started(const void* start_routine) {
  notice_end_of_this_thread();
  const Locked locked(thread_table.mutex);
  SampledThread* thread = running() ? thread_table.add_self(ThreadTable::Since::kBirth) : nullptr;
  if (thread != nullptr) thread->start_routine = start_routine;
}

void thread_ending() {
  const HandlerKeptOut kept_out;
  const Locked locked(thread_table.mutex);
  SampledThread* thread = thread_table.find_self();
  if (thread == nullptr) return;
  // If the watcher found the thread again, it would charge its whole life a second time.
  if (current_run.options.find_threads) {
    thread_table.retire(*thread);
  } else {
    thread_table.remove(*thread);
  }
}

void reset_after_fork() {
  InUse::reset_after_fork();
  control_mutex.reset_after_fork();
  thread_table.reset_after_fork();
  reset_captures_after_fork();
  forget_watcher();
  this_thread_marks.tid = 0;
  excluded_threads.clear();
  attached_threads.clear();
  if (this_thread_marks.attached) attached_threads.add_self();
}

void exclude_this_thread() {
  notice_end_of_this_thread();
  const HandlerKeptOut kept_out;
  const Locked locked(thread_table.mutex);
  excluded_threads.add_self();
  if (SampledThread* thread = thread_table.find_self()) thread_table.exclude(*thread);
}

bool attach_this_thread(void* runtime_data) {
  notice_end_of_this_thread();
  const Locked locked(thread_table.mutex);
  if (!attached_threads.add_self()) return false;
  this_thread_marks.runtime_data = runtime_data;
  this_thread_marks.attached = true;
  SampledThread* thread = running() ? thread_table.add_self(ThreadTable::Since::kBirth) : nullptr;
  if (thread != nullptr) thread_table.set_own(*thread, true);
  return true;
}

void detach_this_thread() {
  const Locked locked(thread_table.mutex);
  attached_threads.remove_self();
  this_thread_marks.attached = false;
  SampledThread* thread = thread_table.find_self();
  if (thread != nullptr && thread->tid != current_run.starter) {
    thread_table.set_own(*thread, current_run.options.all_threads_own);
  }
}

}  // namespace cofactor::profiler::agent
