#include "tools/native/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <system_error>

#include "tools/native/executable.hpp"

namespace cofactor::tools {
namespace {

sigset_t only(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  return set;
}

// Has the signal's default effect on this process.
void suffer(int number) {
  sigset_t set = only(number);
  signal(number, SIG_DFL);
  raise(number);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::pair<Descriptor, Descriptor> connected_pair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// Answers each signal number with whether that signal was pending, until the recorder hangs up.
[[noreturn]] void be_witness(int recorder) {
  // With the recorder's name, `pkill cofactor` would look like a signal to the whole group.
  constexpr std::string_view kName = "signal-witness";
  std::ifstream command_line("/proc/self/cmdline");
  auto size = static_cast<size_t>(std::distance(std::istreambuf_iterator<char>(command_line), {}));
  memset(program_invocation_name, 0, size);
  if (size > 0) kName.copy(program_invocation_name, size - 1);
  prctl(PR_SET_NAME, kName.data());

  dup2(recorder, 0);
  closefrom(1);
  for (char number = 0; read(0, &number, 1) == 1;) {
    sigset_t set = only(number);
    timespec no_wait{};
    char pending = static_cast<char>(sigtimedwait(&set, nullptr, &no_wait) == number);
    if (write(0, &pending, 1) != 1) break;
  }
  _exit(0);
}

std::chrono::microseconds duration_of(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

Child::Child() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &original_mask_);
  signals_ = Descriptor(signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals_) throw std::system_error(errno, std::generic_category(), "signalfd");
  // With SIGCHLD ignored, the kernel would throw the exit status away.
  struct sigaction by_default {};
  sigaction(SIGCHLD, &by_default, &original_child_action_);
  start_witness();
}

Child::~Child() {
  if (witness_pid_ > 0) {
    kill(witness_pid_, SIGKILL);
    waitpid(witness_pid_, nullptr, 0);
  }
}

void Child::start_witness() {
  auto [ours, theirs] = connected_pair();
  witness_pid_ = fork();
  if (witness_pid_ == 0) be_witness(theirs.get());
  timeval patience{.tv_sec = 1, .tv_usec = 0};
  setsockopt(ours.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  witness_ = std::move(ours);
}

bool Child::witness_got(int number) const {
  char message = static_cast<char>(number);
  while (recv(witness_.get(), nullptr, 0, MSG_DONTWAIT | MSG_TRUNC) > 0) continue;  // Late answers.
  return send(witness_.get(), &message, 1, MSG_NOSIGNAL) == 1 &&
         recv(witness_.get(), &message, 1, 0) == 1 && message != 0;
}

void Child::start(const std::string& path, std::vector<std::string> arguments,
                  std::vector<std::string> environment) {
  std::vector<char*> argv = pointers_to(arguments);
  std::vector<char*> envp = pointers_to(environment);
  auto [failure, report] = connected_pair();
  pid_ = fork();
  int error = errno;
  if (pid_ == 0) {
    sigaction(SIGCHLD, &original_child_action_, nullptr);
    pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
    execvpe(path.c_str(), argv.data(), envp.data());
    error = errno;
    send(report.get(), &error, sizeof error, MSG_NOSIGNAL);
    _exit(CommandError::kCannotRun);
  }
  report = Descriptor();
  if (pid_ > 0 && recv(failure.get(), &error, sizeof error, 0) <= 0) return;
  if (pid_ > 0) waitpid(pid_, nullptr, 0);
  std::string reason = error == ENOENT ? "its interpreter is missing" : strerror(error);
  throw CommandError(CommandError::kCannotRun, "cannot run " + path + ": " + reason);
}

std::optional<Ending> Child::handle_signals(const std::function<void()>& on_sigusr2) {
  for (signalfd_siginfo info; read(signals_.get(), &info, sizeof info) == sizeof info;) {
    int number = static_cast<int>(info.ssi_signo);
    // The recorder's own doing, such as SIGPIPE or SIGXFSZ, is not the command's business.
    if (number == SIGCHLD || static_cast<pid_t>(info.ssi_pid) == getpid()) continue;
    if (number == SIGUSR2 && on_sigusr2) {
      on_sigusr2();
      continue;
    }
    bool reached_command = witness_got(number) && getpgid(pid_) == getpgrp();
    if (!reached_command && static_cast<pid_t>(info.ssi_pid) != pid_) kill(pid_, number);
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) asked_to_stop_ = true;
    if (number == SIGCONT) asked_to_stop_ = false;
  }

  int status = 0;
  rusage usage{};
  while (wait4(pid_, &status, WNOHANG | WUNTRACED | WCONTINUED, &usage) == pid_) {
    if (WIFEXITED(status) || WIFSIGNALED(status)) {
      return Ending{status, duration_of(usage.ru_utime) + duration_of(usage.ru_stime)};
    }
    stopped_ = WIFSTOPPED(status);
  }
  // The shell watches the recorder, so a job stops only when the recorder does.
  if (stopped_ && std::exchange(asked_to_stop_, false)) suffer(SIGTSTP);
  return {};
}

int end_like(const Ending& ending) {
  if (WIFEXITED(ending.wait_status)) return WEXITSTATUS(ending.wait_status);
  prctl(PR_SET_DUMPABLE, 0);  // The core file, if there is one, is the command's.
  suffer(WTERMSIG(ending.wait_status));
  return 128 + WTERMSIG(ending.wait_status);
}

}  // namespace cofactor::tools
