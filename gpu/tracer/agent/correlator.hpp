// Joins activity records to the calls that caused them, by correlation id alone.
//
// A call is always logged before its records exist, but records come late, in any order, and any
// number to a call. So a call is not forgotten when it is matched; it ages out. Recent calls sit in
// a ring indexed by id. One pushed out of the ring moves to a bounded map if it may still be
// needed. Ids are only ever compared for equality, so their wrapping needs no care.
#pragma once

#include <cstdint>
#include <vector>

#include "gpu/tracer/agent/batch.hpp"
#include "gpu/tracer/agent/host_event.hpp"
#include "gpu/tracer/agent/recent_map.hpp"

namespace cofactor::gpu::tracer {

struct CorrelatorLimits {
  size_t ring = size_t{1} << 15;        // A power of two.
  size_t unanswered = size_t{1} << 18;  // Calls with no record yet.
  size_t graph_launches = size_t{1} << 14;
  size_t backlog = size_t{1} << 20;  // Operations not yet taken.
};

// Not thread-safe.
class Correlator {
 public:
  explicit Correlator(const CorrelatorLimits& limits = {});

  void add(HostEvent event);
  void add(Operation operation);
  void add_dropped(uint64_t records);

  // No more records will come: each kernel still owed counts as dropped.
  void close();

  Batch take();

  [[nodiscard]] size_t remembered_calls() const;

 private:
  struct Call {
    Issue issue;  // Its time is 0 in a free slot.
    uint32_t id = 0;
    bool owes_kernel = false;
    bool answered = false;
    bool is_graph = false;
  };

  [[nodiscard]] uint64_t awaited_kernels() const;
  Call* find(uint32_t id);
  void remember(Call call);
  void settle(Call& call);

  CorrelatorLimits limits_;
  std::vector<Call> ring_;
  RecentMap<uint32_t, Call> unanswered_;
  RecentMap<uint32_t, Call> graph_launches_;
  uint64_t owed_kernels_ = 0;
  uint64_t reported_dropped_ = 0;
  uint64_t orphan_kernels_ = 0;
  Batch batch_;
};

}  // namespace cofactor::gpu::tracer
