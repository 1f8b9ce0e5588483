// The primitives of tools.profiler.sampling, which declares them.
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <optional>

#include "cofactor/profiler.h"
#include "gpu/tracer/hook/cuda_watch.hpp"
#include "profiler/session/session.hpp"
#include "vm/builtins/table.hpp"
#include "vm/profiling/analysis.hpp"
#include "vm/profiling/gpu_arrays.hpp"
#include "vm/profiling/green_threads.hpp"
#include "vm/profiling/profiling.hpp"
#include "vm/profiling/sample_arrays.hpp"
#include "vm/profiling/state.hpp"
#include "vm/profiling/suspensions.hpp"
#include "vm/runtime/data_stack.hpp"

namespace cofactor::vm {
namespace {

// The profiler's threads must not outlive the libraries' static data.
void stop_sessions_at_exit() {
  if (profiling_state->sessions.owner != 0) return;
  profiling_state->sessions.owner = getpid();
  std::atexit([] {
    if (getpid() != profiling_state->sessions.owner || profiling_state->sessions.open.empty())
      return;
    stop_gpu_tracing_at_exit();
    for (const auto& [id, session] : profiling_state->sessions.open)
      cofactor_stop(session->profile.get());
  });
}

void start_session() {
  const bool inside_kernels = !pop().is_false();
  const bool all_frames = !pop().is_false();
  const bool allocation = !pop().is_false();
  cofactor_options options{};
  options.clock = pop().is_false() ? COFACTOR_CLOCK_CPU : COFACTOR_CLOCK_WALL;
  options.rate = static_cast<uint32_t>(pop_fixnum());
  options.flags = all_frames ? COFACTOR_ALL_FRAMES : 0;
  options.allocation_interval = allocation ? kAllocationSampleInterval : 0;

  auto session = std::make_unique<OpenSession>(allocation, all_frames);
  session->profile.reset(cofactor_start(&options));
  if (!session->profile) fail("{}", cofactor_last_error());
  if (inside_kernels) {
    profiler::session_of(session->profile.get()).with_recording([](auto& recording, auto&) {
      recording.set_inside_kernels();
    });
  }
  session->gpu.emplace(inside_kernels);
  stop_sessions_at_exit();
  keep_ended_threads(true);
  VmSessions& sessions = profiling_state->sessions;
  sessions.open[++sessions.last_id] = std::move(session);
  push_fixnum(sessions.last_id);
}

// A continuation can come back into `profile`, and so stop a session twice.
void stop_session() {
  VmSessions& sessions = profiling_state->sessions;
  record_open_suspensions();
  auto node = sessions.open.extract(pop_fixnum());
  if (node.empty()) return push({});
  OpenSession& session = *node.mapped();
  session.gpu.reset();
  cofactor_stop(session.profile.get());
  sessions.latest = std::move(session.profile);
  push(make_thread_descriptions(sessions.latest.get()));
  keep_ended_threads(!sessions.open.empty());
}

cofactor_samples latest_samples() {
  cofactor_samples samples{};
  if (profiling_state->sessions.latest)
    cofactor_get_samples(profiling_state->sessions.latest.get(), &samples);
  return samples;
}

void save_latest_profile() {
  const std::string path = pop_text();
  if (path.find('\0') != std::string::npos) fail("A path cannot hold a NUL character");
  if (cofactor_save(profiling_state->sessions.latest.get(), path.c_str()) != 0) {
    fail("{}", cofactor_last_error());
  }
}

void find_label_id() {
  const std::string text = pop_text();
  push_fixnum(cofactor_label(static_cast<uint32_t>(pop_fixnum()), text.c_str()));
}

constexpr Primitive kProfilingPrimitives[] = {
    {"(start-session)", start_session},
    {"(stop-session)", stop_session},
    {"(profile-samples)",
     [] {
       push(make_sample_arrays(profiling_state->sessions.latest.get(),
                               pop_typed(kArray, "an array")));
     }},
    {"(profile-gpu-samples)",
     [] { push(make_gpu_sample_arrays(latest_profile(), pop_typed(kArray, "an array"))); }},
    {"(profile-gpu-losses)", [] { push(make_gpu_losses(latest_profile())); }},
    {"(profile-vm-frames)", [] { push(make_vm_frame_words(latest_profile())); }},
    {"(profile-findings)", [] { push(make_finding_arrays(latest_profile())); }},
    {"(listen-for-nvtx)", gpu::tracer::listen_for_nvtx},
    {"(profile-rate)", [] { push_fixnum(latest_samples().rate); }},
    {"(profile-losses)", [] { push_fixnum(static_cast<int64_t>(latest_samples().lost)); }},
    {"(save-profile)", save_latest_profile},
    {"(profiling?)", [] { push_boolean(!profiling_state->sessions.open.empty()); }},
    {"(label-id)", find_label_id}};

}  // namespace

cofactor_profile* latest_profile() { return profiling_state->sessions.latest.get(); }

std::span<const Primitive> profiling_primitives() { return kProfilingPrimitives; }

}  // namespace cofactor::vm
