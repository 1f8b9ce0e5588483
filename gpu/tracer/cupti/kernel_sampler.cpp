#include "gpu/tracer/cupti/kernel_sampler.hpp"

#include <chrono>
#include <span>
#include <thread>
#include <utility>

#include "gpu/tracer/agent/clock.hpp"

namespace cofactor::gpu::tracer {
namespace {

constexpr std::chrono::seconds kGatePatience(1);

// The context of the calling thread's latest launch, if that needed nothing more done.
struct SettledContext {
  uint32_t id = 0;
  uint64_t version = 0;
};
thread_local SettledContext settled;
thread_local bool is_destroying = false;

// Whoever holds the sampler's lock may be waiting for the loader's, and through that for the
// caller.
std::unique_lock<std::mutex> lock_unless_stuck(std::mutex& mutex) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  std::unique_lock lock(mutex, std::try_to_lock);
  while (!lock && std::chrono::steady_clock::now() < deadline && !lock.try_lock()) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return lock;
}

}  // namespace

void KernelSampler::note_failure(const std::string& reason) {
  ledger_.note("kernels are not sampled inside: " + reason);
}

void KernelSampler::begin(const Cupti& cupti) try {
  const SamplingApi api(cupti);
  const std::unique_lock lock = lock_unless_stuck(mutex_);
  if (!lock) return;
  const std::lock_guard events_lock(events_mutex_);
  api_ = api;
  checksum_ = api.checksum;
  seen_modules_ = RecentMap<uint32_t, bool>(kModules);
  refused_.clear();
  destroying_ = 0;
  taken_ns_ = now_ns();
  ++version_;
  is_on_ = true;
} catch (const CuptiUnusable& error) {
  note_failure(error.what());
}

void KernelSampler::end(const AwaitIdle& await_idle) {
  if (!is_on_.exchange(false)) return;
  const std::unique_lock lock = lock_unless_stuck(mutex_);
  if (!lock) return;
  read_contexts();
  for (const auto state : {Context::State::kRead, Context::State::kFull}) {
    stop_contexts(state, await_idle);
  }
  leave_contexts_on();
}

void KernelSampler::leave_on() {
  if (!is_on_.exchange(false)) return;
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) leave_contexts_on();
}

void KernelSampler::leave_contexts_on() {
  if (std::exchange(was_put_off_, false)) {
    note_failure("at each launch, another thread was capturing a graph or stayed in a CUDA call");
  }
  for (auto& [address, context] : contexts_) {
    if (std::exchange(context.state, Context::State::kLeftOn) == Context::State::kLeftOn) continue;
    ledger_.note(
        "sampling inside kernels could not be switched off, so its last samples are missing and "
        "the process keeps the GPU's counters");
  }
}

void KernelSampler::restart_full_contexts(const AwaitIdle& await_idle) {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && is_on_) {
    stop_contexts(Context::State::kFull, await_idle);
  }
}

// Idleness is judged again behind the closed gate, since until then other threads may launch.
void KernelSampler::stop_contexts(Context::State state, const AwaitIdle& await_idle) {
  std::vector<void*> chosen;
  for (const auto& [address, context] : contexts_) {
    if (context.state == state) chosen.push_back(address);
  }
  if (chosen.empty() || destroying_ != 0 || !await_idle({})) return;
  const CallGate::Closure closure(gate_, kGatePatience);
  if (!closure || !await_idle(kGatePatience)) return;
  for (void* address : chosen) {
    contexts_.at(address).sampled->stop(sink());
    drop(address);
  }
}

void KernelSampler::drop(void* address) {
  std::unique_ptr<SampledContext> sampled = std::move(contexts_.extract(address).mapped().sampled);
  if (sampled->lost_many()) {
    ledger_.note(
        "the GPU dropped over 1% of the samples inside kernels, which may skew their shares");
  }
  sampled->release_claim();
  if (sampled->is_on()) never_stopped_.push_back(std::move(sampled));
  has_contexts_ = !contexts_.empty() || !never_stopped_.empty();
  ++version_;
}

std::vector<PlaceInKernel> KernelSampler::take() {
  // Launches wait while CUPTI hands over samples. Most programs pause between their steps.
  constexpr std::chrono::milliseconds kLullPatience(50);
  if (is_on_ && has_contexts_) gate_.await_lull(kLullPatience);
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return {};
  if (is_on_) read_contexts();
  const uint64_t from_ns = std::exchange(taken_ns_, now_ns());
  std::vector<PlaceInKernel> places;
  for (auto& [key, place] : std::exchange(places_, {})) {
    place.figures.from_ns = from_ns;
    place.figures.to_ns = taken_ns_;
    places.push_back(std::move(place));
  }
  kernels_.clear();
  return places;
}

void KernelSampler::before_launch(void* context, uint32_t context_id) {
  const uint64_t version = version_;
  if (context == nullptr || (settled.id == context_id && settled.version == version)) return;
  const std::unique_lock lock = lock_unless_stuck(mutex_);
  if (!lock || !is_on_ || destroying_ != 0) return;
  drop_ended_contexts();
  if (const auto found = contexts_.find(context); found != contexts_.end()) {
    Context& known = found->second;
    // One that an earlier profile left on goes on, without the samples of the time between.
    const bool goes_on =
        known.id == context_id && (known.state != Context::State::kLeftOn ||
                                   known.sampled->read([](auto&, auto&) {}) == cupti::kSuccess);
    if (!goes_on) {
      drop(context);
    } else if (known.state == Context::State::kLeftOn) {
      known.state = Context::State::kRead;
    }
  }
  if (contexts_.contains(context) || refused_.contains(context_id)) {
    settled = {context_id, version};
  } else {
    start_context(context, context_id);
  }
}

