#include "engine/store.h"

#include <algorithm>
#include <array>

#include <sqlite3.h>

#include "cache/sealed_file.h"
#include "engine/sqlite_files.h"
#include "platform/file.h"
#include "platform/interrupts.h"

namespace smelt {
namespace {

// Changes with the layout of any row, which turns the old stores into empty ones.
constexpr std::string_view kStoreLayout = "graph 2";
constexpr std::string_view kApplicationId = "smlt";

std::string sealText(const FileStamp& stamp) { return std::string(kStoreLayout) + packed(stamp); }

std::string rowKey(StoreTable table, std::string_view key) { return static_cast<char>(table) + std::string(key); }

// One use of a prepared statement.
class Query {
 public:
  Query(sqlite3_stmt* statement, std::initializer_list<std::string_view> arguments) : statement_(statement) {
    int index = 0;
    for (const std::string_view argument : arguments)
      sqlite3_bind_blob64(statement, ++index, argument.empty() ? "" : argument.data(), argument.size(), SQLITE_STATIC);
  }
  Query(const Query&) = delete;
  ~Query() { sqlite3_reset(statement_); }

  int step() const { return sqlite3_step(statement_); }
  std::string_view column(int index) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, index));
    return {data, static_cast<size_t>(sqlite3_column_bytes(statement_, index))};
  }

 private:
  sqlite3_stmt* statement_;
};

}  // namespace

struct Store::Database {
  Database() = default;
  Database(const Database&) = delete;
  ~Database() {
    for (sqlite3_stmt* statement : {get, put, erase, scan}) sqlite3_finalize(statement);
    sqlite3_close(connection);
  }

  int run(const std::string& sql) const { return sqlite3_exec(connection, sql.c_str(), nullptr, nullptr, nullptr); }

  sqlite3* connection = nullptr;
  sqlite3_stmt* get = nullptr;
  sqlite3_stmt* put = nullptr;
  sqlite3_stmt* erase = nullptr;
  sqlite3_stmt* scan = nullptr;
};

Store::Store(Path file) : file_(std::move(file)) {
  if (!file_.empty() && !isSealed(file_)) {
    makeFolders(file_.parent());
    removeFile(file_);
  }
  open();
}

Store::~Store() = default;

void Store::open() {
  database_ = std::make_unique<Database>();
  Database& database = *database_;
  const bool isNew = !stampOf(file_);
  check(sqlite3_open_v2(file_.empty() ? ":memory:" : file_.c_str(), &database.connection,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, sqliteFileSystem()));
  // Pages of this size hold a node or a manifest entry without overflow.
  check(database.run(
      "PRAGMA page_size=16384; PRAGMA locking_mode=EXCLUSIVE; PRAGMA temp_store=MEMORY;"
      " PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF;"
      "PRAGMA secure_delete=OFF; CREATE TABLE IF NOT EXISTS rows(key BLOB PRIMARY KEY, value BLOB) WITHOUT ROWID"));
  if (isNew) check(database.run("PRAGMA application_id=0x736D6C74"));  // kApplicationId
  const auto prepare = [&](const char* sql, sqlite3_stmt*& statement) {
    check(sqlite3_prepare_v2(database.connection, sql, -1, &statement, nullptr));
  };
  prepare("SELECT value FROM rows WHERE key = ?", database.get);
  prepare("INSERT OR REPLACE INTO rows VALUES (?, ?)", database.put);
  prepare("DELETE FROM rows WHERE key = ?", database.erase);
  prepare("SELECT key, value FROM rows WHERE key >= ?", database.scan);
  stamp_ = stampOf(file_);
  isEmpty_ = isNew;
}

int Store::check(int result) {
  if (failure_) throw Error(*failure_);
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return result;
  if (result == SQLITE_NOMEM) throw std::bad_alloc();
  if (result == SQLITE_FULL) {
    failure_ =
        Error("file.write", "cannot write: No space left on device", "Free some space, and run the command again.");
  } else {
    const bool damaged = result == SQLITE_CORRUPT || result == SQLITE_NOTADB;
    failure_ = Error(damaged ? "cache.damaged" : "file.write", sqlite3_errstr(result), damaged ? "Build again." : "");
  }
  if (!file_.empty()) removeFile(sealFileOf(file_));
  failure_ = failure_->in(file_);
  throw Error(*failure_);
}

