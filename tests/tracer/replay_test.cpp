// Drives the tracer with what CUPTI 13.0 reported on an H200; see device/record_activity.cpp.
#include <deque>
#include <fstream>

#include "tests/tracer/fake_gpu.hpp"
#include "tests/tracer/traced_run.hpp"

namespace cofactor::gpu::tracer {
namespace {

class RecordedGpu : public FakeGpu {
 public:
  // Moves every correlation id up by `id_offset`.
  void replay(uint32_t id_offset) {
    std::ifstream events(TRACER_TEST_DATA "/activity.txt");
    for (std::string event; events >> event;) {
      if (event == "site") {
        events >> site;
      } else if (event == "node") {
        uint64_t node = 0;
        uint64_t original = 0;
        events >> node >> original;
        fake().fire_node(node, original);
      } else if (event == "record") {
        replay_record(events, id_offset);
      } else {
        std::string function;
        uint32_t id = 0;
        int result = 0;
        events >> function >> id >> result;
        fake().fire_call(function.c_str(), event == "enter", id + id_offset, result);
      }
    }
  }

 private:
  void replay_record(std::istream& events, uint32_t id_offset) {
    using enum fake_cuda::Kind;
    const std::map<std::string, fake_cuda::Kind> kinds = {
        {"kernel", kKernel},      {"memset", kMemset},          {"to-device", kCopyToDevice},
        {"to-host", kCopyToHost}, {"on-device", kCopyOnDevice},
    };
    std::string kind;
    fake_cuda::Record record;
    events >> kind >> names_.emplace_back() >> record.correlation >> record.stream >>
        record.graph >> record.node >> record.bytes >> record.duration_ns;
    record.kind = kinds.at(kind);
    record.name = names_.back().c_str();
    record.correlation += id_offset;
    fake().add_record(record);
  }

  std::deque<std::string> names_;
};

ISOLATED_TEST(RecordedGpu, GivesEachSiteItsOwnWork) {
  // With the second offset, ids wrap at the launch that failed.
  for (const uint32_t id_offset : {0U, 0U - 33}) {
    TracedRun run;
    replay(id_offset);
    run.stop();
    EXPECT_EQ(run.by_site, (Counts{{1, 1}, {2, 1}, {3, 30}, {8, 40}, {9, 1}}));
    Counts by_builder;
    for (const Operation& operation : run.operations) ++by_builder[operation.built_by];
    EXPECT_EQ(by_builder, (Counts{{0, 33}, {5, 20}, {6, 20}}));
    EXPECT_EQ(run.dropped + run.untimed, 0U);
  }
}

}  // namespace
}  // namespace cofactor::gpu::tracer
