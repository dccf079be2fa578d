#include <libpq-fe.h>

#include <new>
#include <utility>

#include "base/shared_library.h"
#include "base/unicode/ascii.h"
#include "formats/database/clients.h"

namespace millrace {
namespace {

struct PostgresqlClient {
  SharedLibrary library{"libpq.so.5", "libpq5"};
  MILLRACE_IMPORT_FUNCTION(PQclear);
  MILLRACE_IMPORT_FUNCTION(PQconnectdbParams);
  MILLRACE_IMPORT_FUNCTION(PQerrorMessage);
  MILLRACE_IMPORT_FUNCTION(PQexec);
  MILLRACE_IMPORT_FUNCTION(PQfinish);
  MILLRACE_IMPORT_FUNCTION(PQfname);
  MILLRACE_IMPORT_FUNCTION(PQfreemem);
  MILLRACE_IMPORT_FUNCTION(PQftype);
  MILLRACE_IMPORT_FUNCTION(PQgetResult);
  MILLRACE_IMPORT_FUNCTION(PQgetlength);
  MILLRACE_IMPORT_FUNCTION(PQgetvalue);
  MILLRACE_IMPORT_FUNCTION(PQnfields);
  MILLRACE_IMPORT_FUNCTION(PQresultStatus);
  MILLRACE_IMPORT_FUNCTION(PQsendQueryParams);
  MILLRACE_IMPORT_FUNCTION(PQsetErrorVerbosity);
  MILLRACE_IMPORT_FUNCTION(PQsetNoticeProcessor);
  MILLRACE_IMPORT_FUNCTION(PQsetSingleRowMode);
  MILLRACE_IMPORT_FUNCTION(PQsocket);
  MILLRACE_IMPORT_FUNCTION(PQstatus);
  MILLRACE_IMPORT_FUNCTION(PQunescapeBytea);
};

const PostgresqlClient& get_postgresql_client() {
  static const PostgresqlClient client;
  return client;
}

using PostgresqlConnection = std::unique_ptr<PGconn, decltype(&PQfinish)>;

constexpr Oid bytea_type = 17;
constexpr Oid json_type = 114;
constexpr Oid jsonb_type = 3802;

/// Whether `type` is json[] or jsonb[].
bool is_json_array_type(Oid type) {
  return type == 199 || type == 3807;
}

/// Converts the server's literal for a json[] value, such as `{1,"[\"a\"]",NULL}`, to a JSON array.
void convert_json_array(std::string_view literal, std::string& json) {
  json.clear();
  bool is_quoted = false;
  // Non-default bounds precede the brace, as in `[0:1]={1,2}`.
  for (std::size_t i = literal.find('{'); i < literal.size(); ++i) {
    const char byte = literal[i];
    if (byte == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted) {
      json += byte == '\\' && i + 1 < literal.size() ? literal[++i] : byte;
    } else {
      json += byte == '{' ? '[' : byte == '}' ? ']' : ascii_lower(byte);
    }
  }
}

/// libpq takes empty values from PGHOST, PGPASSWORD, ~/.pgpass and its other defaults.
PostgresqlConnection connect(const DatabaseUrl& url) {
  std::vector<const char*> keys{"host", "port", "dbname", "user", "password"};
  std::vector<const char*> values{url.host.c_str(), url.port.c_str(), url.database.c_str(),
                                  url.user.c_str(), url.password.c_str()};
  for (const auto& [key, value] : url.parameters) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  keys.insert(keys.end(), {"client_encoding", "fallback_application_name", nullptr});
  values.insert(values.end(), {"UTF8", "millrace", nullptr});
  return {get_postgresql_client().PQconnectdbParams(keys.data(), values.data(), 0),
          get_postgresql_client().PQfinish};
}

class PostgresqlQuery final : public Query {
 public:
  PostgresqlQuery(const Request& request) : Query(request) {
    const auto pending_connection = std::make_shared<PostgresqlConnection>(nullptr, api_.PQfinish);
    call_until_stopped(
        [pending_connection, url = request.url] { *pending_connection = connect(url); }, stop_);
    connection_ = std::move(*pending_connection);
    if (api_.PQstatus(connection_.get()) != CONNECTION_OK) fail_with_client_error();
    shutdown_guard_.emplace(api_.PQsocket(connection_.get()), stop_);
    api_.PQsetErrorVerbosity(connection_.get(), PQERRORS_TERSE);
    api_.PQsetNoticeProcessor(connection_.get(), [](void*, const char*) {}, nullptr);
    begin_transaction();
    send(request.sql);
  }

