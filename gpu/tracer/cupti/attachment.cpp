#include "gpu/tracer/cupti/attachment.hpp"

#include <pthread.h>

#include <array>
#include <atomic>
#include <map>
#include <thread>
#include <utility>

#include "gpu/tracer/agent/buffer_pool.hpp"
#include "gpu/tracer/agent/call_recorder.hpp"
#include "gpu/tracer/agent/ledger.hpp"
#include "gpu/tracer/cupti/library.hpp"
#include "gpu/tracer/cupti/records.hpp"

namespace cofactor::gpu::tracer {
namespace {

constexpr std::array kActivityKinds = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                       CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                       CUPTI_ACTIVITY_KIND_MEMSET};

// These errors end the context, and the work in it never finishes.
bool is_kernel_fault(CUresult result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT ||
         result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED);
}

std::string device_name(uint32_t id) {
  auto* get_name =
      reinterpret_cast<decltype(&cuDeviceGetName)>(loaded_driver_function("cuDeviceGetName"));
  std::array<char, 256> name{};
  if (get_name != nullptr) get_name(name.data(), name.size() - 1, static_cast<CUdevice>(id));
  return name.data();
}

class Attachment {
 public:
  explicit Attachment(const Cupti& cupti) : cupti_(cupti) {}

  void attach(const Host& host);
  Batch collect(std::chrono::milliseconds patience);
  Batch detach(std::chrono::milliseconds patience, bool process_is_exiting);
  void abandon() {
    calls_.set_phase(CallRecorder::Phase::kOff);
    forked_ = true;
  }

 private:
  static constexpr uint32_t kMaxDriverCalls = 2048;
  static constexpr const char* kHarmlessCall = "cuCtxGetCurrent";

  static void on_callback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) noexcept;
  static void on_buffer_wanted(uint8_t** buffer, size_t* size, size_t* max_records) noexcept;
  static void on_buffer_filled(CUcontext context, uint32_t stream, uint8_t* buffer, size_t size,
                               size_t used) noexcept;
  void on_driver_call(CallRole role, const CUpti_CallbackData& call);
  void on_graph_node(CUpti_CallbackId id, const CUpti_GraphData& graph);

  void subscribe();
  void enable();
  void count_dropped();
  bool await_buffers(std::chrono::milliseconds patience);
  bool drain(std::chrono::milliseconds patience);
  void finalize();
  Batch take();

  Cupti cupti_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::array<CallRole, kMaxDriverCalls> roles_{};
  CUpti_CallbackId harmless_call_id_ = 0;
  CallRecorder calls_;
  RecordReader reader_;
  BufferPool buffers_;
  Ledger ledger_;
  std::map<uint32_t, std::string> device_names_;
  bool forked_ = false;
  std::atomic<int> open_captures_ = 0;
  std::atomic<bool> kernel_faulted_ = false;
  std::atomic<bool> cupti_failed_ = false;
};

// Never destroyed: CUPTI may call back, or return a buffer, at any later time.
Attachment* attachment = nullptr;
thread_local bool finalize_wanted = false;

void Attachment::attach(const Host& host) {
  if (forked_) throw CuptiUnusable("CUDA was in use before this process forked");
  subscribe();
  open_captures_ = 0;
  kernel_faulted_ = cupti_failed_ = false;
  ledger_.open();
  calls_.set_host(host);
  calls_.set_phase(CallRecorder::Phase::kChanging);
  try {
    enable();
  } catch (const CuptiUnusable&) {
    detach({}, false);
    throw;
  }
  calls_.set_phase(CallRecorder::Phase::kOn);
}

// This comes first: while another tool holds CUPTI, any other call would disturb that tool.
void Attachment::subscribe() {
  std::array<char, CUPTI_OLD_SUBSCRIBER_NAME_MIN_LEN + 1> holder{};
  CUpti_SubscriberParams params = {CUpti_SubscriberParams_STRUCT_SIZE, "Cofactor", holder.data(),
                                   holder.size() - 1};
  const CUptiResult result = cupti_.subscribe(&subscriber_, on_callback, this, &params);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    const std::string name = holder.data();
    throw CuptiUnusable("another tool holds CUPTI" + (name.empty() ? "" : " (" + name + ")"));
  }
  cupti_.check(result, "subscribe");
}

