// The settings of a MySQL connection, merged from its URL and the option files. The client library
// can read option files itself, but it lets them override the caller and it ignores ssl-mode.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/database/database_url.h"

namespace millrace {

/// Values by canonical option name, such as "ssl-ca".
using MysqlOptions = std::map<std::string, std::string, std::less<>>;

struct MysqlSettings {
  /// In ascending order of strictness.
  enum class SslMode { disabled, preferred, required, verify_ca, verify_identity };

  /// Reads the option files, and overrides their values with those of `url`.
  static MysqlSettings resolve(const DatabaseUrl& url);

  /// Returns the value of option `name`, or null if it is unset or empty.
  const char* find(std::string_view name) const;

  /// Returns the value of the boolean option `name`, or nullopt if it is unset.
  std::optional<bool> find_flag(std::string_view name) const;

  MysqlOptions options;
  SslMode ssl_mode = SslMode::preferred;
};

/// Called for an `!include` or `!includedir` directive.
using MysqlIncludeHandler = std::function<void(const std::string& path, bool is_directory)>;

/// Stores the client groups of the option file `text` in `options`. Errors name `path`.
void parse_mysql_options(std::string_view text, const std::string& path, MysqlOptions& options,
                         const MysqlIncludeHandler& on_include);

}  // namespace millrace