  bool fetch() override {
    return has_first_row_ ? *std::exchange(has_first_row_, std::nullopt) : receive();
  }

  std::string_view value(std::size_t column) override {
    const int index = static_cast<int>(column);
    const char* const text = api_.PQgetvalue(result_.get(), 0, index);
    auto size = static_cast<std::size_t>(api_.PQgetlength(result_.get(), 0, index));
    const Oid type = api_.PQftype(result_.get(), index);
    if (is_json_array_type(type)) {
      convert_json_array({text, size}, json_array_);
      return json_array_;
    }
    if (type != bytea_type) return {text, size};
    bytes_.reset(api_.PQunescapeBytea(reinterpret_cast<const unsigned char*>(text), &size));
    if (!bytes_) throw std::bad_alloc();
    return {static_cast<const char*>(bytes_.get()), size};
  }

 private:
  std::size_t get_buffered_size(std::size_t column) override {
    return api_.PQgetlength(result_.get(), 0, static_cast<int>(column));
  }

  bool try_run(const char* sql) {
    result_.reset(api_.PQexec(connection_.get(), sql));
    return api_.PQresultStatus(result_.get()) == PGRES_COMMAND_OK;
  }

  void begin_transaction() {
    constexpr const char* begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
    if (!try_run(begin)) fail_with_client_error();
    // Makes a busy server notice a disconnect. A session setting would leak to the next client of
    // a connection pooler.
    if (try_run("SET LOCAL client_connection_check_interval = 1000")) return;
    // Servers before version 14 reject the setting, which aborts the transaction.
    if (!try_run("ROLLBACK") || !try_run(begin)) fail_with_client_error();
  }

  void send(const std::string& sql) {
    PGconn* const connection = connection_.get();
    // Unlike PQsendQuery, this rejects multiple statements, one of which could end the transaction.
    const int is_sent =
        api_.PQsendQueryParams(connection, sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0);
    if (is_sent == 0 || api_.PQsetSingleRowMode(connection) == 0) fail_with_client_error();
    has_first_row_ = receive();
    for (int column = 0; column < api_.PQnfields(result_.get()); ++column) {
      const Oid type = api_.PQftype(result_.get(), column);
      add_column(api_.PQfname(result_.get(), column),
                 type == json_type || type == jsonb_type || is_json_array_type(type));
    }
    if (columns().empty()) fail_not_a_query();
  }

  bool receive() {
    result_.reset(api_.PQgetResult(connection_.get()));
    const ExecStatusType status = api_.PQresultStatus(result_.get());
    if (status == PGRES_SINGLE_TUPLE) return true;
    if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE) fail_with_client_error();
    if (status != PGRES_TUPLES_OK) fail_not_a_query();
    return false;
  }

  [[noreturn]] void fail_with_client_error() const {
    fail_with(api_.PQerrorMessage(connection_.get()));
  }

  const PostgresqlClient& api_ = get_postgresql_client();
  std::optional<SocketShutdownGuard> shutdown_guard_;
  PostgresqlConnection connection_{nullptr, api_.PQfinish};
  std::unique_ptr<PGresult, decltype(&PQclear)> result_{nullptr, api_.PQclear};
  std::unique_ptr<void, decltype(&PQfreemem)> bytes_{nullptr, api_.PQfreemem};
  std::string json_array_;
  std::optional<bool> has_first_row_;  ///< Prefetched, because column names arrive with a result.
};

}  // namespace

std::unique_ptr<Query> query_postgresql(const Query::Request& request) {
  return std::make_unique<PostgresqlQuery>(request);
}

}  // namespace millrace