void Attachment::enable() {
  for (uint32_t id = 1; id < kMaxDriverCalls; ++id) {
    const char* name = nullptr;
    if (cupti_.callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS) continue;
    if (name == nullptr) continue;
    if (std::string_view(name) == kHarmlessCall) harmless_call_id_ = id;
    const CallRole role = role_of_call(name);
    if (role == CallRole::kIgnored) continue;
    roles_[id] = role;
    cupti_.check(cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id),
                 "follow the driver's calls");
  }
  for (const auto id :
       {CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED}) {
    cupti_.check(cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id),
                 "follow graphs");
  }
  cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);

  uint8_t zeroed = 1;
  size_t size = sizeof zeroed;
  cupti_.set_attribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
  cupti_.check(cupti_.register_buffers(on_buffer_wanted, on_buffer_filled), "take buffers");
  for (const auto kind : kActivityKinds) {
    cupti_.check(cupti_.enable_activity(kind), "record activity");
  }
}

Batch Attachment::collect(std::chrono::milliseconds patience) {
  await_buffers(patience);
  return take();
}

Batch Attachment::detach(std::chrono::milliseconds patience, bool process_is_exiting) {
  calls_.set_phase(CallRecorder::Phase::kChanging);
  // After a fatal error CUPTI has finalized itself, and any call would attach it again.
  if (!cupti_failed_) {
    const bool idle = drain(patience);
    cupti_.enable_all_domains(0, subscriber_);
    // Finalizing synchronizes every context: it would hang on endless work, and break a capture.
    if (idle && open_captures_ == 0 && !process_is_exiting) {
      finalize();
    } else {
      cupti_.unsubscribe(subscriber_);
    }
  }
  calls_.set_phase(CallRecorder::Phase::kOff);
  ledger_.close();
  buffers_.free_idle();
  return take();
}

// Waits for the work issued so far, and returns whether it finished. It waits by flushing, where a
// synchronize could hang or break a capture: CUPTI keeps a buffer while a record in it is
// unfinished.
bool Attachment::await_buffers(std::chrono::milliseconds patience) {
  constexpr std::chrono::microseconds kLongestPause(5000);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  const uint64_t loans = buffers_.loans();
  for (std::chrono::microseconds pause(50); !cupti_failed_;
       pause = std::min(pause * 2, kLongestPause)) {
    cupti_.flush(0);
    count_dropped();
    if (buffers_.all_back(loans)) return true;
    if (kernel_faulted_ || std::chrono::steady_clock::now() >= deadline) break;
    std::this_thread::sleep_for(pause);
  }
  return false;
}

bool Attachment::drain(std::chrono::milliseconds patience) {
  const bool finished = await_buffers(patience);
  for (const auto kind : kActivityKinds) cupti_.disable_activity(kind);
  // Other threads may have issued more in the meantime.
  const bool idle = finished && await_buffers(patience);
  cupti_.flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  count_dropped();
  if (!idle && !kernel_faulted_) {
    ledger_.note("GPU work was still running when profiling stopped, and has no times");
  }
  return idle;
}

// With other threads inside the driver, the one safe place to finalize is the exit callback of a
// driver call. So we make a harmless one.
void Attachment::finalize() {
  auto* harmless =
      reinterpret_cast<decltype(&cuCtxGetCurrent)>(loaded_driver_function(kHarmlessCall));
  finalize_wanted = true;
  if (harmless != nullptr) {
    cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, harmless_call_id_);
    CUcontext context = nullptr;
    harmless(&context);
  }
  // A driver that was never initialized makes no callbacks.
  if (std::exchange(finalize_wanted, false)) {
    cupti_.unsubscribe(subscriber_);
    cupti_.finalize();
  }
}

void Attachment::count_dropped() {
  size_t dropped = 0;
  if (!cupti_failed_) cupti_.dropped_records(nullptr, 0, &dropped);
  ledger_.add({}, dropped);
}

Batch Attachment::take() {
  Batch batch = ledger_.take();
  for (const Operation& operation : batch.operations) {
    const uint32_t id = operation.work.device;
    if (batch.devices.contains(id)) continue;
    if (!device_names_.contains(id)) device_names_[id] = device_name(id);
    batch.devices[id] = device_names_[id];
  }
  return batch;
}

