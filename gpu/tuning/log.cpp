#include "gpu/tuning/log.hpp"

#include <sqlite3.h>

#include "gpu/driver/error.hpp"

namespace cofactor::gpu {
namespace {

constexpr std::int64_t kLogApplicationId = 0x4346544c;  // "CFTL"
constexpr std::int64_t kLogVersion = 1;
constexpr int kLockPatienceMs = 5000;

int bind_value(sqlite3_stmt* statement, int place, const TuningLog::Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return sqlite3_bind_int64(statement, place, *integer);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, place, *real);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return sqlite3_bind_text64(statement, place, text->data(), text->size(), nullptr, SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, place);
}

}  // namespace

TuningLog::TuningLog(std::string path, const std::string& search, bool maximize)
    : path_(std::move(path)), database_(nullptr, sqlite3_close) {
  // SQLite gives names such as :memory: and file:... meanings of its own.
  const std::string file = path_.starts_with('/') ? path_ : "./" + path_;
  sqlite3* database = nullptr;
  const int opened = sqlite3_open(file.c_str(), &database);
  database_.reset(database);
  check(opened == SQLITE_OK);
  sqlite3_busy_timeout(database, kLockPatienceMs);
  execute("PRAGMA synchronous = OFF");
  execute("BEGIN IMMEDIATE");
  create_tables();
  search_ = execute("INSERT INTO searches (name, goal, started) VALUES (?, ?, datetime('now'))",
                    {search, maximize ? "maximize" : "minimize"});
  execute("COMMIT");
}

void TuningLog::create_tables() {
  if (execute("SELECT count(*) FROM sqlite_master") > 0) {
    if (execute("PRAGMA application_id") != kLogApplicationId) {
      fail(ErrorKind::kFileError, "cannot log to {}: it is a database of something else", path_);
    }
    if (const std::int64_t version = execute("PRAGMA user_version"); version != kLogVersion) {
      fail(ErrorKind::kFileError, "cannot log to {}: its version is {}, not {}", path_, version,
           kLogVersion);
    }
    return;
  }
  execute(fmt::format("PRAGMA application_id = {}", kLogApplicationId).c_str());
  execute(fmt::format("PRAGMA user_version = {}", kLogVersion).c_str());
  execute("CREATE TABLE searches (id INTEGER PRIMARY KEY, name TEXT, goal TEXT, started TEXT)");
  execute(
      "CREATE TABLE plans (id INTEGER PRIMARY KEY, search INTEGER REFERENCES searches, "
      "description TEXT, occupancy REAL, value REAL)");
  execute("CREATE TABLE features (plan INTEGER REFERENCES plans, name TEXT, value)");
}

void TuningLog::add_plan(const std::string& description, double occupancy, const Value& value) {
  plan_ = execute("INSERT INTO plans (search, description, occupancy, value) VALUES (?, ?, ?, ?)",
                  {search_, description, occupancy, value});
}

void TuningLog::add_feature(const std::string& name, const Value& value) {
  if (plan_ == 0) refuse("a feature needs a plan to belong to");
  execute("INSERT INTO features (plan, name, value) VALUES (?, ?, ?)", {plan_, name, value});
}

std::int64_t TuningLog::execute(const char* sql, std::initializer_list<Value> values) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr) == SQLITE_OK);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> finalize(statement, sqlite3_finalize);
  int place = 0;
  for (const Value& value : values) check(bind_value(statement, ++place, value) == SQLITE_OK);
  const int result = sqlite3_step(statement);
  check(result == SQLITE_ROW || result == SQLITE_DONE);
  return result == SQLITE_ROW ? sqlite3_column_int64(statement, 0)
                              : sqlite3_last_insert_rowid(database_.get());
}

void TuningLog::check(bool succeeded) const {
  if (succeeded) return;
  fail(ErrorKind::kFileError, "cannot log to {}: {}", path_, sqlite3_errmsg(database_.get()));
}

}  // namespace cofactor::gpu
