// Receives NVTX ranges straight from the program. Going through CUPTI would load it into programs
// that mark ranges but use no GPU, and would miss the ranges already open when tracing starts.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <cstring>
#include <mutex>
#include <string>
#include <unordered_set>

#include "gpu/tracer/agent/thread_log.hpp"
#include "gpu/tracer/cupti/attachment.hpp"

namespace cofactor::gpu::tracer {
namespace {

std::string range_name(const char* text) {
  return text != nullptr ? std::string(text, strnlen(text, ThreadLog::kMaxRangeName)) : "";
}

std::string range_name(const wchar_t* text) {
  std::string utf8;
  for (; text != nullptr && *text != 0 && utf8.size() < ThreadLog::kMaxRangeName; ++text) {
    const uint32_t code = std::char_traits<wchar_t>::to_int_type(*text) & 0x1FFFFFU;
    const int tail = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
    utf8 += static_cast<char>((tail == 0 ? 0 : 0xFF80U >> tail) | code >> (6 * tail));
    for (int i = tail - 1; i >= 0; --i) utf8 += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
  }
  return utf8;
}

std::string range_name(const nvtxEventAttributes_t* event) {
  switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return range_name(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return range_name(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return range_name(reinterpret_cast<const char*>(event->message.registered));
    default:
      return "";
  }
}

// The handle of a domain or a registered string is the address of its text, kept for good.
template <typename Char>
const char* create_handle(const Char* text) noexcept {
  static std::mutex mutex;
  static auto* texts = new std::unordered_set<std::string>;
  const std::lock_guard lock(mutex);
  return texts->insert(range_name(text)).first->c_str();
}

template <typename Char>
const char* register_string(nvtxDomainHandle_t /*domain*/, const Char* text) noexcept {
  return create_handle(text);
}

int open_own_range(uint64_t key, std::string name) {
  ThreadLog& log = ThreadLog::current();
  const std::lock_guard lock(log.mutex());
  return log.open_range(key, std::move(name));
}

int close_own_range(uint64_t key) {
  ThreadLog& log = ThreadLog::current();
  const std::lock_guard lock(log.mutex());
  return log.close_range(key);
}

template <typename Name>
int push_range(const Name* name) noexcept {
  return open_own_range(0, range_name(name));
}

int pop_range() noexcept { return close_own_range(0); }

int push_domain_range(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) noexcept {
  return open_own_range(reinterpret_cast<uint64_t>(domain), range_name(event));
}

int pop_domain_range(nvtxDomainHandle_t domain) noexcept {
  return close_own_range(reinterpret_cast<uint64_t>(domain));
}

// The high bit keeps ids apart from the addresses of domains.
std::atomic<uint64_t> next_range_id = uint64_t{1} << 63;

template <typename Name>
nvtxRangeId_t start_range(const Name* name) noexcept {
  const uint64_t id = next_range_id++;
  open_own_range(id, range_name(name));
  return id;
}

// Any thread may end a started range.
void end_range(nvtxRangeId_t id) noexcept {
  if (close_own_range(id) < 0) ThreadLog::for_each([id](ThreadLog& log) { log.close_range(id); });
}

nvtxRangeId_t start_domain_range(nvtxDomainHandle_t /*domain*/,
                                 const nvtxEventAttributes_t* event) noexcept {
  return start_range(event);
}

void end_domain_range(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) noexcept { end_range(id); }

auto slot_setter(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks.GetModuleFunctionTable(module, &table, &size) == 0) size = 0;
  return [=](unsigned slot, auto* function) {
    if (slot < size && table[slot] != nullptr) {
      *table[slot] = reinterpret_cast<NvtxFunctionPointer>(function);
    }
  };
}

}  // namespace

int connect_nvtx(const void* (*get_export_table)(uint32_t)) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_export_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;

  const auto core = slot_setter(*callbacks, NVTX_CB_MODULE_CORE);
  core(NVTX_CBID_CORE_RangePushA, &push_range<char>);
  core(NVTX_CBID_CORE_RangePushW, &push_range<wchar_t>);
  core(NVTX_CBID_CORE_RangePushEx, &push_range<nvtxEventAttributes_t>);
  core(NVTX_CBID_CORE_RangePop, &pop_range);
  core(NVTX_CBID_CORE_RangeStartA, &start_range<char>);
  core(NVTX_CBID_CORE_RangeStartW, &start_range<wchar_t>);
  core(NVTX_CBID_CORE_RangeStartEx, &start_range<nvtxEventAttributes_t>);
  core(NVTX_CBID_CORE_RangeEnd, &end_range);

  const auto domains = slot_setter(*callbacks, NVTX_CB_MODULE_CORE2);
  domains(NVTX_CBID_CORE2_DomainCreateA, &create_handle<char>);
  domains(NVTX_CBID_CORE2_DomainCreateW, &create_handle<wchar_t>);
  domains(NVTX_CBID_CORE2_DomainRegisterStringA, &register_string<char>);
  domains(NVTX_CBID_CORE2_DomainRegisterStringW, &register_string<wchar_t>);
  domains(NVTX_CBID_CORE2_DomainRangePushEx, &push_domain_range);
  domains(NVTX_CBID_CORE2_DomainRangePop, &pop_domain_range);
  domains(NVTX_CBID_CORE2_DomainRangeStartEx, &start_domain_range);
  domains(NVTX_CBID_CORE2_DomainRangeEnd, &end_domain_range);
  return 1;
}

}  // namespace cofactor::gpu::tracer
