#include "profiler/inject/signals.hpp"

#include <sys/syscall.h>
#include <ucontext.h>

#include <atomic>
#include <cerrno>

#include "profiler/agent/agent.hpp"
#include "profiler/agent/clocks.hpp"
#include "profiler/inject/libc.hpp"
#include "profiler/inject/process.hpp"

namespace cofactor::profiler::inject {
namespace {

constexpr int kSignal = agent::kSampleSignal;

bool signal_is_shared = false;
__attribute__((tls_model("initial-exec"))) thread_local bool blocked_by_program = false;

// A handler may read the action while another thread sets it, so a new one gets a new slot.
constexpr unsigned kActionSlots = 8;
struct sigaction action_slots[kActionSlots];
std::atomic<unsigned> actions_set{0};
std::atomic<const struct sigaction*> program_action{action_slots};

void set_program_action(const struct sigaction& action) {
  struct sigaction& slot = action_slots[++actions_set % kActionSlots];
  slot = action;
  program_action = &slot;
}

// Gives whether the signal was blocked before.
bool change_true_mask(int how) {
  sigset_t only, before;
  sigemptyset(&only);
  sigaddset(&only, kSignal);
  libc().pthread_sigmask(how, &only, &before);
  return sigismember(&before, kSignal) == 1;
}

// Blocks the signal in earnest and sends it again, so that the kernel keeps it pending or finds
// another thread for it. This thread's samples wait until the program takes or unblocks it.
void leave_pending(siginfo_t* info, ucontext_t* context) {
  int saved_errno = errno;
  change_true_mask(SIG_BLOCK);
  sigaddset(&context->uc_sigmask, kSignal);
  if (info->si_code == SI_TKILL) {
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), kSignal, info);
  } else if (syscall(SYS_rt_sigqueueinfo, getpid(), kSignal, info) != 0) {
    kill(getpid(), kSignal);
  }
  errno = saved_errno;
}

void deliver_to_program(int number, siginfo_t* info, void* raw_context) {
  auto* context = static_cast<ucontext_t*>(raw_context);
  // If it came in spite of the saved mask, sigsuspend or its like let it in on purpose.
  if (blocked_by_program && sigismember(&context->uc_sigmask, kSignal) != 1) {
    leave_pending(info, context);
    return;
  }
  struct sigaction action = *program_action;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return;
  if ((action.sa_flags & SA_RESETHAND) != 0) set_program_action({});
  sigset_t mask;
  sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
  if ((action.sa_flags & SA_NODEFER) == 0) sigaddset(&mask, kSignal);
  libc().pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
}

int change_action(int number, const struct sigaction* action, struct sigaction* old) {
  if (number != kSignal || !signal_is_shared) return libc().sigaction(number, action, old);
  struct sigaction before = *program_action;
  if (action != nullptr) {
    if (is_profiled_process()) {
      set_program_action(*action);
    } else if (libc().sigaction(number, action, nullptr) != 0) {
      return -1;
    }
  }
  if (old != nullptr) *old = before;
  return 0;
}

sighandler_t change_handler(sighandler_t handler, unsigned flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  return change_action(kSignal, &action, &action) == 0 ? action.sa_handler : SIG_ERR;
}

int change_mask(int how, const sigset_t* set, sigset_t* old) {
  if (!signal_is_shared) return libc().pthread_sigmask(how, set, old);
  bool was_blocked = blocked_by_program;
  sigset_t allowed;
  if (set != nullptr && (how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK)) {
    bool named = sigismember(set, kSignal) == 1;
    if (named || how == SIG_SETMASK) blocked_by_program = named && how != SIG_UNBLOCK;
    allowed = *set;
    if (how != SIG_UNBLOCK) sigdelset(&allowed, kSignal);
    set = &allowed;
  }
  int error = libc().pthread_sigmask(how, set, old);
  if (error == 0 && old != nullptr && was_blocked) sigaddset(old, kSignal);
  return error;
}

// A thread that waits for any signal must not be handed a sample.
int wait_for_signal(const sigset_t* set, siginfo_t* info, const timespec* timeout) {
  siginfo_t taken;
  int number = 0;
  do {
    number = libc().sigtimedwait(set, &taken, timeout);
  } while (number == kSignal && signal_is_shared &&
           agent::source_of(taken) != agent::SignalSource::kSomeoneElse);
  if (number == kSignal && signal_is_shared) change_true_mask(SIG_UNBLOCK);
  if (number > 0 && info != nullptr) *info = taken;
  return number;
}

}  // namespace

void share_sample_signal() {
  if (signal_is_shared) return;
  struct sigaction ours {};
  ours.sa_sigaction = deliver_to_program;
  ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  libc().sigaction(kSignal, &ours, action_slots);
  signal_is_shared = true;
  adopt_signal_mask(false);
}

void adopt_signal_mask(bool inherited_as_blocked) {
  blocked_by_program = inherited_as_blocked || change_true_mask(SIG_BLOCK);
  change_true_mask(SIG_UNBLOCK);
}

bool program_blocks_sample_signal() { return blocked_by_program; }

ProgramSignalMask::ProgramSignalMask()
    : unblock_after_(blocked_by_program && !change_true_mask(SIG_BLOCK)) {}

ProgramSignalMask::~ProgramSignalMask() {
  if (unblock_after_) change_true_mask(SIG_UNBLOCK);
}

}  // namespace cofactor::profiler::inject

extern "C" {

int sigaction(int number, const struct sigaction* action, struct sigaction* old) noexcept {
  return cofactor::profiler::inject::change_action(number, action, old);
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  using namespace cofactor::profiler::inject;
  return number == kSignal ? change_handler(handler, SA_RESTART) : libc().signal(number, handler);
}

// What `signal` becomes in a program compiled as strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  using namespace cofactor::profiler::inject;
  return number == kSignal ? change_handler(handler, SA_RESETHAND | SA_NODEFER)
                           : libc().__sysv_signal(number, handler);
}

int pthread_sigmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  return cofactor::profiler::inject::change_mask(how, set, old);
}

int sigprocmask(int how, const sigset_t* set, sigset_t* old) noexcept {
  int error = cofactor::profiler::inject::change_mask(how, set, old);
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

int sigtimedwait(const sigset_t* set, siginfo_t* info, const timespec* timeout) {
  return cofactor::profiler::inject::wait_for_signal(set, info, timeout);
}

int sigwaitinfo(const sigset_t* set, siginfo_t* info) {
  return cofactor::profiler::inject::wait_for_signal(set, info, nullptr);
}

int sigwait(const sigset_t* set, int* number) {
  int taken = 0;
  do {
    taken = cofactor::profiler::inject::wait_for_signal(set, nullptr, nullptr);
  } while (taken < 0 && errno == EINTR);
  if (taken < 0) return errno;
  *number = taken;
  return 0;
}

}  // extern "C"
