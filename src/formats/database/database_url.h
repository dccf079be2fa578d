#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace millrace {

/// A parsed `sqlite:PATH`, `postgresql://…` or `mysql://…`. The password is passed to clients
/// separately, because their error messages echo a URL that they cannot parse.
struct DatabaseUrl {
  enum class System { sqlite, postgresql, mysql };

  System system = System::sqlite;
  std::string host;  ///< Empty for the client's default. PostgreSQL accepts a list.
  std::string port;
  std::string database;  ///< For SQLite, the path.
  std::string user;
  std::string password;
  std::vector<std::pair<std::string, std::string>> parameters;

  /// The name in results and messages: the URL without its password and parameters.
  std::string display_name;

  /// Whether `text` starts with the URL scheme of a database server.
  static bool is_server_url(std::string_view text);

  /// Errors never quote `url`.
  static DatabaseUrl parse(std::string_view url);
};

}  // namespace millrace
