#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <millrace/detail/export.h>

namespace millrace {

/// A job's settings, as `-D KEY=VALUE` gives them: Hadoop's Configuration.
/// Threads may read one at once. A value of the wrong form throws Error(usage), naming the key.
class MILLRACE_API Config {
 public:
  using Map = std::map<std::string, std::string, std::less<>>;

  void set(std::string key, std::string value) { values_[std::move(key)] = std::move(value); }

  /// The returned views are valid until the key is set again.
  std::optional<std::string_view> find(std::string_view key) const;
  std::string_view text(std::string_view key, std::string_view fallback = {}) const;

  std::int64_t integer(std::string_view key, std::int64_t fallback) const;
  double real(std::string_view key, double fallback) const;

  /// "true" or "false", in any letter case.
  bool flag(std::string_view key, bool fallback = false) const;

  const Map& all() const { return values_; }

 private:
  Map values_;
};

}  // namespace millrace
