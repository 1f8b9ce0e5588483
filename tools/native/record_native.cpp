#include "tools/native/record_native.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>

#include "gpu/tracer/gpu_profiler.hpp"
#include "profiler/collector/collector.hpp"
#include "tools/native/child.hpp"
#include "tools/native/executable.hpp"
#include "tools/native/injection.hpp"
#include "tools/native/process_tree.hpp"
#include "tools/serve/pprof_server.hpp"

namespace cofactor::tools {
namespace {

using profiler::Collector;
using profiler::Recording;
using profiler::RecordingOptions;

// A recording in a collector, from its construction until it is finished.
class CollectorWindow : public Window {
 public:
  CollectorWindow(Collector& collector, RecordingOptions options)
      : collector_(collector), recording_(std::move(options)) {
    collector_.add_recording(recording_);
  }
  ~CollectorWindow() override { CollectorWindow::finish(); }

  const proto::Profile& finish() override {
    if (!std::exchange(finished_, true)) collector_.remove_recording(recording_);
    return recording_.builder().profile();
  }

 private:
  Collector& collector_;
  Recording recording_;
  bool finished_ = false;
};

// A reader or writer at the other end of a pipe must see it close when the command closes it.
void let_go_of_input_and_output() {
  Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  dup2(nothing.get(), STDIN_FILENO);
  dup2(nothing.get(), STDOUT_FILENO);
}

// The recorder holds a descriptor for each live process.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void warn(std::string_view text) { fputs(fmt::format("cofactor: {}\n", text).c_str(), stderr); }

std::string as_typed(const std::vector<std::string>& command) {
  return fmt::format("{}", fmt::join(command, " "));
}

// Why the profile may hold less than the command did, or nothing if it seems whole.
std::optional<std::string> describe_gap(const Ending& ending, std::chrono::nanoseconds sampled) {
  using Seconds = std::chrono::duration<double>;
  Seconds missing = ending.cpu_time - sampled;
  if (missing < std::chrono::milliseconds(200) || missing < ending.cpu_time / 5) return {};
  return fmt::format(
      "{:.2f} s of the command's {:.2f} s of CPU time is not in the profile. It was spent starting "
      "and ending processes, or in programs that cannot be profiled, such as static or setuid "
      "ones.",
      missing.count(), Seconds(ending.cpu_time).count());
}

// The command's stderr is left alone, unless the file is damaged or a person is watching.
void finish_file(Collector& collector, Recording& file, const Ending& ending, size_t survivors) {
  std::vector<std::string> notes;
  if (auto gap = describe_gap(ending, std::chrono::nanoseconds(collector.cpu_ns_seen()))) {
    notes.push_back(*gap);
  }
  if (survivors != 0) {
    notes.push_back(
        fmt::format("{} of the command's processes ran on after it had ended.", survivors));
  }
  collector.with_recordings([&](auto) {
    for (const std::string& note : notes) file.builder().note(note);
  });
  collector.remove_recording(file);
  if (!file.error().empty()) {
    warn("the profile is incomplete: " + file.error());
  } else if (isatty(STDERR_FILENO) != 0) {
    for (const std::string& note : notes) warn(note);
    warn("wrote " + file.options().path);
  }
}

Ending run_recorded(const std::vector<std::string>& command, RecordingOptions options,
                    const std::optional<Endpoint>& listen) {
  std::string path = find_executable(command.at(0));
  check_injectable(path);
  options.command = as_typed(command);
  Child child;
  Injection injection(options);
  std::optional<Recording> file;
  if (!options.path.empty()) file.emplace(options);
  Collector collector;
  collector.on_message(gpu::tracer::kGpuTopic, gpu::tracer::make_gpu_message_handler());
  ProcessTree processes(collector, injection.settings());

  std::optional<PprofServer> server;
  if (listen) {
    options.path.clear();
    options.paused = false;
    server.emplace(*listen, [&] { return std::make_unique<CollectorWindow>(collector, options); });
    warn("serving " + server->url());
  }

  if (file) collector.add_recording(*file);
  try {
    child.start(path, command, injection.environment());
  } catch (const CommandError&) {
    collector.with_recordings([&](auto) { file ? file->discard_if_unwritten() : void(); });
    throw;
  }
  let_go_of_input_and_output();
  raise_descriptor_limit();

  std::function<void()> toggle_pause;
  if (file && file->options().paused) {
    toggle_pause = [&] {
      collector.with_recordings([&](auto) { file->set_paused(!file->paused()); });
    };
  }
  std::optional<Ending> ending;
  while (!(ending = child.handle_signals(toggle_pause))) {
    processes.serve_until_readable(child.signal_descriptor());
  }
  size_t survivors = processes.finish();
  server.reset();
  if (file) finish_file(collector, *file, *ending, survivors);
  return *ending;
}

}  // namespace

int record_native(const std::vector<std::string>& command, RecordingOptions options,
                  const std::optional<Endpoint>& listen) {
  try {
    return end_like(run_recorded(command, std::move(options), listen));
  } catch (const CommandError& error) {
    warn(error.what());
    return error.status;
  } catch (const std::runtime_error& error) {
    warn(error.what());
    return CommandError::kCannotProfile;
  }
}

}  // namespace cofactor::tools
