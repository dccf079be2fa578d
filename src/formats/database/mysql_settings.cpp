#include "formats/database/mysql_settings.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"

namespace millrace {
namespace {

using SslMode = MysqlSettings::SslMode;

constexpr int max_include_depth = 10;

std::string_view trim_option_text(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> candidates) {
  return std::ranges::any_of(
      candidates, [&](std::string_view candidate) { return equal_ignoring_case(text, candidate); });
}

bool is_false_flag(std::string_view value) {
  return is_any_of(value, {"0", "off", "false"});
}

/// Removes a trailing comment: a "#" that follows whitespace and is outside quotes.
std::string_view strip_option_comment(std::string_view line) {
  char quote = 0;
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (line[i] == '\\') {
      ++i;
    } else if (quote != 0) {
      if (line[i] == quote) quote = 0;
    } else if (line[i] == '"' || line[i] == '\'') {
      quote = line[i];
    } else if (line[i] == '#' && (line[i - 1] == ' ' || line[i - 1] == '\t')) {
      return trim_option_text(line.substr(0, i));
    }
  }
  return line;
}

/// Removes enclosing quotes and decodes escapes. An unknown escape keeps its backslash.
std::string unquote_option_value(std::string_view text) {
  if (text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.ends_with(text[0])) {
    text = text.substr(1, text.size() - 2);
  }
  constexpr std::string_view escapes = "btnrs\\\"'";
  constexpr std::string_view characters = "\b\t\n\r \\\"'";
  std::string value;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '\\' && i + 1 < text.size() && escapes.contains(text[i + 1]);
    value += is_escape ? characters[escapes.find(text[++i])] : text[i];
  }
  return value;
}

/// Stores `value` under the canonical form of `spelled_name`.
void set_option(MysqlOptions& options, std::string_view spelled_name, std::string value) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 9> aliases{{
      {"db", "database"},
      {"passwd", "password"},
      {"servername", "host"},
      {"ssl-enforce", "ssl"},
      {"ssl-fplist", "ssl-fp-list"},
      {"ssl-verify-peer", "ssl-verify-server-cert"},
      {"ssl-version", "tls-version"},
      {"timeout", "connect-timeout"},
      {"unix-socket", "socket"},
  }};
  std::string name;
  for (const char byte : spelled_name) name += byte == '_' ? '-' : ascii_lower(byte);
  for (const std::string_view prefix : {"loose-", "enable-", "skip-", "disable-"}) {
    if (!name.starts_with(prefix)) continue;
    name.erase(0, prefix.size());
    if (prefix == "skip-" || prefix == "disable-") value = "0";
  }
  if (name.starts_with("tls-")) name.replace(0, 3, "ssl");
  for (const auto& [alias, canonical_name] : aliases) {
    if (name == alias) name = canonical_name;
  }
  // A later `ssl` overrides only an earlier mode that contradicts it.
  if (const auto mode = options.find("ssl-mode"); name == "ssl" && mode != options.end()) {
    const bool disables = is_false_flag(value);
    if (disables || is_any_of(mode->second, {"DISABLED", "PREFERRED"})) options.erase(mode);
  }
  options[name] = std::move(value);
}

/// Returns false, with errno set, if `path` cannot be read.
bool read_option_file(const std::string& path, MysqlOptions& options, int depth = 0) {
  if (depth > max_include_depth) {
    fail(Error::Kind::input, "{}: option files are included more than {} levels deep", path,
         max_include_depth);
  }
  std::ifstream file(path);
  if (file.peek(); file.fail()) return false;
  std::ostringstream text;
  text << file.rdbuf();
  parse_mysql_options(
      text.view(), path, options, [&](const std::string& target, bool is_directory) {
        std::set<std::string> paths;
        if (is_directory) {
          std::error_code ignored;
          for (const auto& entry : std::filesystem::directory_iterator(target, ignored)) {
            if (entry.path().extension() == ".cnf") paths.insert(entry.path().string());
          }
        } else {
          paths.insert(target);
        }
        // System files often include ones that only root can read.
        for (const std::string& included : paths) read_option_file(included, options, depth + 1);
      });
  return true;
}

MysqlOptions read_option_files(const char* defaults_file) {
  MysqlOptions options;
  if (defaults_file != nullptr) {
    if (read_option_file(defaults_file, options)) return options;
    fail(Error::Kind::input, "`db`: cannot read defaults-file {}: {}", defaults_file,
         describe_errno(errno));
  }
  read_option_file("/etc/my.cnf", options);
  read_option_file("/etc/mysql/my.cnf", options);
  const char* server_home = std::getenv("MARIADB_HOME");
  if (server_home == nullptr) server_home = std::getenv("MYSQL_HOME");
  if (server_home != nullptr) read_option_file(std::string(server_home) + "/my.cnf", options);
  if (const char* home = std::getenv("HOME")) {
    read_option_file(std::string(home) + "/.my.cnf", options);
  }
  return options;
}

