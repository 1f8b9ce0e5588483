// A call from the middle of compiled code into C++ that keeps every register.
#pragma once

#include "vm/jit/context.hpp"

namespace cofactor::vm {

class SlowPath {
 public:
  virtual void run(SavedRegisters& registers) = 0;

 protected:
  SlowPath() = default;
  ~SlowPath() = default;
};

// Emits the call and a jump to go on with, which the caller patches.
JumpSite emit_slow_path(Assembler& code, SlowPath& path);

// The routine's C++ half.
void run_slow_path(SavedRegisters* registers);

// While this lives, the values of the interrupted code are roots and the stacks may be used.
class Suspension {
 public:
  Suspension(const LivePlaces& places, SavedRegisters& registers);
  ~Suspension();
  Suspension(const Suspension&) = delete;
  Suspension& operator=(const Suspension&) = delete;

 private:
  const LivePlaces& places_;
  SavedRegisters& registers_;
  RootVector tagged_;
  std::vector<Value> unboxed_;
};

// Where the interrupted code keeps a value.
Value& value_at(Home home, const SavedRegisters& registers);

}  // namespace cofactor::vm
