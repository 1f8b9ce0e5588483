// Stands for CUPTI as a library that works on a thread of its own, and also on its caller's.
#include <pthread.h>

#include <ctime>

namespace {

[[gnu::noinline]] void spin() {
  constexpr long kNanoseconds = 100'000'000;
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  for (const long end = now() + kNanoseconds; now() < end;) {
  }
}

}  // namespace

extern "C" void* decode_samples(void* /*unused*/) {
  spin();
  return nullptr;
}

extern "C" int set_up_sampling() {
  spin();
  pthread_t worker{};
  const int error = pthread_create(&worker, nullptr, decode_samples, nullptr);
  return error != 0 ? error : pthread_join(worker, nullptr);
}