MysqlOptions get_url_options(const DatabaseUrl& url) {
  MysqlOptions options;
  for (const auto& [name, value] : url.parameters) {
    if (!is_any_of(name,
                   {"socket", "defaults-file", "ssl-mode", "ssl-ca", "ssl-cert", "ssl-key"})) {
      fail(Error::Kind::usage,
           "`db`: unknown parameter \"{}\"; MySQL URLs take user, password, socket, "
           "defaults-file, ssl-mode, ssl-ca, ssl-cert and ssl-key",
           escape_control_characters(name));
    }
    const std::size_t option_count = options.size();
    set_option(options, name, value);
    if (value.empty() || options.size() == option_count) {
      fail(Error::Kind::usage, "`db`: give parameter \"{}\" once, with a value", name);
    }
  }
  options.insert({{"host", url.host},
                  {"port", url.port},
                  {"database", url.database},
                  {"user", url.user},
                  {"password", url.password}});
  std::erase_if(options, [](const auto& option) { return option.second.empty(); });

  // The URL's address also fixes the transport, so that no option file can select another server.
  const bool is_localhost = url.host.empty() || url.host == "localhost";
  if (options.contains("socket")) {
    if (!is_localhost) {
      fail(Error::Kind::usage,
           "`db` names both a host and a socket; remove one, or use the host localhost");
    }
    options.insert({{"host", "localhost"}, {"protocol", "socket"}});
  } else if (!is_localhost || !url.port.empty()) {
    options["protocol"] = "tcp";
  }
  return options;
}

SslMode parse_ssl_mode(std::string name) {
  constexpr std::array names{"DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"};
  std::ranges::replace(name, '-', '_');
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (equal_ignoring_case(name, names[i])) return static_cast<SslMode>(i);
  }
  fail(Error::Kind::usage,
       "`db`: unknown ssl-mode \"{}\" in the URL or an option file; use DISABLED, PREFERRED, "
       "REQUIRED, VERIFY_CA or VERIFY_IDENTITY",
       escape_control_characters(name));
}

/// Returns the mode that the option files state, or that their other TLS options imply.
SslMode get_option_file_ssl_mode(const MysqlSettings& files) {
  const auto has = [&](std::string_view name) { return files.find(name) != nullptr; };
  const bool verifies_identity = files.find_flag("ssl-verify-server-cert") == true;
  if (has("ssl-mode")) {
    const SslMode mode = parse_ssl_mode(files.find("ssl-mode"));
    return verifies_identity && mode != SslMode::disabled ? SslMode::verify_identity : mode;
  }
  if (files.find_flag("ssl") == false) return SslMode::disabled;
  if (verifies_identity) return SslMode::verify_identity;
  if (has("ssl-ca") || has("ssl-capath")) return SslMode::verify_ca;
  constexpr std::array demands{"ssl", "ssl-cert", "ssl-key", "ssl-cipher", "ssl-fp", "ssl-fp-list"};
  return std::ranges::any_of(demands, has) ? SslMode::required : SslMode::preferred;
}

}  // namespace

void parse_mysql_options(std::string_view text, const std::string& path, MysqlOptions& options,
                         const MysqlIncludeHandler& on_include) {
  if (text.starts_with(utf8_byte_order_mark)) text.remove_prefix(utf8_byte_order_mark.size());
  std::optional<bool> in_client_group;
  for (std::size_t line_number = 1; !text.empty(); ++line_number) {
    const std::size_t line_size = std::min(text.find('\n'), text.size());
    const std::string_view line = strip_option_comment(trim_option_text(text.substr(0, line_size)));
    text.remove_prefix(std::min(line_size + 1, text.size()));
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (line.starts_with("!include")) {
      const bool is_directory = line.starts_with("!includedir");
      const std::size_t path_offset = std::min(line.find_first_of(" \t"), line.size());
      on_include(std::string(trim_option_text(line.substr(path_offset))), is_directory);
    } else if (line[0] == '[' && line.contains(']')) {
      in_client_group = is_any_of(trim_option_text(line.substr(1, line.find(']') - 1)),
                                  {"client", "client-server", "client-mariadb"});
    } else if (line[0] == '[' || !in_client_group) {
      fail(Error::Kind::input, "{}:{}: expected a group header, such as [client]", path,
           line_number);
    } else if (*in_client_group && line.contains('=')) {
      const std::size_t equals = line.find('=');
      set_option(options, trim_option_text(line.substr(0, equals)),
                 unquote_option_value(trim_option_text(line.substr(equals + 1))));
    } else if (*in_client_group && line != "password") {  // That alone requests a prompt.
      set_option(options, line, "1");
    }
  }
}

MysqlSettings MysqlSettings::resolve(const DatabaseUrl& url) {
  MysqlSettings settings{.options = get_url_options(url)};
  MysqlSettings files{.options = read_option_files(settings.find("defaults-file"))};
  if (files.find("connection") != nullptr) {
    fail(Error::Kind::usage,
         "`db`: the option \"connection\" in a MySQL option file is not supported; "
         "write its parts as separate options");
  }
  if (const char* const mode = settings.find("ssl-mode")) {
    settings.ssl_mode = parse_ssl_mode(mode);
  } else if (settings.options.contains("ssl-ca")) {
    settings.ssl_mode = SslMode::verify_identity;
  } else {
    settings.ssl_mode = get_option_file_ssl_mode(files);
    if (settings.options.contains("ssl-cert") || settings.options.contains("ssl-key")) {
      settings.ssl_mode = std::max(settings.ssl_mode, SslMode::required);
    }
  }
  // A second set of trusted certificates would accept servers that the URL's set rejects.
  if (settings.options.contains("ssl-ca")) files.options.erase("ssl-capath");
  settings.options.merge(files.options);
  if (settings.ssl_mode == SslMode::disabled) {
    // The client library enables TLS if any of these is set.
    std::erase_if(settings.options,
                  [](const auto& option) { return option.first.starts_with("ssl"); });
  }
  return settings;
}

const char* MysqlSettings::find(std::string_view name) const {
  const auto option = options.find(name);
  return option == options.end() || option->second.empty() ? nullptr : option->second.c_str();
}

std::optional<bool> MysqlSettings::find_flag(std::string_view name) const {
  const char* const value = find(name);
  return value == nullptr ? std::nullopt : std::optional(!is_false_flag(value));
}

}  // namespace millrace
