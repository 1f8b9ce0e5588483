#include "vm/command_line.hpp"

#include <utility>

#include "vm/jit/routines.hpp"
#include "vm/memory/heap.hpp"
#include "vm/objects/classes.hpp"
#include "vm/objects/sequences.hpp"
#include "vm/objects/tuples.hpp"
#include "vm/objects/vocabulary.hpp"
#include "vm/primitives/table.hpp"
#include "vm/reader/loader.hpp"
#include "vm/reader/parser.hpp"
#include "vm/runtime/c_stacks.hpp"
#include "vm/runtime/entry.hpp"
#include "vm/runtime/errors.hpp"
#include "vm/runtime/signals.hpp"

// Words and code live until the process ends, in memory that the leak checker does not scan.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "detect_leaks=0:handle_segv=0"; }

namespace cofactor::vm {

void start_vm() {
  static bool started = false;
  if (std::exchange(started, true)) return;
  try {
    create_machine();
    create_heap();
    adopt_native_stack();
    create_builtin_classes();
    create_ready_errors();
    create_syntax();
    create_routines();
    install_fault_handlers();
    load_core_library();
    machine().ready_errors[kBelowDeclaredInputs] = new_tuple(core_word("wrong-values"));
    machine().ready_errors[kInterrupted] = new_tuple(core_word("interrupted"));
  } catch (const FactorError& thrown) {
    fatal("cannot read the core library: " + describe(thrown.error.get(), 5));
  }
}

int run_command_line(std::vector<std::string> arguments) {
  program_arguments() = std::move(arguments);
  start_vm();
  try {
    call_with(core_word("(start-main)"), {}, 0);
  } catch (const FactorError& thrown) {
    fatal("cannot start: " + describe(thrown.error.get(), 5));
  }
  fatal("the first thread returned");
}

}  // namespace cofactor::vm
