#include "formats/database/database_url.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/messages.h"
#include "base/unicode/ascii.h"

namespace millrace {
namespace {

constexpr std::size_t npos = std::string_view::npos;

[[noreturn]] void throw_url_error(std::string_view reason) {
  fail(Error::Kind::usage,
       "`db`: {}; write sqlite:PATH, postgresql://USER@HOST:PORT/DATABASE or "
       "mysql://USER@HOST:PORT/DATABASE",
       reason);
}

/// Returns the prefix of `text` before the first `separator`, and removes both from `text`.
std::string_view consume_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

bool is_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == npos;
}

/// A percent sign without two hexadecimal digits is literal.
std::string percent_decode(std::string_view text) {
  std::string out;
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const char* const digits = text.data() + offset + 1;
    unsigned char byte = 0;
    const bool is_escape = text[offset] == '%' && offset + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    out += is_escape ? static_cast<char>(byte) : text[offset];
    if (is_escape) offset += 2;
  }
  return out;
}

/// Returns the offset of the "@" after the user and password, or npos. Passwords often contain
/// unescaped "@", "/" and "?", so this is the last "@" that is not clearly inside the parameters.
std::size_t find_credentials_end(std::string_view text) {
  for (std::size_t query = text.find('?'); query != npos; query = text.find('?', query + 1)) {
    const std::size_t offset = text.rfind('@', query);
    const std::string_view location = text.substr(0, query).substr(offset + 1);
    const std::string_view address = location.substr(0, location.find('/'));
    const std::size_t colon = address.rfind(':');
    const bool is_address = colon == npos || address.ends_with(']') ||
                            (!address.ends_with(':') && is_digits(address.substr(colon + 1)));
    if (is_address && text.find('=', query) < text.find('@', query)) return offset;
  }
  return text.rfind('@');
}

void parse_addresses(std::string_view addresses, DatabaseUrl& url) {
  for (std::string_view comma; !addresses.empty(); comma = ",") {
    std::string_view address = consume_until(addresses, ',');
    const bool is_bracketed = address.starts_with('[');
    const std::string_view host =
        is_bracketed ? consume_until(address, ']').substr(1) : consume_until(address, ':');
    if (is_bracketed && address.starts_with(':')) address.remove_prefix(1);
    if (!is_digits(address)) throw_url_error("the port is not a number");
    url.host.append(comma).append(percent_decode(host));
    url.port.append(comma).append(address);
  }
}

void parse_parameters(std::string_view query, DatabaseUrl& url) {
  while (!query.empty()) {
    std::string_view value = consume_until(query, '&');
    if (value.find('=') == npos) throw_url_error("a parameter has no \"=\" (write %26 for \"&\")");
    const std::string key = percent_decode(consume_until(value, '='));
    // A password inside another value would leak: clients echo invalid values in errors, and
    // servers echo the user.
    if (key != "password" && value.find("password=") != npos) {
      throw_url_error("parameters must be separated by \"&\"");
    }
    if (key == "user") {
      url.user = percent_decode(value);
    } else if (key == "password") {
      url.password = percent_decode(value);
    } else {
      url.parameters.emplace_back(key, percent_decode(value));
    }
  }
}

DatabaseUrl::System parse_scheme(std::string_view scheme) {
  const auto is = [&](std::string_view name) { return equal_ignoring_case(scheme, name); };
  if (is("sqlite") || is("sqlite3")) return DatabaseUrl::System::sqlite;
  if (is("postgresql") || is("postgres")) return DatabaseUrl::System::postgresql;
  if (is("mysql") || is("mariadb")) return DatabaseUrl::System::mysql;
  throw_url_error("unknown kind of database");
}

}  // namespace

bool DatabaseUrl::is_server_url(std::string_view text) {
  const std::size_t slashes = text.find("://");
  if (slashes == npos) return false;
  // Drivers extend the scheme, as in "jdbc:mysql" and "postgresql+psycopg".
  std::string scheme(text.substr(0, slashes));
  std::ranges::transform(scheme, scheme.begin(), ascii_lower);
  return std::ranges::any_of(std::array{"jdbc:", "postgres", "mysql", "mariadb"},
                             [&](const char* name) { return scheme.starts_with(name); });
}

DatabaseUrl DatabaseUrl::parse(std::string_view url) {
  if (url.starts_with("jdbc:")) consume_until(url, ':');
  const std::string_view scheme = consume_until(url, ':');
  DatabaseUrl parsed;
  parsed.system = parse_scheme(scheme);
  const bool has_slashes = url.starts_with("//");
  if (has_slashes) url.remove_prefix(2);
  if (parsed.system == System::sqlite) {
    if (url.empty()) throw_url_error("the path is missing");
    parsed.database = url;
    parsed.display_name = "sqlite:" + parsed.database;
    return parsed;
  }
  if (!has_slashes) throw_url_error("\"//\" is missing");

  const std::size_t offset = find_credentials_end(url);
  std::string_view credentials = url.substr(0, offset == npos ? 0 : offset);
  url.remove_prefix(offset + 1);
  const std::string_view user = consume_until(credentials, ':');
  parsed.user = percent_decode(user);
  parsed.password = percent_decode(credentials);

  std::string_view location = consume_until(url, '?');
  if (location.find('=') != npos) throw_url_error("parameters must follow a \"?\"");
  parsed.display_name = str_format("{}://{}{}{}", scheme, user, user.empty() ? "" : "@", location);
  parse_addresses(consume_until(location, '/'), parsed);
  parsed.database = percent_decode(location);
  parse_parameters(url, parsed);
  return parsed;
}

}  // namespace millrace