void KernelSampler::start_context(void* address, uint32_t id) {
  constexpr uint64_t kPauseBetweenTriesNs = 10'000'000'000;
  was_put_off_ = true;
  if (gate_.open_captures != 0 || now_ns() < next_try_ns_) return;
  const CallGate::Closure closure(gate_, kGatePatience);
  if (!closure) {
    if (gate_.open_captures != 0) return;
    next_try_ns_ = now_ns() + kPauseBetweenTriesNs;
    ledger_.note("sampling inside kernels had to wait, since another thread stayed in a CUDA call");
    return;
  }
  was_put_off_ = false;
  Context& context =
      contexts_[address] = {id, std::make_unique<SampledContext>(*api_, address), small_buffer_};
  has_contexts_ = true;
  try {
    context.sampled->start(small_buffer_);
  } catch (const CuptiUnusable& error) {
    refused_.insert(id);
    drop(address);
    note_failure(error.what());
  }
}

void KernelSampler::before_destroying() {
  const std::lock_guard lock(mutex_);
  ++destroying_;
  is_destroying = true;
}

void KernelSampler::after_destroying() {
  if (!std::exchange(is_destroying, false)) return;
  const std::lock_guard lock(mutex_);
  if (destroying_ > 0) --destroying_;
}

void KernelSampler::on_context_ending(void* context) {
  const std::lock_guard lock(events_mutex_);
  ended_contexts_.push_back(context);
  ++version_;
}

void KernelSampler::on_module(const cupti::ModuleEvent& module) {
  const std::lock_guard lock(events_mutex_);
  if (module.image == nullptr || seen_modules_.find(module.id) != nullptr) return;
  seen_modules_.put(module.id, true);
  std::shared_ptr<Cubin> cubin = Cubin::read({module.image, module.size});
  cupti::ChecksumRequest request{.image_size = module.size, .image = module.image};
  if (cubin && checksum_(&request) == cupti::kSuccess) {
    cubins_.put(request.checksum, std::move(cubin));
  }
}

void KernelSampler::drop_ended_contexts() {
  std::unique_lock lock(events_mutex_);
  const std::vector<void*> ended = std::exchange(ended_contexts_, {});
  lock.unlock();
  for (void* address : ended) {
    const auto found = contexts_.find(address);
    if (found == contexts_.end()) continue;
    found->second.sampled->finish(sink());
    drop(address);
  }
}

void KernelSampler::read_contexts() {
  if (destroying_ != 0) return;
  drop_ended_contexts();
  for (auto next = contexts_.begin(); next != contexts_.end();) {
    auto& [address, context] = *next++;
    if (context.state != Context::State::kRead) continue;
    const cupti::Result result = context.sampled->read(sink());
    // Some GPUs take only CUPTI's own size of buffer, and call any other full.
    if (result == cupti::kOutOfMemory) {
      context.state = Context::State::kFull;
      small_buffer_ = false;
      if (context.has_small_buffer) continue;
    }
    try {
      api_->check(result, "read its samples");
    } catch (const CuptiUnusable& error) {
      note_failure(error.what());
      refused_.insert(context.id);
      if (context.state != Context::State::kFull) drop(address);
    }
  }
}

SampledContext::Sink KernelSampler::sink() {
  return [this](const auto& instruction, const auto& context) { add(instruction, context); };
}

void KernelSampler::add(const cupti::SampledInstruction& instruction,
                        const SampledContext& context) {
  std::unique_lock lock(events_mutex_);
  const std::shared_ptr<Cubin>* found = cubins_.find(instruction.module_checksum);
  const std::shared_ptr<Cubin> cubin = found != nullptr ? *found : nullptr;
  lock.unlock();
  const Cubin::Place place = cubin ? cubin->find(instruction.function, instruction.offset)
                                   : Cubin::Place{instruction.function, nullptr};
  auto named = kernels_.find(place.kernel);
  if (named == kernels_.end()) {
    named = kernels_.emplace(place.kernel, std::make_shared<const std::string>(place.kernel)).first;
  }
  const auto figures_of = [&](proto::Stall stall) -> PlaceInKernel::Figures& {
    const PlaceKey key{named->second.get(), place.lines.get(), place.loop, stall};
    const PlaceInKernel fresh{named->second, place.lines, {.loop = place.loop, .stall = stall}};
    return places_.try_emplace(key, fresh).first->second.figures;
  };
  int64_t passed_over = 0;
  for (const auto [reason, samples] : std::span(instruction.counts, instruction.count)) {
    const CountMeaning meaning = context.meaning_of(reason);
    passed_over += int64_t{samples} * meaning.passed_over;
    if (samples != 0 && meaning.samples != 0) figures_of(meaning.stall).samples += samples;
  }
  if (passed_over > 0) figures_of(proto::Stall::kNone).passed_over += passed_over;
}

}  // namespace cofactor::gpu::tracer
