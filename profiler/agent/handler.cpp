// The signal handler. Nothing it reaches may lock, allocate, fault or change errno.
//
// Two clocks signal a thread. The perf event sets the rate, but skips each period that ends in the
// kernel. The CPU timer fires on the way out of the kernel, so it finds the stack of a system call,
// and charges that with what the perf event skipped. Without perf events, the timer does it all.
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "profiler/agent/channel.hpp"
#include "profiler/agent/thread_table.hpp"

namespace cofactor::profiler::agent {
namespace {

// For so many timer ticks after one that ended a system call, skipped time waits for the next such.
constexpr uint32_t kSystemCallMemory = 64;
constexpr int64_t kLongestPageFault = 50 * kMicrosecond;
// A deep stack is walked less often, so that the handler takes no more than this share of the time.
constexpr int64_t kInverseMaxShare = 8;

// The previous action, which a handler may be reading while it is replaced.
std::atomic<void (*)(int, siginfo_t*, void*)> chained_handler;
struct sigaction previous_action;

rusage thread_usage() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage;
}

// The syscall instruction leaves its return address in rcx.
bool ends_system_call(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RCX] == context.uc_mcontext.gregs[REG_RIP];
}

int64_t weigh_perf_signal(SampledThread& thread, int64_t cpu) {
  int64_t most = (1 + std::exchange(thread.signals_skipped, 0)) * thread.period_ns;
  const int64_t in_kernel = cpu - std::exchange(thread.cpu_at_last_perf_signal, cpu) - most;
  if (std::exchange(thread.first_period, false)) {
    thread.task_clock.open_task_clock(thread.tid, thread.period_ns);
    return thread.cpu.take(cpu);
  }
  if (in_kernel > thread.period_ns / 2) {
    // A page fault returns to the code that caused it, which is probably this code.
    const long faults = thread_usage().ru_minflt;
    if ((faults - std::exchange(thread.page_faults, faults)) * kLongestPageFault >= in_kernel) {
      most += in_kernel;
    }
  }
  return thread.cpu.take(cpu, most);
}

int64_t weigh_timer_signal(SampledThread& thread, int64_t cpu, const ucontext_t& context) {
  if (!thread.task_clock.is_open()) return thread.cpu.take(cpu);
  int64_t least = thread.period_ns / 2;
  if (ends_system_call(context)) {
    thread.ticks_since_system_call = 0;
  } else if (thread.ticks_since_system_call < kSystemCallMemory) {
    ++thread.ticks_since_system_call;
    least = 5 * current_run.timer_period_ns();
  }
  const int64_t skipped = thread.cpu.owed(cpu) - (1 + thread.signals_skipped) * thread.period_ns;
  return skipped < least ? 0 : thread.cpu.take(cpu, skipped);
}

// Moving the deadline is a third of the handler's cost, so a thread that has not waited lately does
// it less often.
int64_t time_between_moves(const SampledThread& thread, int64_t now) {
  const bool waits = now - thread.last_waited_at.load(std::memory_order_relaxed) < kSecond;
  return waits ? 900 * kMicrosecond : 5 * kMillisecond;
}

// Time spent runnable but not running belongs to this stack. Time spent blocked belongs to the
// stack that blocked, so it is left for the watcher.
int64_t weigh_idle_time(SampledThread& thread, int64_t now, int64_t cpu) {
  const int64_t idle = now - cpu;
  int64_t taken = 0;
  WaitSearch search = thread.wait_search;
  if (search == WaitSearch::kGivenUp) {
    taken = thread.idle.take(idle);
    thread.wait_search = search = WaitSearch::kNone;
  }
  bool call_watcher = thread.in_wait;
  const int64_t gap = idle - thread.idle_at_last_check;
  if (gap > 100 * kMicrosecond) {
    thread.idle_at_last_check = idle;
    const long switches = thread_usage().ru_nvcsw;
    if (std::exchange(thread.voluntary_switches, switches) == switches) {
      taken += thread.idle.take(idle, gap);
    } else if (!call_watcher && search == WaitSearch::kNone &&
               thread.idle.owed(idle) > kMillisecond) {
      thread.wait_search = WaitSearch::kWanted;
      thread.last_waited_at = now;
      call_watcher = true;
    }
  } else if (thread.voluntary_switches < 0) {
    // Otherwise the first preemption would pass for a wait.
    thread.voluntary_switches = thread_usage().ru_nvcsw;
  }
  if (call_watcher) {
    thread.deadline.arm(1, 0);
  } else if (now - thread.deadline_moved_at > time_between_moves(thread, now)) {
    thread.deadline_moved_at = now;
    thread.deadline_slack.store(thread.deadline_slack * 127 / 128, std::memory_order_relaxed);
    arm_deadline(thread);
  }
  return taken;
}

