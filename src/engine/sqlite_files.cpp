#include "engine/sqlite_files.h"

#include <algorithm>

#include <sqlite3.h>

#include "platform/error.h"
#include "platform/file.h"

namespace smelt {
namespace {

struct SqliteFile : sqlite3_file {
  File* file;
};

// No exception may pass through SQLite.
template <class Work>
int sqliteResultOf(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    return error.message().text.ends_with("No space left on device") ? SQLITE_FULL : SQLITE_IOERR;
  } catch (const std::bad_alloc&) {
    return SQLITE_NOMEM;
  }
}

File& fileOf(sqlite3_file* opened) { return *static_cast<SqliteFile*>(opened)->file; }

constexpr sqlite3_io_methods kSqliteMethods{
    .iVersion = 1,
    .xClose = [](sqlite3_file* opened) { return delete &fileOf(opened), SQLITE_OK; },
    .xRead =
        [](sqlite3_file* opened, void* into, int size, sqlite3_int64 offset) {
          return sqliteResultOf([&] {
            const std::span<uint8_t> bytes(static_cast<uint8_t*>(into), size);
            const std::span<uint8_t> missing = bytes.subspan(fileOf(opened).read(offset, bytes));
            std::ranges::fill(missing, 0);
            return missing.empty() ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
          });
        },
    .xWrite =
        [](sqlite3_file* opened, const void* from, int size, sqlite3_int64 offset) {
          const ByteView bytes(static_cast<const uint8_t*>(from), size);
          return sqliteResultOf([&] { return fileOf(opened).write(offset, bytes), SQLITE_OK; });
        },
    .xTruncate =
        [](sqlite3_file* opened, sqlite3_int64 size) {
          return sqliteResultOf([&] { return fileOf(opened).resize(size), SQLITE_OK; });
        },
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize =
        [](sqlite3_file* opened, sqlite3_int64* size) {
          return sqliteResultOf([&] { return *size = static_cast<sqlite3_int64>(fileOf(opened).size()), SQLITE_OK; });
        },
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock = [](sqlite3_file*, int* isLocked) { return *isLocked = 0; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 0; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return 0; }};

int openSqliteFile(sqlite3_vfs*, const char* name, sqlite3_file* opened, int flags, int*) {
  opened->pMethods = nullptr;
  if (!(flags & SQLITE_OPEN_MAIN_DB)) return SQLITE_CANTOPEN;
  return sqliteResultOf([&] {
    static_cast<SqliteFile*>(opened)->file = new File(File::toUpdate(name));
    opened->pMethods = &kSqliteMethods;
    return SQLITE_OK;
  });
}

sqlite3_vfs makeSqliteFileSystem() {
  // The system's own still gives the time and random numbers.
  sqlite3_vfs system = *sqlite3_vfs_find(nullptr);
  system.zName = "smelt";
  system.szOsFile = sizeof(SqliteFile);
  system.mxPathname = 1 << 15;
  system.xOpen = openSqliteFile;
  system.xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_OK; };
  system.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) { return *exists = 0; };
  system.xFullPathname = [](sqlite3_vfs*, const char* name, int size, char* whole) {
    return sqlite3_snprintf(size, whole, "%s", name), SQLITE_OK;
  };
  return system;
}

}  // namespace

const char* sqliteFileSystem() {
  static sqlite3_vfs system = makeSqliteFileSystem();
  static const int kRegistered = sqlite3_vfs_register(&system, 0);
  return kRegistered == SQLITE_OK ? system.zName : nullptr;
}

}  // namespace smelt
