#include "gpu/tracer/cupti/attachment.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <map>
#include <thread>
#include <tuple>
#include <utility>

#include "gpu/tracer/agent/call_recorder.hpp"
#include "gpu/tracer/agent/clock.hpp"
#include "gpu/tracer/agent/ledger.hpp"
#include "gpu/tracer/cupti/activity.hpp"
#include "gpu/tracer/cupti/callbacks.hpp"
#include "gpu/tracer/cupti/guest.hpp"
#include "gpu/tracer/cupti/interception.hpp"
#include "gpu/tracer/cupti/kernel_sampler.hpp"

namespace cofactor::gpu::tracer {
namespace {

class Attachment final : public Borrower {
 public:
  Attachment(const Cupti& cupti, bool sees_lookups) : cupti_(cupti), sees_lookups_(sees_lookups) {}

  void attach(const Host& host);
  void sample_kernels(bool wanted, std::chrono::milliseconds patience);
  Batch collect(std::chrono::milliseconds patience);
  Batch detach(std::chrono::milliseconds patience, bool process_is_exiting);
  void abandon() {
    calls_.set_phase(CallRecorder::Phase::kOff);
    forked_ = true;
  }

  [[nodiscard]] bool holds_cupti() const override { return state_ == State::kTracing; }
  void give_way(bool may_flush) override;
  void take_back_if_free() override;
  bool claim_event(cupti::Domain domain, cupti::CallbackId id, const void* event) override {
    return callbacks_.claim_event(domain, id, event);
  }
  bool claim_buffer(uint8_t* buffer, size_t used) override {
    return !forked_ && activity_.claim_buffer(buffer, used);
  }

 private:
  enum class State : uint8_t { kDetached, kTracing, kGivenWay };
  enum class Ending : uint8_t { kStop, kExit, kHandOver, kHandOverWithoutFlush };

  // These need the Turn.
  bool start_unless_guest_is_busy();
  void begin_sampling();
  void tend_sampler(bool wants_latest_samples);
  std::chrono::milliseconds end_sampling(std::chrono::milliseconds patience);
  void check_that_cupti_answers();
  void stop(std::chrono::milliseconds patience, Ending ending);
  void open_gap();
  void report_gap_so_far();
  bool drain(std::chrono::milliseconds patience, Ending ending);
  [[nodiscard]] bool may_finalize(Ending ending) const;

  Batch take();

  Cupti cupti_;
  bool sees_lookups_;
  Guest& guest_ = Guest::instance();
  int (*get_device_name_)(char*, int, int) =
      reinterpret_cast<decltype(get_device_name_)>(loaded_driver_function("cuDeviceGetName"));

  Faults faults_;
  Ledger ledger_;
  CallRecorder calls_;
  CallGate gate_;
  KernelSampler sampler_{gate_, ledger_};
  Callbacks callbacks_{cupti_, ledger_, faults_, calls_, gate_, sampler_};
  Activity activity_{cupti_, ledger_, faults_};
  const KernelSampler::AwaitIdle await_idle_ = [this](std::chrono::milliseconds patience) {
    return activity_.await_work(std::chrono::steady_clock::now() + patience);
  };

