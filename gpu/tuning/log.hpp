#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <variant>

struct sqlite3;

namespace cofactor::gpu {

// Adds one search to an SQLite file; docs/gpu.md gives the schema. Each row is committed as
// it is added, so a search that is cut short keeps what it measured. Throws kFileError.
class TuningLog {
 public:
  using Value = std::variant<std::monostate, std::int64_t, double, std::string>;

  TuningLog(std::string path, const std::string& search, bool maximize);

  void add_plan(const std::string& description, double occupancy, const Value& value);
  // To the latest plan.
  void add_feature(const std::string& name, const Value& value);

 private:
  // Returns the first column of the first row, or else the id of the latest row inserted.
  std::int64_t execute(const char* sql, std::initializer_list<Value> values = {});
  void create_tables();
  void check(bool succeeded) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
  std::int64_t search_ = 0;
  std::int64_t plan_ = 0;
};

}  // namespace cofactor::gpu
