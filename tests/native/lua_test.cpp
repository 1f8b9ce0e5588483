#include "tests/native/shell_test.hpp"

namespace cofactor::tests {
namespace {

using LuaExample = ShellTest;

TEST_F(LuaExample, GetsLuaStacksAcrossCoroutines) {
  Outcome outcome = run("'" PROGRAMS_DIR "/lua/profile-lua' profile.cprof '" SOURCE_DIR
                        "/examples/lua/work.lua'");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  proto::Profile lua = profile();
  double total = milliseconds_under(lua, {});
  // At least 250 samples, so a standard deviation of under 3 points.
  EXPECT_NEAR(milliseconds_under(lua, {"main chunk", "heavy", "spin"}) / total, 0.75, 0.12);
  EXPECT_NEAR(milliseconds_under(lua, {"main chunk", "light", "spin"}) / total, 0.25, 0.12);
}

TEST_F(LuaExample, ReportsAScriptsError) {
  Outcome outcome = run("echo 'coroutine.wrap(error)(\"oops\")' >a.lua; '" PROGRAMS_DIR
                        "/lua/profile-lua' profile.cprof a.lua");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("oops"));
}

}  // namespace
}  // namespace cofactor::tests
