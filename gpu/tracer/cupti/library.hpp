// CUPTI's entry points, found at run time.
#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include <stdexcept>
#include <string>

namespace cofactor::gpu::tracer {

// The message says why the GPU cannot be traced.
class CuptiUnusable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

#define COFACTOR_CUPTI_FUNCTIONS(X)                     \
  X(result_string, cuptiGetResultString)                \
  X(subscribe, cuptiSubscribe_v2)                       \
  X(unsubscribe, cuptiUnsubscribe)                      \
  X(enable_callback, cuptiEnableCallback)               \
  X(enable_all_domains, cuptiEnableAllDomains)          \
  X(callback_name, cuptiGetCallbackName)                \
  X(register_buffers, cuptiActivityRegisterCallbacks)   \
  X(set_attribute, cuptiActivitySetAttribute)           \
  X(enable_activity, cuptiActivityEnable)               \
  X(disable_activity, cuptiActivityDisable)             \
  X(flush, cuptiActivityFlushAll)                       \
  X(next_record, cuptiActivityGetNextRecord)            \
  X(dropped_records, cuptiActivityGetNumDroppedRecords) \
  X(graph_node_id, cuptiGetGraphNodeId)                 \
  X(finalize, cuptiFinalize)

struct Cupti {
#define COFACTOR_DECLARE(member, symbol) decltype(&(symbol)) member = nullptr;  // NOLINT
  COFACTOR_CUPTI_FUNCTIONS(COFACTOR_DECLARE)
#undef COFACTOR_DECLARE

  // Opens the library for good. Throws CuptiUnusable.
  static Cupti open();

  // Throws CuptiUnusable unless `result` is success.
  void check(CUptiResult result, const char* action) const;
};

// A function of the CUDA driver, or null if the program has not loaded it.
void* loaded_driver_function(const char* name);

}  // namespace cofactor::gpu::tracer
