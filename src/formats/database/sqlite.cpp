#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <new>
#include <tuple>

#include "base/messages.h"
#include "base/shared_library.h"
#include "base/unicode/ascii.h"
#include "formats/database/clients.h"

namespace millrace {
namespace {

struct SqliteClient {
  SharedLibrary library{"libsqlite3.so.0", "libsqlite3-0"};
  MILLRACE_IMPORT_FUNCTION(sqlite3_busy_handler);
  MILLRACE_IMPORT_FUNCTION(sqlite3_close);
  MILLRACE_IMPORT_FUNCTION(sqlite3_column_blob);
  MILLRACE_IMPORT_FUNCTION(sqlite3_column_bytes);
  MILLRACE_IMPORT_FUNCTION(sqlite3_column_count);
  MILLRACE_IMPORT_FUNCTION(sqlite3_column_decltype);
  MILLRACE_IMPORT_FUNCTION(sqlite3_column_name);
  MILLRACE_IMPORT_FUNCTION(sqlite3_column_text);
  MILLRACE_IMPORT_FUNCTION(sqlite3_column_type);
  MILLRACE_IMPORT_FUNCTION(sqlite3_db_config);
  MILLRACE_IMPORT_FUNCTION(sqlite3_db_filename);
  MILLRACE_IMPORT_FUNCTION(sqlite3_errcode);
  MILLRACE_IMPORT_FUNCTION(sqlite3_errmsg);
  MILLRACE_IMPORT_FUNCTION(sqlite3_file_control);
  MILLRACE_IMPORT_FUNCTION(sqlite3_finalize);
  MILLRACE_IMPORT_FUNCTION(sqlite3_limit);
  MILLRACE_IMPORT_FUNCTION(sqlite3_open_v2);
  MILLRACE_IMPORT_FUNCTION(sqlite3_prepare_v2);
  MILLRACE_IMPORT_FUNCTION(sqlite3_progress_handler);
  MILLRACE_IMPORT_FUNCTION(sqlite3_sleep);
  MILLRACE_IMPORT_FUNCTION(sqlite3_step);
  MILLRACE_IMPORT_FUNCTION(sqlite3_stmt_readonly);
};

const SqliteClient& get_sqlite_client() {
  static const SqliteClient client;
  return client;
}

std::optional<struct stat> stat_file(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

auto get_file_version(const struct stat& status) {
  return std::tuple(status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string make_file_uri(std::string_view absolute_path) {
  std::string uri = "file://";
  for (const unsigned char byte : absolute_path) {
    uri += byte == '/' ? "/" : str_format("%{:02X}", byte);
  }
  return uri;
}

/// One statement is one read transaction, and so one snapshot.
class SqliteQuery final : public Query {
 public:
  SqliteQuery(const Request& request) : Query(request) {
    open(request.url.database);
    const char* rest = request.sql.c_str();
    statement_ = prepare(rest);
    if (!statement_ || prepare(rest) || api_.sqlite3_stmt_readonly(statement_.get()) == 0) {
      fail_not_a_query();
    }
    for (int column = 0; column < api_.sqlite3_column_count(statement_.get()); ++column) {
      const char* const type = api_.sqlite3_column_decltype(statement_.get(), column);
      add_column(api_.sqlite3_column_name(statement_.get(), column),
                 type != nullptr && equal_ignoring_case(type, "JSON"));
    }
    if (columns().empty()) fail_not_a_query();
  }

  bool fetch() override {
    const int status = api_.sqlite3_step(statement_.get());
    if (status != SQLITE_ROW) check_unmodified();
    if (status == SQLITE_TOOBIG) fail_row_too_long();
    if (status != SQLITE_ROW && status != SQLITE_DONE) fail_with_client_error();
    return status == SQLITE_ROW;
  }

  std::string_view value(std::size_t column) override {
    sqlite3_stmt* const row = statement_.get();
    const int index = static_cast<int>(column);
    const void* const bytes = api_.sqlite3_column_type(row, index) == SQLITE_BLOB
                                  ? api_.sqlite3_column_blob(row, index)
                                  : api_.sqlite3_column_text(row, index);
    if (bytes == nullptr && api_.sqlite3_errcode(database_.get()) == SQLITE_NOMEM) {
      throw std::bad_alloc();
    }
    return {static_cast<const char*>(bytes),
            static_cast<std::size_t>(api_.sqlite3_column_bytes(row, index))};
  }

 private:
  using Connection = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  std::size_t get_buffered_size(std::size_t column) override {
    const int index = static_cast<int>(column);
    const int type = api_.sqlite3_column_type(statement_.get(), index);
    if (type != SQLITE_TEXT && type != SQLITE_BLOB) return 0;  // Avoids a conversion to text.
    return api_.sqlite3_column_bytes(statement_.get(), index);
  }

  Connection connect(const std::string& path, int flags = 0) {
    sqlite3* database = nullptr;
    const int status = api_.sqlite3_open_v2(
        path.c_str(), &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX | flags, nullptr);
    Connection connection(database, api_.sqlite3_close);
    if (status != SQLITE_OK) fail_with(api_.sqlite3_errmsg(database));
    return connection;
  }

  /// A reader of a WAL database creates the -wal and -shm files if they are missing, and a
  /// read-only one never deletes them. If the reader is another user, the owner can then no longer
  /// write. So this reopens such a database in a mode that creates no files. (SQLite itself gives
  /// the files to the owner when it runs as root.)
  void avoid_creating_wal_files() {
    path_ = api_.sqlite3_db_filename(database_.get(), "main");
    const std::optional<struct stat> status = stat_file(path_);
    if (!status || ::geteuid() == 0 || ::geteuid() == status->st_uid) return;
    if (!lock_if_wal_mode()) return;
    lock_holder_ = std::move(database_);
    const bool has_wal = stat_file(path_ + "-wal").has_value();
    if (has_wal && stat_file(path_ + "-shm")) {
      database_ = connect(path_);
      return;
    }
    // Writers cannot see this reader, so a checkpoint may overwrite its snapshot.
    initial_status_ = stat_file(path_);
    database_ = connect(make_file_uri(path_) + (has_wal ? "?vfs=unix-none" : "?immutable=1"),
                        SQLITE_OPEN_URI);
    // Exclusive mode keeps the WAL index on the heap. The unix-none VFS takes no actual lock.
    api_.sqlite3_db_config(database_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    const char* pragma = "PRAGMA locking_mode = EXCLUSIVE";
    if (api_.sqlite3_step(prepare(pragma).get()) != SQLITE_ROW) fail_with_client_error();
  }

  /// If the database is in WAL mode, takes a shared lock and returns true. The lock does not block
  /// writers, but stops the last of them from deleting the -wal and -shm files.
  bool lock_if_wal_mode() {
    sqlite3_file* file = nullptr;
    api_.sqlite3_file_control(database_.get(), "main", SQLITE_FCNTL_FILE_POINTER, &file);
    for (int attempt = 0; file->pMethods->xLock(file, SQLITE_LOCK_SHARED) != SQLITE_OK; ++attempt) {
      if (handle_busy(&stop_, attempt) == 0) fail_with("database is locked");
    }
    constexpr int read_version_offset = 19;
    char read_version = 0;
    file->pMethods->xRead(file, &read_version, 1, read_version_offset);
    if (read_version != 2) file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
    return read_version == 2;
  }

  void check_unmodified() const {
    if (!initial_status_) return;
    const std::optional<struct stat> status = stat_file(path_);
    if (!status || get_file_version(*status) != get_file_version(*initial_status_)) {
      fail_with("the database was modified during the query; run it again, or as the file's owner");
    }
  }

  void open(const std::string& path) {
    database_ = connect(path);
    avoid_creating_wal_files();
    sqlite3* const database = database_.get();
    // By default a misspelt "column" is a string, which would be counted once for each row.
    api_.sqlite3_db_config(database, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    api_.sqlite3_limit(database, SQLITE_LIMIT_LENGTH, static_cast<int>(row_limit_));
    api_.sqlite3_progress_handler(database, 10000, is_stopped, &stop_);
    api_.sqlite3_busy_handler(database, handle_busy, &stop_);
  }

  static int is_stopped(void* stop) {
    return static_cast<std::stop_token*>(stop)->stop_requested() ? 1 : 0;
  }

  /// Retries a locked database for up to ten seconds.
  static int handle_busy(void* stop, int attempt_count) {
    get_sqlite_client().sqlite3_sleep(50);
    return attempt_count < 200 && is_stopped(stop) == 0 ? 1 : 0;
  }

  /// Returns null if `sql` holds only comments and whitespace. Advances `sql` past the statement.
  Statement prepare(const char*& sql) {
    sqlite3_stmt* statement = nullptr;
    if (api_.sqlite3_prepare_v2(database_.get(), sql, -1, &statement, &sql) != SQLITE_OK) {
      const std::string message = api_.sqlite3_errmsg(database_.get());
      const bool may_be_literal = message.starts_with("no such column");
      fail_with(message + (may_be_literal ? "; if it is text, put it in single quotes" : ""));
    }
    return {statement, api_.sqlite3_finalize};
  }

  [[noreturn]] void fail_with_client_error() const {
    fail_with(api_.sqlite3_errmsg(database_.get()));
  }

  const SqliteClient& api_ = get_sqlite_client();
  std::string path_;
  std::optional<struct stat> initial_status_;  ///< Set if no lock protects the snapshot.
  Connection lock_holder_{nullptr, api_.sqlite3_close};
  Connection database_{nullptr, api_.sqlite3_close};
  Statement statement_{nullptr, api_.sqlite3_finalize};
};

}  // namespace

std::unique_ptr<Query> query_sqlite(const Query::Request& request) {
  return std::make_unique<SqliteQuery>(request);
}

}  // namespace millrace