void Attachment::on_callback(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void* data) noexcept {
  auto& attached = *static_cast<Attachment*>(self);
  if (attached.calls_.is_off()) return;
  try {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < kMaxDriverCalls) {
      attached.on_driver_call(attached.roles_[id], *static_cast<const CUpti_CallbackData*>(data));
    } else if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
      const void* graph = static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor;
      attached.on_graph_node(id, *static_cast<const CUpti_GraphData*>(graph));
    } else if (domain == CUPTI_CB_DOMAIN_STATE) {
      attached.cupti_failed_ = true;
      const char* message = static_cast<const CUpti_StateData*>(data)->notification.message;
      attached.ledger_.note(std::string("GPU tracing ended early, since CUPTI failed: ") +
                            (message != nullptr ? message : "it gave no reason"));
    }
  } catch (const std::bad_alloc&) {
    return;  // the call goes unlogged, and its records will count as unattributed
  }
}

void Attachment::on_driver_call(CallRole role, const CUpti_CallbackData& call) {
  const bool entering = call.callbackSite == CUPTI_API_ENTER;
  const CUresult result =
      entering ? CUDA_SUCCESS : *static_cast<const CUresult*>(call.functionReturnValue);
  switch (role) {
    case CallRole::kIgnored:
      if (!entering && std::exchange(finalize_wanted, false)) cupti_.finalize();
      return;
    case CallRole::kBeginCapture:
      if (!entering && result == CUDA_SUCCESS) ++open_captures_;
      return;
    case CallRole::kEndCapture:
      if (!entering && open_captures_ > 0) --open_captures_;
      return;
    case CallRole::kDestroyContext:
      if (entering) cupti_.flush(0);
      return;
    case CallRole::kPoll:
      break;
    default:
      if (entering) {
        calls_.enter(role, call.correlationId);
      } else {
        calls_.leave(role, call.correlationId, result == CUDA_SUCCESS);
      }
  }
  if (is_kernel_fault(result) && !kernel_faulted_.exchange(true)) {
    ledger_.note("a kernel faulted (CUDA error " + std::to_string(result) +
                 "), so the GPU work issued around it has no times");
  }
}

void Attachment::on_graph_node(CUpti_CallbackId id, const CUpti_GraphData& graph) {
  uint64_t node = 0;
  cupti_.graph_node_id(graph.node, &node);
  if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
    uint64_t original = 0;
    cupti_.graph_node_id(graph.originalNode, &original);
    ledger_.graph_node_cloned(node, original);
  } else if (const CaptureId stack = calls_.build_graph_node()) {
    ledger_.graph_node_built(node, stack);
  }
}

void Attachment::on_buffer_wanted(uint8_t** buffer, size_t* size, size_t* max_records) noexcept {
  *buffer = attachment->buffers_.lend();
  *size = *buffer != nullptr ? BufferPool::kBufferBytes : 0;
  *max_records = 0;
}

void Attachment::on_buffer_filled(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer,
                                  size_t /*size*/, size_t used) noexcept {
  if (buffer == nullptr) return;
  try {
    attachment->ledger_.add(attachment->reader_.read(attachment->cupti_, {buffer, used}), 0);
    attachment->buffers_.take_back(buffer, used);
  } catch (const std::bad_alloc&) {
    return;  // its kernels will count as dropped
  }
}

}  // namespace

std::optional<std::string> attach_cupti(const Host& host) {
  try {
    if (attachment == nullptr) {
      attachment = new Attachment(Cupti::open());
      pthread_atfork(nullptr, nullptr, [] { attachment->abandon(); });
    }
    attachment->attach(host);
    return std::nullopt;
  } catch (const CuptiUnusable& error) {
    return error.what();
  }
}

Batch collect_from_cupti(std::chrono::milliseconds patience) {
  return attachment->collect(patience);
}

Batch detach_cupti(std::chrono::milliseconds patience, bool process_is_exiting) {
  return attachment->detach(patience, process_is_exiting);
}

}  // namespace cofactor::gpu::tracer
