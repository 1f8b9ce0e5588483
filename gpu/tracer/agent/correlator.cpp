#include "gpu/tracer/agent/correlator.hpp"

#include <algorithm>
#include <utility>

namespace cofactor::gpu::tracer {

Correlator::Correlator(const CorrelatorLimits& limits)
    : limits_(limits),
      ring_(limits.ring),
      unanswered_(limits.unanswered),
      graph_launches_(limits.graph_launches) {}

void Correlator::add(HostEvent event) {
  using Kind = HostEvent::Kind;
  switch (event.kind) {
    case Kind::kKernel:
    case Kind::kWork:
      remember({.issue = std::move(event.issue),
                .id = event.correlation,
                .owes_kernel = event.kind == Kind::kKernel});
      break;
    case Kind::kWithdrawn:
    case Kind::kExcused:
      if (Call* call = find(event.correlation)) {
        settle(*call);
        call->answered |= event.kind == Kind::kWithdrawn;
      }
      break;
  }
}

void Correlator::add(Operation operation) {
  const Work& work = operation.work;
  const bool is_kernel = work.kind == proto::GpuKind::kKernel;
  if (Call* call = find(work.correlation)) {
    operation.issue = call->issue;
    if (is_kernel) settle(*call);
    call->answered = !call->owes_kernel;
    call->is_graph |= work.graph != 0;
  } else if (is_kernel && work.graph == 0) {
    ++orphan_kernels_;
  }

  if (batch_.operations.size() < limits_.backlog) {
    batch_.operations.push_back(std::move(operation));
  } else {
    ++batch_.dropped;
  }
}

void Correlator::add_dropped(uint64_t records) {
  reported_dropped_ += records;
  batch_.dropped += records;
}

void Correlator::close() { add_dropped(awaited_kernels()); }

// An orphan may be the record of a call that aged out, which must not count as lost as well.
uint64_t Correlator::awaited_kernels() const {
  const uint64_t aged_out = unanswered_.size() >= limits_.unanswered ? orphan_kernels_ : 0;
  return owed_kernels_ - std::min(owed_kernels_, reported_dropped_ + aged_out);
}

Batch Correlator::take() {
  batch_.in_flight = awaited_kernels();
  return std::exchange(batch_, {});
}

size_t Correlator::remembered_calls() const {
  const auto in_ring =
      std::ranges::count_if(ring_, [](const Call& call) { return call.issue.time_ns != 0; });
  return static_cast<size_t>(in_ring) + unanswered_.size() + graph_launches_.size();
}

Correlator::Call* Correlator::find(uint32_t id) {
  Call& recent = ring_[id & (ring_.size() - 1)];
  if (recent.issue.time_ns != 0 && recent.id == id) return &recent;
  if (Call* call = unanswered_.find(id)) return call;
  return graph_launches_.find(id);
}

void Correlator::remember(Call call) {
  if (call.owes_kernel) ++owed_kernels_;
  const uint32_t id = call.id;
  Call displaced = std::exchange(ring_[id & (ring_.size() - 1)], std::move(call));
  if (displaced.issue.time_ns == 0) return;
  const uint32_t displaced_id = displaced.id;
  if (!displaced.answered) {
    unanswered_.put(displaced_id, std::move(displaced));
  } else if (displaced.is_graph) {
    graph_launches_.put(displaced_id, std::move(displaced));
  }
}

void Correlator::settle(Call& call) {
  if (std::exchange(call.owes_kernel, false)) --owed_kernels_;
}

}  // namespace cofactor::gpu::tracer
