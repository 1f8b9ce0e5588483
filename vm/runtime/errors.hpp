// In C++, a Factor error is an exception. It becomes a Factor throw where the primitive returns.
#pragma once

#include <fmt/core.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "vm/memory/roots.hpp"

namespace cofactor::vm {

struct FactorError {
  Root error;
  // Whether it has been thrown in Factor already, so that the machine has its callstack.
  bool traced = false;
};

[[noreturn]] void throw_error(Value error);
[[noreturn]] void throw_ready_error(ReadyError error);
// Throws an instance of an error class of the core library.
[[noreturn]] void throw_error(std::string_view class_name, std::initializer_list<Value> slots);

Value make_vm_error(std::string_view message);

template <class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw_error(make_vm_error(fmt::format(format, std::forward<Arguments>(arguments)...)));
}

[[noreturn]] void fail_type(std::string_view expected, Value got);

// For when the VM cannot start or go on. Ends the process.
[[noreturn]] void fatal(std::string_view message);

// A short text for any value, for messages that cannot wait for the prettyprinter.
std::string describe(Value value, int depth = 3);

void create_ready_errors();

}  // namespace cofactor::vm
