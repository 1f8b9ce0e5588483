#pragma once

#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>

namespace cofactor::gpu::tracer {

// CUDA starts once in a process, so a test of it needs a process of its own. CTest gives it one.
// When several tests run together, this runs the current one again alone and returns true.
inline bool ran_in_own_process() {
  const auto& unit = *testing::UnitTest::GetInstance();
  if (unit.test_to_run_count() == 1) return false;
  std::string program = "/proc/self/exe";
  std::string filter = std::string("--gtest_filter=") +
                       unit.current_test_info()->test_suite_name() + "." +
                       unit.current_test_info()->name();
  std::string brief = "--gtest_brief=1";
  const std::array<char*, 4> arguments = {program.data(), filter.data(), brief.data(), nullptr};
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, program.c_str(), nullptr, nullptr, arguments.data(), environ) == 0) {
    waitpid(child, &status, 0);
  }
  EXPECT_EQ(status, 0);
  return true;
}

// Like TEST, for a body that runs in a process of its own with a fresh `Fixture`.
#define ISOLATED_TEST(Fixture, name)                       \
  struct Fixture##name : Fixture {                         \
    void run();                                            \
  };                                                       \
  TEST(Fixture, name) {                                    \
    if (const char* reason = Fixture::why_unavailable()) { \
      GTEST_SKIP() << reason;                              \
    }                                                      \
    if (!ran_in_own_process()) Fixture##name().run();      \
  }                                                        \
  void Fixture##name::run()

}  // namespace cofactor::gpu::tracer
