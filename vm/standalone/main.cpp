// The language without the profiler, the GPU or the reports: quick to build and to sanitize.
#include "vm/command_line.hpp"

int main(int argc, char** argv) {
  return cofactor::vm::run_command_line({argv + (argc > 0 ? 1 : 0), argv + argc});
}
