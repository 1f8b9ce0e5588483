#include <cstdint>

#include "proto/file.hpp"
#include "tests/reports/fuzz/exercise.hpp"

namespace fuzz = cofactor::tools::fuzz;

// Puts the seeds in the corpus folder, which is the last argument.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::string corpus = (*argv)[*argc - 1];
  if (!corpus.ends_with('/')) return 0;
  const std::string chunk = fuzz::seed_chunk();
  int number = 0;
  for (const std::string& seed : {fuzz::seed_file(), chunk, chunk + "NEXT" + chunk + "\x08\x01"}) {
    cofactor::proto::ReplacementFile file(corpus + "seed-" + std::to_string(++number));
    file.write(seed);
    file.commit();
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::exercise({reinterpret_cast<const char*>(data), size});
  return 0;
}
