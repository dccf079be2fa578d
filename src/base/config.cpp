#include <millrace/config.h>

#include <strings.h>

#include <charconv>

#include "base/messages.h"

namespace millrace {
namespace {

template <class Number>
Number parse(const Config& config, std::string_view key, Number fallback, std::string_view form) {
  const auto text = config.find(key);
  if (!text) return fallback;
  Number number{};
  const auto [rest, error] = std::from_chars(text->begin(), text->end(), number);
  if (error != std::errc() || rest != text->end()) {
    fail(Error::Kind::usage, "the setting {} takes {}, not '{}'", key, form, *text);
  }
  return number;
}

}  // namespace

std::optional<std::string_view> Config::find(std::string_view key) const {
  const auto found = values_.find(key);
  if (found == values_.end()) return std::nullopt;
  return found->second;
}

std::string_view Config::text(std::string_view key, std::string_view fallback) const {
  return find(key).value_or(fallback);
}

std::int64_t Config::integer(std::string_view key, std::int64_t fallback) const {
  return parse(*this, key, fallback, "a whole number");
}

double Config::real(std::string_view key, double fallback) const {
  return parse(*this, key, fallback, "a number");
}

bool Config::flag(std::string_view key, bool fallback) const {
  const std::string value(text(key, fallback ? "true" : "false"));
  if (::strcasecmp(value.c_str(), "true") == 0) return true;
  if (::strcasecmp(value.c_str(), "false") == 0) return false;
  fail(Error::Kind::usage, "the setting {} takes true or false, not '{}'", key, value);
}

}  // namespace millrace
