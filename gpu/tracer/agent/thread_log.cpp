#include "gpu/tracer/agent/thread_log.hpp"

#include <pthread.h>

#include <algorithm>
#include <memory>

namespace cofactor::gpu::tracer {
namespace {

struct LogRegistry {
  std::mutex mutex;
  std::vector<std::unique_ptr<ThreadLog>> logs;
  pthread_key_t exit_key{};
};

// Neither has a destructor, since programs call CUDA from their own static destructors.
LogRegistry* log_registry = nullptr;
thread_local ThreadLog* this_threads_log = nullptr;

// The parent's threads, and the locks they held, mean nothing in a child.
void abandon_logs() {
  const pthread_key_t key = log_registry->exit_key;
  log_registry = new LogRegistry;
  log_registry->exit_key = key;
  pthread_setspecific(key, nullptr);
  this_threads_log = nullptr;
}

LogRegistry& open_registry(void (*on_thread_exit)(void*)) {
  static std::once_flag once;
  std::call_once(once, [&] {
    log_registry = new LogRegistry;
    pthread_key_create(&log_registry->exit_key, on_thread_exit);
    pthread_atfork(nullptr, nullptr, abandon_logs);
  });
  return *log_registry;
}

}  // namespace

ThreadLog& ThreadLog::current() {
  if (this_threads_log == nullptr) [[unlikely]] {
    for_each([](ThreadLog&) {});  // Frees those of ended threads, even with no tracer running.
    const std::lock_guard lock(log_registry->mutex);
    this_threads_log = log_registry->logs.emplace_back(new ThreadLog).get();
    pthread_setspecific(log_registry->exit_key, this_threads_log);
  }
  return *this_threads_log;
}

void ThreadLog::on_thread_exit(void* log) {
  auto& self = *static_cast<ThreadLog*>(log);
  this_threads_log = nullptr;
  const std::lock_guard lock(self.mutex_);
  self.ended_ = true;
}

void ThreadLog::for_each(const std::function<void(ThreadLog&)>& visit) {
  LogRegistry& registry = open_registry(on_thread_exit);
  const std::lock_guard registry_lock(registry.mutex);
  std::erase_if(registry.logs, [&](const std::unique_ptr<ThreadLog>& log) {
    const std::lock_guard lock(log->mutex_);
    visit(*log);
    return log->ended_ && log->events_.empty();
  });
}

void ThreadLog::reset() {
  events_ = std::vector<HostEvent>();
  open_calls_.clear();
}

int ThreadLog::open_range(uint64_t key, std::string name) {
  if (open_ranges_.size() == kMaxOpenRanges) open_ranges_.erase(open_ranges_.begin());
  const auto depth = std::ranges::count(open_ranges_, key, &Range::key);
  name.resize(std::min(name.size(), kMaxRangeName));
  open_ranges_.push_back({key, std::move(name)});
  ranges_ = nullptr;
  return static_cast<int>(depth);
}

int ThreadLog::close_range(uint64_t key) {
  const auto last = std::ranges::find(open_ranges_.rbegin(), open_ranges_.rend(), key, &Range::key);
  if (last == open_ranges_.rend()) return -1;
  open_ranges_.erase(std::next(last).base());
  ranges_ = nullptr;
  return static_cast<int>(std::ranges::count(open_ranges_, key, &Range::key));
}

const Ranges& ThreadLog::ranges() {
  if (!ranges_ && !open_ranges_.empty()) {
    std::vector<std::string> names(std::min(open_ranges_.size(), kMaxLabelledRanges));
    for (size_t i = 0; i < names.size(); ++i) names[i] = open_ranges_[i].name;
    ranges_ = std::make_shared<const std::vector<std::string>>(std::move(names));
  }
  return ranges_;
}

}  // namespace cofactor::gpu::tracer
