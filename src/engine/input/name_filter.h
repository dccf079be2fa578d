#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// The patterns of `InputOptions::include` or `exclude`: `*`, `?`, `[a-z]` and `{a,b}`.
class NameFilter {
 public:
  explicit NameFilter(std::span<const std::string> patterns);

  bool empty() const { return patterns_.empty(); }

  /// A pattern without a slash is matched against the last component of `path`. One with a slash is
  /// matched against any trailing components, and its `*` may span directories.
  bool matches(const std::string& path) const;

 private:
  void add_pattern(std::string_view pattern);

  std::vector<std::string> patterns_;
};

}  // namespace millrace
