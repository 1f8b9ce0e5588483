// The C library that the profiled Factor programs call. It has no frame pointers.
#include <dlfcn.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>

namespace fixture {

// Keeps the call before it from becoming a jump.
inline void keep_frame() { asm volatile(""); }

long nanoseconds(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

[[gnu::noinline]] void spin(long rounds) {
  while (rounds-- > 0) asm volatile("");
}

// As repeat-for does in programs/fixture.
[[gnu::noinline]] void burn(long milliseconds) {
  const long end = nanoseconds() + milliseconds * 1'000'000;
  for (long left = 0; (left = end - nanoseconds()) > 0;) {
    const long next_look = nanoseconds(CLOCK_MONOTONIC) + left;
    while (nanoseconds(CLOCK_MONOTONIC) < next_look) spin(100'000);
  }
}

[[gnu::noinline]] int relay(int (*callback)(int), int value) { return callback(value) + 1; }

void* work(void* milliseconds) {
  pthread_setname_np(pthread_self(), "fixture-worker");
  burn(reinterpret_cast<long>(milliseconds));
  return nullptr;
}

pthread_t helper;
std::atomic<bool> storm_is_over;

void take_every_lock() {
  if (void* library = dlopen(SPINNER_LIBRARY, RTLD_NOW)) dlclose(library);
  void* volatile block = malloc(100'000);
  free(block);
  dl_iterate_phdr([](dl_phdr_info*, size_t, void*) { return 0; }, nullptr);
  try {
    throw 1;
  } catch (int) {
    keep_frame();
  }
}

void* storm(void*) {
  while (!storm_is_over) take_every_lock();
  return nullptr;
}

}  // namespace fixture

// No unwind table, and junk in rbp.
asm(R"(.text
.globl spin_without_tables
.type spin_without_tables, @function
spin_without_tables:
  push %rbp
  mov $0x123456789, %rbp
1:dec %rdi
  jnz 1b
  pop %rbp
  ret
.size spin_without_tables, . - spin_without_tables)");

extern "C" {

long thread_time() { return fixture::nanoseconds(); }

void spin_in_c(long rounds) {
  fixture::spin(rounds);
  fixture::keep_frame();
}

void burn_in_c(long milliseconds) {
  fixture::burn(milliseconds);
  fixture::keep_frame();
}

int call_back(int (*callback)(int), int value) { return fixture::relay(callback, value) - 1; }

void start_worker(long milliseconds) {
  pthread_create(&fixture::helper, nullptr, fixture::work, reinterpret_cast<void*>(milliseconds));
}

void start_storm() { pthread_create(&fixture::helper, nullptr, fixture::storm, nullptr); }

void join_helper() {
  fixture::storm_is_over = true;
  pthread_join(fixture::helper, nullptr);
}

void take_every_lock() { fixture::take_every_lock(); }

// Starts its whole wait again each time that it is interrupted.
int count_interruptions(int milliseconds) {
  int count = 0;
  while (poll(nullptr, 0, milliseconds) < 0) ++count;
  return count;
}

// The child runs another program, or exits through the handlers that it inherited.
int fork_and_wait(bool runs_another) {
  const pid_t child = fork();
  if (child == 0 && runs_another) execl("/bin/true", "true", nullptr);
  if (child == 0) exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

void replace_sigurg_handler() {
  struct sigaction action {};
  action.sa_handler = [](int) {};
  action.sa_flags = SA_RESTART;
  sigaction(SIGURG, &action, nullptr);
}
}
