#pragma once

#include <string>
#include <vector>

namespace cofactor::vm {

// Maps the VM's memory and reads the core library. Only the first call does anything.
void start_vm();

// Runs Factor's command line, given without the program's name. It ends the process through
// std::exit, so atexit handlers run.
[[noreturn]] int run_command_line(std::vector<std::string> arguments);

}  // namespace cofactor::vm
