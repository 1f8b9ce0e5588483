#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "gpu/arrays/layout.hpp"
#include "gpu/driver/error.hpp"

namespace cofactor::gpu {

inline void PrintTo(const Dims& dims, std::ostream* out) { *out << dims.text(); }
inline void PrintTo(Type type, std::ostream* out) { *out << name_of(type); }

template <class Action>
testing::AssertionResult throws(ErrorKind kind, const std::string& text, Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.kind() == kind && std::string(error.what()).find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << "error " << static_cast<int>(error.kind()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "no error";
}

#define EXPECT_FAILS(kind, text, ...) \
  EXPECT_TRUE(throws(ErrorKind::kind, text, [&] { (void)(__VA_ARGS__); }))
#define EXPECT_REFUSED(text, ...) EXPECT_FAILS(kInvalidArgument, text, __VA_ARGS__)

class ScratchFolder {
 public:
  ScratchFolder() { EXPECT_NE(mkdtemp(path_.data()), nullptr); }
  ~ScratchFolder() { std::filesystem::remove_all(path_); }
  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_ = testing::TempDir() + "cofactor-gpu-XXXXXX";
};

}  // namespace cofactor::gpu
