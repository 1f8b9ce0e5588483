#include "profiler/collector/recording.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <optional>
#include <span>
#include <utility>

#include "profiler/agent/system.hpp"
#include "profiler/collector/interner.hpp"
#include "profiler/collector/registry.hpp"
#include "proto/late_names.hpp"
#include "proto/modules.hpp"
#include "proto/writer.hpp"

namespace cofactor::profiler {
namespace {

std::string own_command_line() {
  char text[4096];
  const int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return {};
  const ssize_t size = read(fd, text, sizeof text);
  close(fd);
  std::string command(text, std::max<ssize_t>(size - 1, 0));
  std::ranges::replace(command, '\0', ' ');
  return command;
}

proto::Activity activity_of(const Record& record) {
  if (record.activity == COFACTOR_GC) return proto::Activity::kGc;
  if (record.activity == COFACTOR_JIT) return proto::Activity::kJit;
  if (!record.own) return proto::Activity::kForeignThread;
  return record.activity == COFACTOR_FOREIGN ? proto::Activity::kForeign : proto::Activity::kVm;
}

// Whether the stack's thread began in CUPTI. Only libc's frames lie beyond a thread's routine.
bool begins_in_cupti(std::span<const SymbolId> stack, const Symbolizer& symbolizer) {
  const auto routine = std::ranges::find_if_not(stack, [&](SymbolId id) {
    const std::string_view library = proto::library_name(symbolizer.symbol(id).module);
    return library.starts_with("libc.so") || library.starts_with("libpthread.so");
  });
  return routine != stack.begin() && routine != stack.end() &&
         proto::is_cupti(symbolizer.symbol(*routine).module);
}

// A write past the size limit or into a closed pipe must fail, and not kill the program.
template <typename Write>
bool write_without_signals(Write write) {
  sigset_t signals;
  sigset_t previous;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, &previous);
  const bool written = write();
  const timespec no_wait{};
  if (!written) sigtimedwait(&signals, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return written;
}

}  // namespace

class Recording::State {
 public:
  explicit State(RecordingOptions given) : options(std::move(given)) {}

  // A thread's time that is less than a tick so far.
  struct Carry {
    uint64_t running_ns;
    uint64_t waiting_ns;
  };

  Interner::Target target() {
    return {options, builder, sources, handles, late_names, threads_written};
  }

  Interner& interner_for(Process& process) {
    return interners.try_emplace(&process, target(), process).first->second;
  }

  // Threads start at evenly spread fractions of a tick, so that short ones add up rightly.
  Carry& carry_for(const Process& process, const Record& record) {
    const auto [entry, is_new] =
        carries.try_emplace(static_cast<uint64_t>(process.pid()) << 32 | record.thread);
    if (is_new) {
      const double fraction = std::fmod(0.5 + 0.6180339887 * threads_seen++, 1);
      const auto start = static_cast<uint64_t>(fraction * builder.info().period_ns());
      entry->second = {start, start};
    }
    return entry->second;
  }

  void add_sample(Process& process, const Event& event, int64_t time) {
    if (options.inside_kernels && begins_in_cupti(event.stack, process.symbolizer())) return;
    const Record& record = event.record;
    const uint64_t period = builder.info().period_ns();
    // The first sample may stand for time before the recording began.
    const uint64_t most = time - (builder.profile().pauses.empty()
                                      ? 0
                                      : std::min(time, builder.profile().pauses.back().end_ns));
    const auto whole_ticks = [&](uint64_t& carry, uint64_t amount) {
      carry += record.thread == 0 ? amount : std::min(amount, most);
      return std::exchange(carry, carry % period) / period * period;
    };
    Carry& carry = carry_for(process, record);
    const uint64_t running = whole_ticks(carry.running_ns, record.amount);
    const uint64_t waiting = options.clock == proto::Clock::kWall
                                 ? whole_ticks(carry.waiting_ns, record.second_amount)
                                 : 0;
    if (running + waiting == 0) return;

    late_names.count(process.symbolizer().innermost_function(event.stack), running);
    Interner& interner = interner_for(process);
    proto::Sample sample{.thread = interner.thread(record),
                         .stack = interner.stack(event),
                         .label = interner.label(record.label),
                         .activity = activity_of(record)};
    const auto add = [&](int64_t end, uint64_t weight, proto::State state) {
      sample.time_ns = std::max<int64_t>(end, 0);
      sample.weight_ns = weight;
      sample.state = record.waiting_for_gpu ? proto::State::kWaitingForGpu : state;
      if (weight != 0) builder.add(sample);
    };
    add(time - static_cast<int64_t>(running), waiting, proto::State::kWaiting);
    add(time, running, proto::State::kRunning);
  }

  void add_allocation(Process& process, const Event& event, int64_t time) {
    const Record& record = event.record;
    Interner& interner = interner_for(process);
    const auto type = Registry::instance().frame(record.class_name);
    const uint64_t size = std::max<uint64_t>(record.second_amount, 1);
    builder.add(proto::Allocation{
        time, record.amount, std::max<uint64_t>((record.amount + size / 2) / size, 1),
        interner.thread(record), interner.stack(event), interner.label(record.label),
        type ? builder.string(type->name) : 0});
  }

  void add_suspension(Process& process, const Record& record, int64_t time) {
    if (options.clock != proto::Clock::kWall) return;
    const auto& pauses = builder.profile().pauses;
    const int64_t watched = time - (pauses.empty() ? 0 : std::min(time, pauses.back().end_ns));
    const Origin origin = interner_for(process).origin(record.second_amount);
    builder.add(proto::Suspension{time, std::min<uint64_t>(record.amount, watched), origin.thread,
                                  origin.stack, origin.label});
  }

