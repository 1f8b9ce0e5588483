#include "blocks.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

// Saves the callee-saved registers and the stack pointer in *from, and resumes `to`.
extern "C" void emulator_switch_stack(void** from, void* to);
asm(R"(
  .pushsection .text
emulator_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");

namespace emulator {
namespace {

constexpr unsigned kMostThreads = 1024;
constexpr unsigned kStackWords = 4096 + 8;

// Threads that have returned no longer count.
struct Barrier {
  void open_if_full() {
    if (waiting < members) return;
    waiting = 0;
    ++openings;
  }

  unsigned members = 0, waiting = 0, openings = 0;
};

struct Warp {
  Barrier barrier;
  Offer offers[2][32] = {};
};

struct Scheduler {
  Launch launch{};
  const Entry* entry = nullptr;
  void** arguments = nullptr;
  Outcome outcome;
  Barrier barrier;
  std::array<Warp, kMostThreads / 32> warps;
  std::array<void*, kMostThreads> resume_at{};  // Null once a thread has returned.
  void* home = nullptr;
  unsigned running = 0;
  bool progressed = false;
  alignas(16) void* stacks[kMostThreads][kStackWords];
};

Scheduler* scheduler = nullptr;

void wait_at(Barrier& barrier) {
  const unsigned openings = barrier.openings;
  ++barrier.waiting;
  barrier.open_if_full();
  scheduler->progressed = true;
  while (barrier.openings == openings) {
    emulator_switch_stack(&scheduler->resume_at[scheduler->running], scheduler->home);
  }
}

const Offer* exchange(const Offer& offer) {
  Warp& warp = scheduler->warps[scheduler->running / 32];
  Offer* offers = warp.offers[warp.barrier.openings % 2];
  offers[scheduler->running % 32] = offer;
  wait_at(warp.barrier);
  return offers;
}

void end_thread() {
  for (Barrier* barrier :
       {&scheduler->barrier, &scheduler->warps[scheduler->running / 32].barrier}) {
    --barrier->members;
    barrier->open_if_full();
  }
  scheduler->progressed = true;
  scheduler->resume_at[scheduler->running] = nullptr;
  void* unused = nullptr;
  emulator_switch_stack(&unused, scheduler->home);
}

void run_thread() {
  scheduler->entry->run(scheduler->launch, scheduler->arguments);
  end_thread();
}

void run_block(Dim3 size) {
  const unsigned threads = size.x * size.y * size.z;
  scheduler->barrier = {threads};
  for (unsigned thread = 0; thread < threads; ++thread) {
    Barrier& warp = scheduler->warps[thread / 32].barrier;
    warp = {thread % 32 + 1};
    void** top = scheduler->stacks[thread] + kStackWords - 2;
    *top = reinterpret_cast<void*>(run_thread);
    scheduler->resume_at[thread] = top - 6;
  }
  while (scheduler->barrier.members > 0) {
    scheduler->progressed = false;
    for (unsigned thread = 0; thread < threads; ++thread) {
      if (scheduler->resume_at[thread] == nullptr) continue;
      scheduler->running = thread;
      scheduler->launch.thread = {thread % size.x, thread / size.x % size.y,
                                  thread / size.x / size.y};
      emulator_switch_stack(&scheduler->home, scheduler->resume_at[thread]);
    }
    if (scheduler->progressed) continue;
    std::fputs("emulator: a block's threads wait at different barriers\n", stderr);
    std::abort();
  }
}

}  // namespace

Outcome run_grid(const Entry& entry, Dim3 grid, Dim3 block, void** arguments) {
  if (scheduler == nullptr) scheduler = new Scheduler;
  scheduler->entry = &entry;
  scheduler->arguments = arguments;
  scheduler->outcome = {};
  scheduler->launch = {
      {},
      {},
      block,
      grid,
      [] { wait_at(scheduler->barrier); },
      exchange,
      [](unsigned long long nanoseconds) { scheduler->outcome.busy_nanoseconds += nanoseconds; },
      [] {
        scheduler->outcome.trapped = true;
        end_thread();
      }};
  Dim3& at = scheduler->launch.block;
  for (at.z = 0; at.z < grid.z; ++at.z) {
    for (at.y = 0; at.y < grid.y; ++at.y) {
      for (at.x = 0; at.x < grid.x; ++at.x) run_block(block);
    }
  }
  return scheduler->outcome;
}

}  // namespace emulator
