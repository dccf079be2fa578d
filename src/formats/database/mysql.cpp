#include <mysql.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/shared_library.h"
#include "base/unicode/ascii.h"
#include "formats/database/clients.h"
#include "formats/database/mysql_settings.h"

namespace millrace {
namespace {

struct MysqlClient {
  SharedLibrary library{"libmariadb.so.3", "libmariadb3"};
  MILLRACE_IMPORT_FUNCTION(mariadb_field_attr);
  MILLRACE_IMPORT_FUNCTION(mysql_close);
  MILLRACE_IMPORT_FUNCTION(mysql_errno);
  MILLRACE_IMPORT_FUNCTION(mysql_error);
  MILLRACE_IMPORT_FUNCTION(mysql_fetch_field);
  MILLRACE_IMPORT_FUNCTION(mysql_fetch_lengths);
  MILLRACE_IMPORT_FUNCTION(mysql_fetch_row);
  MILLRACE_IMPORT_FUNCTION(mysql_field_count);
  MILLRACE_IMPORT_FUNCTION(mysql_free_result);
  MILLRACE_IMPORT_FUNCTION(mysql_get_socket);
  MILLRACE_IMPORT_FUNCTION(mysql_get_ssl_cipher);
  MILLRACE_IMPORT_FUNCTION(mysql_init);
  MILLRACE_IMPORT_FUNCTION(mysql_next_result);
  MILLRACE_IMPORT_FUNCTION(mysql_options);
  MILLRACE_IMPORT_FUNCTION(mysql_real_connect);
  MILLRACE_IMPORT_FUNCTION(mysql_real_query);
  MILLRACE_IMPORT_FUNCTION(mysql_use_result);
  MILLRACE_IMPORT_FUNCTION(mysql_warning_count);
};

const MysqlClient& get_mysql_client() {
  static const MysqlClient client;
  return client;
}

/// The most warnings that a server lists or that the protocol counts.
constexpr unsigned max_warning_count = 65535;

/// Whether a warning is known to leave the result's text complete. A server reports truncated
/// values, values replaced with NULL and omitted rows only as warnings, under many codes.
bool is_harmless_warning(std::string_view code, std::string_view message) {
  // A lossy conversion is harmless if its target is a number or a date.
  if (code == "1292") return !message.contains("CHAR(") && !message.contains("BINARY(");
  static constexpr auto harmless_codes = std::to_array<std::string_view>({
      "1365",  // Division by zero.
      "1411",
      "1441",  // An invalid date.
      "1287",
      "1681",
      "3719",
      "3778",  // Deprecated syntax or character sets.
      "1739",
      "3170",  // An unused index.
  });
  return std::ranges::contains(harmless_codes, code);
}

/// MySQL has a JSON type. MariaDB stores JSON as text and marks it in the column's metadata.
bool is_json_field(const MYSQL_FIELD& field) {
  MARIADB_CONST_STRING format{};
  get_mysql_client().mariadb_field_attr(&format, &field, MARIADB_FIELD_ATTR_FORMAT_NAME);
  return field.type == MYSQL_TYPE_JSON || std::string_view(format.str, format.length) == "json";
}

class MysqlQuery final : public Query {
 public:
  explicit MysqlQuery(const Request& request) : Query(request) {
    if (connection_ == nullptr) throw std::bad_alloc();
    const MysqlSettings settings = MysqlSettings::resolve(request.url);
    configure(settings);
    configure_tls(settings);
    connect(settings);
    run("SET NAMES utf8mb4");
    // Reading may pause for a spill or a slow consumer. A server's default row limit would
    // truncate the result without a warning.
    run("SET SESSION net_write_timeout = 86400, sql_select_limit = 18446744073709551615, "
        "sql_notes = 0");
    // Some servers restrict this variable. `check_warnings` detects an incomplete list.
    try_run(str_format("SET SESSION max_error_count = {}", max_warning_count));
    run("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
    run("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    run(request.sql);
    if (api_.mysql_field_count(connection_) == 0) fail_not_a_query();
    open_result();
    while (const MYSQL_FIELD* field = api_.mysql_fetch_field(result_.get())) {
      add_column({field->name, field->name_length}, is_json_field(*field));
    }
  }

  /// Shuts the socket down, because freeing an unfinished result would read all its rows.
  ~MysqlQuery() override {
    if (result_) shutdown_guard_->shut_down();
  }

  bool fetch() override {
    row_ = api_.mysql_fetch_row(result_.get());
    if (row_ != nullptr) return true;
    // The client reports an oversized packet as a lost connection, but with `net.error` 1, not 2.
    if (api_.mysql_errno(connection_) != 0 && connection_->net.error == 1) fail_row_too_long();
    if (api_.mysql_errno(connection_) != 0) fail_with_client_error();
    result_.reset();
    unsigned warning_count = api_.mysql_warning_count(connection_);
    // A procedure's rows are followed by its status, or by a second result, which is an error.
    for (int status = 0; (status = api_.mysql_next_result(connection_)) >= 0;) {
      if (status > 0) fail_with_client_error();
      if (api_.mysql_field_count(connection_) > 0) fail_not_a_query();
      warning_count = std::max(warning_count, api_.mysql_warning_count(connection_));
    }
    if (warning_count > 0) check_warnings(warning_count);
    return false;
  }

  std::string_view value(std::size_t column) override {
    return {row_[column], api_.mysql_fetch_lengths(result_.get())[column]};
  }

 private:
  using SslMode = MysqlSettings::SslMode;

  template <class Value>
  void set_client_option(mysql_option option, Value value) {
    api_.mysql_options(connection_, option, &value);
  }

  /// Reconnection and multiple statements stay disabled, whatever the option files say.
  void configure(const MysqlSettings& settings) {
    static constexpr auto string_options =
        std::to_array<std::pair<std::string_view, mysql_option>>({
            {"bind-address", MYSQL_OPT_BIND},
            {"default-auth", MYSQL_DEFAULT_AUTH},
            {"init-command", MYSQL_INIT_COMMAND},
            {"plugin-dir", MYSQL_PLUGIN_DIR},
            {"restricted-auth", MARIADB_OPT_RESTRICTED_AUTH},
            {"server-public-key", MYSQL_SERVER_PUBLIC_KEY},
            {"ssl-ca", MYSQL_OPT_SSL_CA},
            {"ssl-capath", MYSQL_OPT_SSL_CAPATH},
            {"ssl-cert", MYSQL_OPT_SSL_CERT},
            {"ssl-cipher", MYSQL_OPT_SSL_CIPHER},
            {"ssl-crl", MYSQL_OPT_SSL_CRL},
            {"ssl-crlpath", MYSQL_OPT_SSL_CRLPATH},
            {"ssl-fp", MARIADB_OPT_TLS_PEER_FP},
            {"ssl-fp-list", MARIADB_OPT_TLS_PEER_FP_LIST},
            {"ssl-key", MYSQL_OPT_SSL_KEY},
            {"ssl-passphrase", MARIADB_OPT_TLS_PASSPHRASE},
            {"tls-version", MARIADB_OPT_TLS_VERSION},
        });
    for (const auto& [name, option] : string_options) {
      if (const char* text = settings.find(name)) api_.mysql_options(connection_, option, text);
    }
    if (const char* seconds = settings.find("connect-timeout")) {
      set_client_option(MYSQL_OPT_CONNECT_TIMEOUT,
                        static_cast<unsigned>(parse_count("connect-timeout in a MySQL option file",
                                                          seconds, 0, 31'536'000)));
    }
    if (settings.find_flag("compress") == true) set_client_option(MYSQL_OPT_COMPRESS, my_bool{1});
    if (settings.find_flag("secure-auth") == true) set_client_option(MYSQL_SECURE_AUTH, my_bool{1});
    // Otherwise "localhost" selects the Unix socket, and the port is ignored.
    if (const char* protocol = settings.find("protocol");
        protocol != nullptr && equal_ignoring_case(protocol, "tcp")) {
      set_client_option(MYSQL_OPT_PROTOCOL, unsigned{MYSQL_PROTOCOL_TCP});
    }
    api_.mysql_options(connection_, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    set_client_option(MYSQL_OPT_LOCAL_INFILE, 0U);
    set_client_option(MYSQL_OPT_MAX_ALLOWED_PACKET,
                      row_limit_ + 64 * kib);  // Allows for the length prefixes.
  }

  /// The client library verifies the certificate chain whenever it is given a CA.
  void configure_tls(const MysqlSettings& settings) {
    const SslMode mode = settings.ssl_mode;
    const bool has_ca =
        settings.find("ssl-ca") != nullptr || settings.find("ssl-capath") != nullptr;
    const bool verifies =
        mode == SslMode::verify_identity || (mode == SslMode::verify_ca && !has_ca);
    set_client_option(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, static_cast<my_bool>(verifies));
    // Despite its name, this option falls back to plaintext if the server has no TLS.
    set_client_option(MYSQL_OPT_SSL_ENFORCE, static_cast<my_bool>(mode != SslMode::disabled));
    // With a fingerprint set, the library rejects such a server before it sends credentials. An
    // empty fingerprint is not compared.
    if (mode >= SslMode::required && settings.find("ssl-fp") == nullptr) {
      api_.mysql_options(connection_, MARIADB_OPT_TLS_PEER_FP, "");
    }
  }

  /// The client library takes unset values from MYSQL_PWD and its other environment variables.
  void connect(const MysqlSettings& settings) {
    const char* const port_text = settings.find("port");
    const auto port = static_cast<unsigned>(
        port_text == nullptr ? 0 : parse_count("the port in `db`", port_text, 1, 65535));
    call_until_stopped(
        [connection = owner_, settings, port] {
          get_mysql_client().mysql_real_connect(connection.get(), settings.find("host"),
                                                settings.find("user"), settings.find("password"),
                                                settings.find("database"), port,
                                                settings.find("socket"), 0);
        },
        stop_);
    if (api_.mysql_errno(connection_) != 0) fail_with_client_error();
    if (settings.ssl_mode >= SslMode::required &&
        api_.mysql_get_ssl_cipher(connection_) == nullptr) {
      fail_with("ssl-mode requires TLS, but the connection is not encrypted");
    }
    shutdown_guard_.emplace(api_.mysql_get_socket(connection_), stop_);
  }

  /// Fails unless all `warning_count` warnings of the query are harmless.
  void check_warnings(unsigned warning_count) {
    run("SHOW WARNINGS");
    open_result();
    unsigned listed_count = 0;
    for (; MYSQL_ROW warning = api_.mysql_fetch_row(result_.get()); ++listed_count) {
      const std::string_view code = warning[1];
      if (is_harmless_warning(code, warning[2])) continue;
      fail_with(str_format(
          "the result may be incomplete: {} (warning {}); {}", warning[2], code,
          code == "1260"
              ? "raise the server's group_concat_max_len, or select the rows without grouping"
              : "change `query` so that it does not cause this warning"));
    }
    if (api_.mysql_errno(connection_) != 0) fail_with_client_error();
    result_.reset();
    if (listed_count < warning_count || warning_count >= max_warning_count) {
      fail_with(
          str_format("the result may be incomplete: the server lists only {} of the query's "
                     "warnings; change `query` so that it causes none",
                     listed_count));
    }
  }

  void open_result() {
    result_.reset(api_.mysql_use_result(connection_));
    if (!result_) fail_with_client_error();
  }

  bool try_run(std::string_view sql) {
    return api_.mysql_real_query(connection_, sql.data(), sql.size()) == 0;
  }

  void run(std::string_view sql) {
    if (!try_run(sql)) fail_with_client_error();
  }

  [[noreturn]] void fail_with_client_error() const { fail_with(api_.mysql_error(connection_)); }

  const MysqlClient& api_ = get_mysql_client();
  std::optional<SocketShutdownGuard> shutdown_guard_;
  MYSQL* connection_ = api_.mysql_init(nullptr);
  std::shared_ptr<MYSQL> owner_{connection_, api_.mysql_close};
  std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result_{nullptr, api_.mysql_free_result};
  MYSQL_ROW row_ = nullptr;
};

}  // namespace

std::unique_ptr<Query> query_mysql(const Query::Request& request) {
  return std::make_unique<MysqlQuery>(request);
}

}  // namespace millrace
