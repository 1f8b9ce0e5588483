#include "tools/cli/shared.hpp"
#include "tools/cli/terminal.hpp"
#ifdef COFACTOR_HAS_RECORD
#include "tools/record/record.hpp"
#else
namespace cofactor::tools {
static int run_record(std::vector<std::string>) {
  print_message("this build cannot record");
  return kExitFailure;
}
}  // namespace cofactor::tools
#endif

namespace cofactor::tools {

Command record_command() {
  return {.name = "record",
          .summary = "Run a program and write its profile",
          .options = {{"PROGRAM", "FILE", "The Factor program, or -- and any command"},
                      output_option("Where to write the profile"),
                      {"--rate", "HZ", "Samples a second"},
                      {"--clock", "CLOCK", "What to sample", Occurs::kOptional, {"wall", "cpu"}},
                      {"--alloc", "", "Sample allocation too"},
                      {"--paused", "", "Wait for SIGUSR2"},
                      {"--listen", "[HOST:]PORT", "Serve pprof profiles over HTTP"},
                      no_source_option()},
          .run_unparsed = run_record};
}

}  // namespace cofactor::tools
