// The sample signal stays handled and unblocked, while the program sees the action and the mask
// that it set, and gets each such signal that is not a sample as it would have.
#pragma once

namespace cofactor::profiler::inject {

// Puts the program's action behind a handler, to which the agent passes what it did not ask for.
void share_sample_signal();

// Unblocks the signal on a new thread, and remembers whether the program had it blocked.
void adopt_signal_mask(bool inherited_as_blocked);

bool program_blocks_sample_signal();

// Gives the calling thread the program's true mask for a while, for a new program to inherit.
class ProgramSignalMask {
 public:
  ProgramSignalMask();
  ~ProgramSignalMask();
  ProgramSignalMask(const ProgramSignalMask&) = delete;
  ProgramSignalMask& operator=(const ProgramSignalMask&) = delete;

 private:
  bool unblock_after_;
};

}  // namespace cofactor::profiler::inject