bool Store::isStoreFile(const Path& file) {
  // An SQLite file holds the id of its application at this offset, with the high byte first.
  constexpr size_t kIdOffset = 68;
  const std::string header(asText(readStart(file, kIdOffset + kApplicationId.size())));
  return header.starts_with("SQLite format 3") && header.ends_with(kApplicationId);
}

bool Store::isSealed(const Path& file) {
  const std::optional<FileStamp> stamp = stampOf(file);
  const std::optional<Bytes> seal = readSealed(sealFileOf(file));
  return stamp && seal && asText(*seal) == sealText(*stamp);
}

bool Store::isAsLeft() const { return !failure_ && (file_.empty() || (stamp_ && stampOf(file_) == stamp_)); }

std::optional<std::string> Store::get(StoreTable table, std::string_view key) {
  const std::lock_guard lock(mutex_);
  const Changes& changes = changes_[table];
  if (const auto changed = changes.find(key); changed != changes.end()) return changed->second;
  if (isEmpty_) return std::nullopt;
  const std::string whole = rowKey(table, key);
  const Query query(database_->get, {whole});
  if (check(query.step()) != SQLITE_ROW) return std::nullopt;
  return std::string(query.column(0));
}

void Store::put(StoreTable table, std::string_view key, std::string value) {
  std::string name(key);
  const std::lock_guard lock(mutex_);
  changes_[table].insert_or_assign(std::move(name), std::move(value));
}

void Store::erase(StoreTable table, std::string_view key) {
  const std::lock_guard lock(mutex_);
  if (isEmpty_) return void(changes_[table].erase(std::string(key)));
  changes_[table][std::string(key)].reset();
}

void Store::clear() {
  const std::lock_guard lock(mutex_);
  changes_.clear();
  check(database_->run("DELETE FROM rows"));
  isEmpty_ = true;
  stamp_ = stampOf(file_);
}

void Store::scan(StoreTable table, std::string_view prefix, const Visit& visit) {
  const std::lock_guard lock(mutex_);
  const Changes& changes = changes_[table];
  auto changed = changes.lower_bound(prefix);
  // Visits the changed rows up to a stored one's key, or to the end. Returns whether to go on.
  const auto visitChanged = [&](const std::string_view* last) {
    for (; changed != changes.end() && changed->first.starts_with(prefix) && (!last || changed->first <= *last);
         ++changed) {
      if (changed->second && !visit(std::string_view(changed->first).substr(prefix.size()), *changed->second))
        return false;
    }
    return true;
  };
  if (!isEmpty_) {
    const std::string start = rowKey(table, prefix);
    const Query query(database_->scan, {start});
    while (check(query.step()) == SQLITE_ROW && query.column(0).starts_with(start)) {
      const std::string_view key = query.column(0).substr(1);
      if (!visitChanged(&key)) return;
      const bool isOutdated = changed != changes.begin() && std::prev(changed)->first == key;
      if (!isOutdated && !visit(key.substr(prefix.size()), query.column(1))) return;
    }
  }
  visitChanged(nullptr);
}

std::vector<std::string> Store::keys(StoreTable table, std::string_view prefix, size_t max) {
  std::vector<std::string> found;
  scan(table, prefix, [&](std::string_view key, std::string_view) {
    found.emplace_back(key);
    return found.size() < max;
  });
  return found;
}

// In the order of the keys, in which a B-tree takes them fastest.
void Store::flush() {
  check(database_->run("BEGIN"));
  for (const auto& [table, changes] : changes_) {
    for (const auto& [key, value] : changes) {
      const std::string whole = rowKey(table, key);
      check(value ? Query(database_->put, {whole, *value}).step() : Query(database_->erase, {whole}).step());
    }
  }
  check(database_->run("COMMIT"));
}

void Store::commit() {
  const std::lock_guard lock(mutex_);
  if (std::ranges::all_of(changes_, [](const auto& table) { return table.second.empty(); })) return;
  const InterruptDelay delay;
  flush();
  changes_.clear();
  isEmpty_ = false;
  stamp_ = stampOf(file_);
  if (stamp_) writeSealed(sealFileOf(file_), asBytes(sealText(*stamp_)));
}

}  // namespace smelt