void take_sample(SampledThread& thread, SignalSource source, const ucontext_t& interrupted) {
  const Run& run = current_run;
  if (run.channel->abandoned.load(std::memory_order_relaxed)) {
    thread.task_clock.close();
    thread.cpu_timer.close();
    return;
  }
  if (source == SignalSource::kPerfEvent && thread.signals_to_skip > 0) {
    --thread.signals_to_skip;
    ++thread.signals_skipped;
    return;
  }
  const int64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
  thread.cpu_at_last_signal.store(cpu, std::memory_order_relaxed);
  const int64_t cpu_ns = source == SignalSource::kPerfEvent
                             ? weigh_perf_signal(thread, cpu)
                             : weigh_timer_signal(thread, cpu, interrupted);
  if (cpu_ns == 0) return;
  const int64_t now = monotonic_now();

  const greg_t* registers = interrupted.uc_mcontext.gregs;
  const cofactor_context context{
      COFACTOR_FROM_SIGNAL,
      {static_cast<uintptr_t>(registers[REG_RIP]), static_cast<uintptr_t>(registers[REG_RSP]),
       static_cast<uintptr_t>(registers[REG_RBP])},
      &interrupted};
  cofactor_stack stack(thread.writer.buffer(), run.channel->unwind, context, &this_thread_marks);
  stack.walk();
  thread.signals_to_skip = stack.cost_ns() * kInverseMaxShare / thread.period_ns;

  // Threads tend to be named soon after they start.
  if (++thread.sample_count < 8 || thread.sample_count % 128 == 0) {
    char name[16] = {};
    prctl(PR_GET_NAME, name);
    thread.set_name(name);
  }
  Record& record = stack.buffer.record;
  thread.sign(record);
  record.time_ns = now;
  record.amount = cpu_ns;
  if (record.own && run.options.wall_clock)
    record.second_amount = weigh_idle_time(thread, now, cpu);
  thread.writer.send();
}

void handle_sample_signal(int number, siginfo_t* signal, void* context) {
  const SignalSource source = source_of(*signal);
  if (source == SignalSource::kSomeoneElse) {
    // The other handler may well chain back to this one.
    const auto handler = chained_handler.load();
    if (handler == nullptr || this_thread_marks.in_chained_handler.exchange(true)) return;
    handler(number, signal, context);
    this_thread_marks.in_chained_handler = false;
    return;
  }
  if (this_thread_marks.writing.load(std::memory_order_relaxed)) return;
  const int saved_errno = errno;
  if (const InUse running; running) {
    SampledThread* thread = thread_table.find_self();
    if (thread != nullptr && !thread->excluded) {
      take_sample(*thread, source, *static_cast<const ucontext_t*>(context));
    }
  }
  errno = saved_errno;
}

bool handler_is_ours() {
  struct sigaction current {};
  sigaction(kSampleSignal, nullptr, &current);
  return current.sa_sigaction == handle_sample_signal;
}

}  // namespace

void arm_deadline(const SampledThread& thread) {
  const int64_t between_samples =
      current_run.channel->used_timer_alone.load(std::memory_order_relaxed) ? 4 * kMillisecond
                                                                            : kMillisecond;
  const int64_t lead = std::max(current_run.period_ns, between_samples) * 3 / 2 +
                       time_between_moves(thread, monotonic_now());
  thread.deadline.arm(std::min(lead + thread.deadline_slack, kLongestDeadline), 0);
}

void install_handler() {
  if (handler_is_ours()) return;
  struct sigaction action {};
  action.sa_sigaction = handle_sample_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  sigaction(kSampleSignal, &action, &previous_action);
  const bool is_function =
      previous_action.sa_handler != SIG_DFL && previous_action.sa_handler != SIG_IGN;
  // On x86-64 a one-argument handler can be called with three.
  chained_handler = is_function ? previous_action.sa_sigaction : nullptr;
}

void reclaim_handler() {
  if (handler_is_ours()) return;
  current_run.channel->handler_replaced = true;
  install_handler();
}

// A handler of the program's stays behind ours, which spares it any late signal from our clocks.
void remove_handler() {
  if (chained_handler == nullptr && handler_is_ours()) {
    sigaction(kSampleSignal, &previous_action, nullptr);
  }
}

}  // namespace cofactor::profiler::agent
