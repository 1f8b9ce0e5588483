#include <sqlite3.h>

#include <fstream>
#include <sstream>

#include "gpu/arrays/npy.hpp"
#include "gpu/compiler/kernel_cache.hpp"
#include "gpu/tuning/log.hpp"
#include "tests/gpu/support.hpp"

namespace cofactor::gpu {
namespace {

using namespace std::string_literals;

class GpuFiles : public testing::Test {
 protected:
  static std::string contents(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
  }

  HostArray read_made(const std::string& header, const std::string& data) {
    std::ofstream(path_) << "\x93NUMPY\1\0"s << static_cast<char>(header.size()) << '\0' << header
                         << data;
    return read_npy(path_);
  }

  std::string query(const char* sql) {
    sqlite3* database = nullptr;
    sqlite3_open(path_.c_str(), &database);
    std::string rows;
    const auto add_row = [](void* text, int count, char** values, char**) {
      for (const char* value : std::span(values, count)) {
        *static_cast<std::string*>(text) += (value == nullptr ? "NULL"s : value) + "|";
      }
      return 0;
    };
    EXPECT_EQ(sqlite3_exec(database, sql, add_row, &rows, nullptr), SQLITE_OK);
    sqlite3_close(database);
    return rows;
  }

  ScratchFolder folder_;
  std::string path_ = folder_ / "file";
};

TEST_F(GpuFiles, NpyRoundTripsEveryTypeAndRank) {
  for (int type = 0; type < kTypeCount; ++type) {
    for (const Dims& shape : {Dims{}, Dims{3}, Dims{2, 0}, Dims{2, 3, 4}}) {
      const Layout layout = Layout::dense(Type(type), shape);
      write_npy(path_, {layout, std::vector<char>(layout.bytes(), 1)});
      EXPECT_EQ(read_npy(path_).layout, layout);
      EXPECT_EQ(read_npy(path_).bytes, std::vector<char>(layout.bytes(), 1));
      EXPECT_EQ((contents(path_).size() - layout.bytes()) % 64, 0);
    }
  }
}

TEST_F(GpuFiles, NpyMayBeBigEndianAndColumnMajor) {
  const HostArray array =
      read_made("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2)}", "abcdefgh");
  EXPECT_EQ(array.layout, (Layout{Type::kInt16, {2, 2}, {1, 2}, 0}));
  EXPECT_EQ(std::string(array.bytes.begin(), array.bytes.end()), "badcfehg");
}

TEST_F(GpuFiles, BadNpyFilesAreRefusedByCause) {
  EXPECT_FAILS(kFileError, "No such file", read_npy(path_));
  EXPECT_FAILS(kFileError, "|O",
               read_made("{'descr': '|O', 'fortran_order': False, 'shape': ()}", ""));
  EXPECT_FAILS(
      kFileError, "needs 4000000000000 bytes",
      read_made("{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000000,)}", ""));
  write_npy(path_, {Layout::dense(Type::kInt8, {3}), {1, 2, 3}});
  for (auto size = std::filesystem::file_size(path_); size-- > 0;) {
    std::filesystem::resize_file(path_, size);
    EXPECT_FAILS(kFileError, path_, read_npy(path_));
  }
  EXPECT_FAILS(kFileError, "cannot write", write_npy(folder_ / "absent/file", {}));
}

TEST_F(GpuFiles, TheKernelCacheMissesOnDamageAndEvicts) {
  const Binary binary{"image\n\n\0end"s, {"one", "two"}};
  const KernelCache cache(path_);
  cache.store("key", binary);
  EXPECT_EQ(cache.find("key")->image, binary.image);
  EXPECT_EQ(cache.find("key")->symbols, binary.symbols);
  EXPECT_FALSE(cache.find("other"));
  std::ofstream(std::filesystem::directory_iterator(path_)->path(), std::ios::app) << '!';
  EXPECT_FALSE(cache.find("key"));
  KernelCache(path_, 10).store("other", binary);
  EXPECT_TRUE(std::filesystem::is_empty(path_));
}

TEST_F(GpuFiles, TheTuningLogAddsSearchesAndKeepsTextAsText) {
  TuningLog(path_, "first", true).add_plan("skipped", 1, {});
  TuningLog log(path_, "it's; --", false);
  log.add_plan("{ 64 }", 0.5, 2.5);
  log.add_feature("threads'", std::int64_t{64});
  EXPECT_EQ(
      query("SELECT name, goal, description, value FROM searches s JOIN plans ON search = s.id"),
      "first|maximize|skipped|NULL|it's; --|minimize|{ 64 }|2.5|");
  EXPECT_EQ(query("SELECT * FROM features"), "2|threads'|64|");
}

TEST_F(GpuFiles, ATuningLogOfVersion1CanBeAddedTo) {
  std::ofstream(path_) << contents(GPU_SAMPLES "/tuning-log-1.db");
  TuningLog log(path_, "later", false);
  log.add_plan("32", 0.125, 0.5);
  log.add_feature("threads", std::int64_t{32});
  EXPECT_EQ(query("SELECT s.name, description, occupancy, p.value, f.value FROM searches s "
                  "JOIN plans p ON search = s.id JOIN features f ON plan = p.id ORDER BY p.id"),
            "block|128|0.5|0.128|128|block|256|1.0|NULL|256|later|32|0.125|0.5|32|");
}

TEST_F(GpuFiles, TheTuningLogLeavesOtherFilesAlone) {
  query("CREATE TABLE mine (x)");
  const std::string before = contents(path_);
  EXPECT_FAILS(kFileError, "something else", TuningLog(path_, "search", true));
  EXPECT_EQ(contents(path_), before);
}

}  // namespace
}  // namespace cofactor::gpu
