#include <gtest/gtest.h>

#include <random>

#include "tests/reports/fuzz/exercise.hpp"

namespace cofactor::tools {
namespace {

TEST(Fuzz, ChangedChunksAreRefusedOrWorkEverywhere) {
  std::mt19937 random(1);
  const std::string seed = fuzz::seed_chunk();
  int read = 0;
  constexpr int kRounds = 3000;
  for (int round = 0; round < kRounds; ++round) {
    std::string input = seed;
    for (int changes = 1 + round % 3; changes > 0; --changes) {
      char& byte = input[random() % input.size()];
      byte = static_cast<char>(random() % 2 == 0 ? random() : byte ^ (1U << random() % 8));
    }
    // As the first chunk of a second generation.
    if (round % 5 == 0) input = seed + std::string(fuzz::kChunkSeparator) + input + "\x08\x01";
    read += fuzz::exercise(input) ? 1 : 0;
  }
  EXPECT_GT(read, kRounds / 10);
  EXPECT_LT(read, kRounds);
}

}  // namespace
}  // namespace cofactor::tools
