#include "profiler/inject/libc.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cerrno>

namespace cofactor::profiler::inject {

const Libc& libc() {
  static Libc functions;
  static std::atomic<bool> found;
  if (!found.load(std::memory_order_acquire)) {
#define COFACTOR_FIND(name) \
  functions.name = reinterpret_cast<decltype(functions.name)>(dlsym(RTLD_NEXT, #name));
    COFACTOR_WRAPPED_FUNCTIONS(COFACTOR_FIND)
#undef COFACTOR_FIND
    found.store(true, std::memory_order_release);
  }
  return functions;
}

// The linker's --wrap sends the agent's own calls here, past the wrappers.
extern "C" {

int __wrap_sigaction(int number, const struct sigaction* action, struct sigaction* old) {
  return libc().sigaction(number, action, old);
}

int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                          void* (*routine)(void*), void* argument) {
  return libc().pthread_create(thread, attributes, routine, argument);
}

int __wrap_pthread_sigmask(int how, const sigset_t* set, sigset_t* old) {
  return libc().pthread_sigmask(how, set, old);
}

int __wrap_sigprocmask(int how, const sigset_t* set, sigset_t* old) {
  int error = libc().pthread_sigmask(how, set, old);
  if (error == 0) return 0;
  errno = error;
  return -1;
}

}  // extern "C"
}  // namespace cofactor::profiler::inject