  void write(bool last) {
    builder.info().duration_ns = std::min(agent::monotonic_now(), end) - start;
    if (!writer) return;
    threads_written = builder.profile().threads.size();
    if (!std::exchange(written, true) && options.before_first_write) options.before_first_write();
    if (!write_without_signals(
            [&] { return last ? writer->finish(builder) : writer->flush(builder); })) {
      error = writer->error();
    }
  }

  void keep_tables_small() {
    const size_t bytes = builder.table_bytes();
    if (first_flush_bytes == 0) first_flush_bytes = bytes;
    if (bytes <= std::max(options.max_table_bytes, 3 * first_flush_bytes)) return;
    builder.reset_tables();
    interners.clear();
    handles.clear();
    carries.clear();
    threads_written = 0;
    first_flush_bytes = 0;
  }

  RecordingOptions options;
  proto::Builder builder;
  std::optional<proto::Writer> writer;
  std::string error;
  bool written = false;
  size_t threads_written = 0;

  int64_t start = INT64_MAX;  // On CLOCK_MONOTONIC.
  int64_t end = INT64_MAX;
  std::optional<int64_t> paused_since;  // In the profile's time.

  Sources sources;
  LateNames late_names{builder, [this](const Symbol& symbol) { return target().frame(symbol); }};
  std::unordered_map<Process*, Interner> interners;
  std::unordered_map<proto::FunctionId, uint64_t> handles;
  std::unordered_map<uint64_t, Carry> carries;
  uint32_t threads_seen = 0;
  size_t first_flush_bytes = 0;
};

Recording::Recording(RecordingOptions given) : state_(std::make_unique<State>(std::move(given))) {
  const RecordingOptions& options = state_->options;
  if (options.rate < 1 || options.rate > COFACTOR_MAX_RATE) {
    throw proto::Error("the rate must be from 1 to " + std::to_string(COFACTOR_MAX_RATE) +
                       " samples a second, not " + std::to_string(options.rate));
  }
  if (!options.path.empty()) {
    state_->writer.emplace(options.path, proto::WriteOptions{options.include_source});
  }
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  builder().info() = {.clock = options.clock,
                      .rate_hz = options.rate,
                      .allocation_interval = options.allocation_interval,
                      .command = options.command.empty() ? own_command_line() : options.command,
                      .host = host,
                      .producer = "cofactor " COFACTOR_PROFILER_VERSION};
}

Recording::~Recording() = default;

const RecordingOptions& Recording::options() const { return state_->options; }
proto::Builder& Recording::builder() { return state_->builder; }
const std::string& Recording::error() const { return state_->error; }

int64_t Recording::time_of(int64_t monotonic_ns) const { return monotonic_ns - state_->start; }

bool Recording::covers(int64_t monotonic_ns) const {
  if (monotonic_ns < state_->start || monotonic_ns > state_->end) return false;
  const int64_t time = time_of(monotonic_ns);
  if (paused() && time >= *state_->paused_since) return false;
  const std::vector<proto::Pause>& pauses = state_->builder.profile().pauses;
  const auto next = std::ranges::upper_bound(pauses, time, {}, &proto::Pause::end_ns);
  return next == pauses.end() || time < next->start_ns;
}

bool Recording::paused() const { return state_->paused_since.has_value(); }

void Recording::set_paused(bool paused) {
  if (paused == this->paused()) return;
  const int64_t now = time_of(agent::monotonic_now());
  if (paused) {
    state_->paused_since = now;
  } else {
    builder().add(proto::Pause{*std::exchange(state_->paused_since, std::nullopt), now});
  }
}

void Recording::set_inside_kernels() { state_->options.inside_kernels = true; }

proto::ProcessId Recording::process_id(Process& process) {
  return state_->interner_for(process).process_id();
}

Origin Recording::origin_of(Process& process, agent::CaptureId capture) {
  return state_->interner_for(process).origin(capture);
}

proto::FrameId Recording::frame_of(const Symbol& symbol) { return state_->target().frame(symbol); }

uint64_t Recording::handle_of(proto::FunctionId function) const {
  const auto found = state_->handles.find(function);
  return found == state_->handles.end() ? 0 : found->second;
}

void Recording::flush() {
  state_->write(false);
  if (state_->writer) state_->keep_tables_small();
}

void Recording::discard_if_unwritten() {
  if (!state_->written) state_->writer.reset();
}

void Recording::begin() {
  state_->start = agent::monotonic_now();
  builder().info().start_unix_ns = agent::read_clock(CLOCK_REALTIME);
  if (options().paused) state_->paused_since = 0;
}

void Recording::add(Process& process, const Event& event) {
  state_->interner_for(process).follow(event);
  if (!covers(event.record.time_ns)) return;
  const int64_t time = time_of(event.record.time_ns);
  if (event.record.kind == RecordKind::kSample) {
    state_->add_sample(process, event, time);
  } else if (event.record.kind == RecordKind::kSuspension) {
    state_->add_suspension(process, event.record, time);
  } else if (options().allocation_interval != 0) {
    state_->add_allocation(process, event, time);
  }
}

void Recording::forget(Process& process) {
  state_->late_names.settle(process.symbolizer().namer());
  state_->interners.erase(&process);
}

void Recording::end() {
  set_paused(false);
  state_->end = std::min(state_->end, agent::monotonic_now());
}

void Recording::finish() {
  // A file's reader applies the late names. A profile in memory has no reader.
  if (state_->late_names.finish() && !state_->writer) {
    proto::Profile profile = builder().take();
    proto::apply_late_names(profile);
    builder() = proto::Builder(std::move(profile));
  }
  state_->write(true);
  state_->writer.reset();
  state_->interners.clear();
}

}  // namespace cofactor::profiler
