#include "engine/input/name_filter.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/messages.h"
#include "io/glob.h"

namespace millrace {
namespace {

constexpr std::size_t max_patterns = 100'000;

bool matches_path_suffix(const std::string& pattern, const std::string& path) {
  const bool has_slash = pattern.find('/') != std::string_view::npos;
  for (std::size_t start = has_slash ? 0 : path.rfind('/') + 1;;) {
    if (::fnmatch(pattern.c_str(), path.c_str() + start, 0) == 0) return true;
    start = path.find('/', start) + 1;
    if (start == 0) return false;
  }
}

}  // namespace

NameFilter::NameFilter(std::span<const std::string> patterns) {
  for (const std::string& pattern : patterns) {
    expand_braces(pattern, [this](std::string_view alternative) { add_pattern(alternative); });
  }
}

void NameFilter::add_pattern(std::string_view pattern) {
  while (pattern.starts_with("./") || pattern.starts_with("**/")) {
    pattern.remove_prefix(pattern.find('/') + 1);
  }
  while (pattern.ends_with('/')) pattern.remove_suffix(1);
  // "a/**/b" also means "a/b".
  if (const std::size_t globstar_offset = pattern.find("/**/");
      globstar_offset != std::string_view::npos) {
    add_pattern(str_format("{}/{}", pattern.substr(0, globstar_offset),
                           pattern.substr(globstar_offset + 4)));
    return add_pattern(str_format("{}/*/{}", pattern.substr(0, globstar_offset),
                                  pattern.substr(globstar_offset + 4)));
  }
  if (patterns_.size() == max_patterns) {
    fail(Error::Kind::usage, "`include` and `exclude` take at most {} patterns", max_patterns);
  }
  patterns_.emplace_back(pattern);
}

bool NameFilter::matches(const std::string& path) const {
  return std::ranges::any_of(
      patterns_, [&](const std::string& pattern) { return matches_path_suffix(pattern, path); });
}

}  // namespace millrace