  std::atomic<State> state_ = State::kDetached;
  uint64_t gap_start_ns_ = 0;   // Of the part that is not yet reported.
  uint64_t latest_try_ns_ = 0;  // When we last tried to take CUPTI back.
  bool wants_sampling_ = false;
  bool has_answered_ = false;  // Whether a test call's callback has come since sampling began.
  std::map<uint32_t, std::string> device_names_;
  bool forked_ = false;
};

// Never destroyed: CUPTI may call back, or return a buffer, at any later time.
Attachment* attachment = nullptr;

void Attachment::attach(const Host& host) {
  if (forked_) throw CuptiUnusable("CUDA was in use before this process forked");
  const Guest::Turn turn;
  guest_.set_borrower(this);
  faults_.in_kernel = faults_.in_cupti = false;
  wants_sampling_ = false;
  ledger_.open();
  calls_.set_host(host);
  try {
    if (!start_unless_guest_is_busy()) open_gap();
  } catch (const CuptiUnusable&) {
    ledger_.close();
    throw;
  }
  if (cupti_.version >= cupti::kRelease13_3) {
    ledger_.note(cupti_.release() + " is newer than this release of Cofactor, which checks each " +
                 "of its records before trusting it");
  }
  if (!sees_lookups_) {
    ledger_.note(
        "this system forbids writing to /proc/self/mem, so CUPTI cannot be handed over to "
        "jax.profiler or Proton");
  }
}

bool Attachment::start_unless_guest_is_busy() {
  if (guest_.is_recording()) return false;
  // The driver serves one copy of CUPTI at a time, and the guest's may still be set up.
  if (guest_.library() != nullptr && guest_.library() != cupti_.library) {
    cupti_ = Cupti::of(guest_.library());
  }

  // This comes first: while a tool that we do not see holds CUPTI, any other call would disturb it.
  callbacks_.subscribe(guest_.subscriber());
  gate_.forget_calls();
  calls_.set_phase(CallRecorder::Phase::kChanging);
  try {
    activity_.save_settings();
    callbacks_.follow_work();
    activity_.enable();
  } catch (const CuptiUnusable&) {
    stop({}, Ending::kStop);
    throw;
  }
  if (wants_sampling_) begin_sampling();
  calls_.set_phase(CallRecorder::Phase::kOn);
  state_ = State::kTracing;
  return true;
}

void Attachment::sample_kernels(bool wanted, std::chrono::milliseconds patience) {
  const Guest::Turn turn;
  if (std::exchange(wants_sampling_, wanted) == wanted || state_ != State::kTracing) return;
  if (faults_.in_cupti) return;
  if (wanted) {
    begin_sampling();
  } else {
    end_sampling(patience);
  }
}

void Attachment::begin_sampling() {
  callbacks_.follow_for_sampling();
  sampler_.begin(cupti_);
  has_answered_ = false;
}

// Gives what is left of `patience`.
std::chrono::milliseconds Attachment::end_sampling(std::chrono::milliseconds patience) {
  if (!sampler_.is_on()) return patience;
  const bool finished = await_idle_(patience);
  // What other threads go on launching is waited for behind the gate.
  sampler_.end([&](auto wait) { return finished && (wait.count() == 0 || await_idle_(wait)); });
  return finished ? patience : std::chrono::milliseconds(0);
}

// If CUPTI cannot take the counters after all, it makes no more callbacks, and does not say so.
void Attachment::check_that_cupti_answers() {
  if (faults_.in_cupti) return;
  if (callbacks_.do_come()) {
    has_answered_ = true;
  } else if (has_answered_) {
    faults_.in_cupti = true;
    ledger_.note(
        "GPU tracing ended early, since CUPTI failed when sampling inside kernels began. Another "
        "tool may have taken the GPU's counters just then; stop it, or leave out --inside-kernels");
  }
}

Batch Attachment::collect(std::chrono::milliseconds patience) {
  constexpr uint64_t kLullNs = 50'000'000;
  // A guest may ask for the Turn from a library's constructor, holding the loader's lock, which
  // taking CUPTI back needs. This call waits until such a library is loaded.
  if (state_ == State::kGivenWay) std::ignore = dlopen(nullptr, RTLD_LAZY);
  {
    const Guest::Turn turn;
    if (state_ == State::kTracing) {
      await_idle_(patience);
      if (sampler_.is_on()) tend_sampler(patience.count() != 0);
    } else if (now_ns() - guest_.latest_call_ns() >= kLullNs) {
      take_back_if_free();
    }
    if (state_ == State::kGivenWay) report_gap_so_far();  // The process may be killed in it.
  }
  return take();
}

void Attachment::tend_sampler(bool wants_latest_samples) {
  constexpr auto kDecodingDelay = 3 * kDecodingPeriod;  // Several threads handle a sample in turn.
  check_that_cupti_answers();
  if (faults_.in_cupti) return;
  sampler_.restart_full_contexts(await_idle_);
  if (wants_latest_samples && sampler_.has_contexts()) std::this_thread::sleep_for(kDecodingDelay);
}

Batch Attachment::detach(std::chrono::milliseconds patience, bool process_is_exiting) {
  {
    const Guest::Turn turn;
    if (state_ == State::kTracing && sampler_.is_on()) check_that_cupti_answers();
    if (state_ == State::kTracing)
      stop(patience, process_is_exiting ? Ending::kExit : Ending::kStop);
    if (state_ == State::kGivenWay) report_gap_so_far();
    state_ = State::kDetached;
  }
  ledger_.close();
  activity_.buffers().free_idle();
  return take();
}

void Attachment::give_way(bool may_flush) {
  // The program waits meanwhile, and the work in flight may be waiting for the program.
  constexpr std::chrono::seconds kPatience(2);
  stop(kPatience, may_flush ? Ending::kHandOver : Ending::kHandOverWithoutFlush);
  open_gap();
}

void Attachment::take_back_if_free() {
  if (state_ != State::kGivenWay || faults_.in_cupti || guest_.is_recording()) return;
  // Only a call of the guest's can change the answer.
  if (std::exchange(latest_try_ns_, now_ns()) > guest_.latest_call_ns()) return;
  try {
    if (start_unless_guest_is_busy()) report_gap_so_far();
  } catch (const CuptiUnusable& error) {
    ledger_.note(std::string("GPU tracing could not start again: ") + error.what());
  }
}

void Attachment::open_gap() {
  state_ = State::kGivenWay;
  gap_start_ns_ = now_ns();
  latest_try_ns_ = 0;
  ledger_.note("GPU work was not traced while the program's own profiler was using CUPTI");
}

void Attachment::report_gap_so_far() {
  const uint64_t end_ns = now_ns();
  ledger_.add(Gap{std::exchange(gap_start_ns_, end_ns), end_ns});
}

void Attachment::stop(std::chrono::milliseconds patience, Ending ending) {
  // This comes first, since only records tell whether the GPU is idle.
  if (!faults_.in_cupti && ending != Ending::kHandOverWithoutFlush)
    patience = end_sampling(patience);
  sampler_.leave_on();
  calls_.set_phase(CallRecorder::Phase::kChanging);
  if (!faults_.in_cupti) {
    const bool idle = drain(patience, ending);
    if (ending != Ending::kExit) {
      activity_.restore_settings();
      guest_.restore_buffer_callbacks(cupti_);
    }
    if (idle && may_finalize(ending) && !sampler_.has_contexts()) {
      callbacks_.finalize_cupti();
    } else {
      callbacks_.unsubscribe();
    }
  }
  callbacks_.forget();
  calls_.set_phase(CallRecorder::Phase::kOff);
  Ledger::excuse_open_calls();
  activity_.buffers().write_off();
}

bool Attachment::drain(std::chrono::milliseconds patience, Ending ending) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  const bool may_flush = ending != Ending::kHandOverWithoutFlush;
  const bool finished = may_flush && activity_.await_work(deadline);
  // Disabling can deadlock in the first release of 13.0, and an ending process has no need of it.
  // In 12.8 it waits for running kernels, which may never end. 12.4 and 13.0 do not.
  const bool would_wait = !finished && !faults_.in_kernel &&
                          cupti_.version >= cupti::kRelease12_6 &&
                          cupti_.version < cupti::kRelease13_0;
  if (ending != Ending::kExit && !would_wait) {
    activity_.disable();
    // A launch that has begun may still ask for a buffer.
    if (may_flush) Ledger::await_open_calls(patience / 10);
  }
  if (!may_flush) return false;
  // Other threads may have issued more in the meantime.
  const bool idle = finished && activity_.await_work(deadline);
  activity_.flush_unfinished();
  if (!idle && !faults_.in_kernel) {
    ledger_.note(std::string("GPU work was still running when ") +
                 (ending == Ending::kHandOver ? "the program took CUPTI" : "profiling stopped") +
                 ", and has no times");
  }
  return idle;
}

// Finalizing synchronizes every context, which would break a capture, and undoes the guest's
// settings. Once the guest has had CUPTI, we know of neither. Before 12.6 it also makes graphs
// crash, if CUPTI is set up again: which a guest is about to do, unless it has a copy of its own.
bool Attachment::may_finalize(Ending ending) const {
  if (ending == Ending::kExit || guest_.latest_call_ns() != 0 || gate_.open_captures != 0) {
    return false;
  }
  if (cupti_.version >= cupti::kRelease12_6) return true;
  return !callbacks_.saw_graph() && (ending == Ending::kStop || guest_.library() != cupti_.library);
}

Batch Attachment::take() {
  if (faults_.in_cupti) sampler_.leave_on();
  std::vector<PlaceInKernel> places = sampler_.take();  // First, since it may leave a note.
  Batch batch = ledger_.take();
  batch.places = std::move(places);
  for (const Operation& operation : batch.operations) {
    const uint32_t id = operation.work.device;
    if (batch.devices.contains(id)) continue;
    if (!device_names_.contains(id) && get_device_name_ != nullptr) {
      std::array<char, 256> name{};
      get_device_name_(name.data(), name.size() - 1, static_cast<int>(id));
      device_names_[id] = name.data();
    }
    batch.devices[id] = device_names_[id];
  }
  return batch;
}

}  // namespace

std::optional<std::string> attach_cupti(const Host& host) {
  try {
    if (attachment == nullptr) {
      const Cupti cupti = Cupti::open();
      attachment = new Attachment(cupti, intercept_lookups(cupti.library));
      pthread_atfork(nullptr, nullptr, [] { attachment->abandon(); });
    }
    attachment->attach(host);
    return std::nullopt;
  } catch (const CuptiUnusable& error) {
    return error.what();
  }
}

void sample_inside_kernels(bool wanted, std::chrono::milliseconds patience) {
  attachment->sample_kernels(wanted, patience);
}

Batch collect_from_cupti(std::chrono::milliseconds patience) {
  return attachment->collect(patience);
}

Batch detach_cupti(std::chrono::milliseconds patience, bool process_is_exiting) {
  return attachment->detach(patience, process_is_exiting);
}

}  // namespace cofactor::gpu::tracer
