#include "io/glob.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/messages.h"
#include "io/local_directory.h"
#include "io/local_file.h"

namespace millrace {
namespace {

constexpr std::size_t max_brace_alternatives = 100'000;

/// Expands the innermost group, and recurses.
void expand_brace_groups(std::string_view pattern, std::size_t& count,
                         const std::function<void(std::string_view)>& on_pattern) {
  const std::size_t close = pattern.find('}');
  const std::size_t open = close == pattern.npos ? pattern.npos : pattern.rfind('{', close);
  if (open == pattern.npos || pattern[close - 1] == '\\') {
    if (++count > max_brace_alternatives) {
      fail(Error::Kind::usage, "a pattern has more than {} alternatives", max_brace_alternatives);
    }
    return on_pattern(pattern);
  }
  for (std::size_t begin = open + 1, end = 0; begin <= close; begin = end + 1) {
    end = pattern.find_first_of(",}", begin);
    expand_brace_groups(str_format("{}{}{}", pattern.substr(0, open),
                                   pattern.substr(begin, end - begin), pattern.substr(close + 1)),
                        count, on_pattern);
  }
}

class GlobMatcher {
 public:
  explicit GlobMatcher(const GlobOptions& options) : options_(options) {}

  /// Adds the paths that start with the literal `prefix` and continue as `pattern`.
  void match(std::string prefix, std::string_view pattern) {
    // Components without wildcards need no directory listing, nor the permission for one.
    std::size_t literal_size = 0;
    std::size_t prefix_size = prefix.size();
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (std::string_view("*?[").contains(pattern[i])) {
        prefix.resize(prefix_size);
        return match_entries(prefix, pattern.substr(literal_size));
      }
      if (pattern[i] == '\\' && i + 1 < pattern.size()) ++i;
      prefix += pattern[i];
      if (pattern[i] != '/') continue;
      literal_size = i + 1;
      prefix_size = prefix.size();
    }
    struct stat status{};
    if (::lstat(prefix.c_str(), &status) != 0) return handle_errno(prefix);
    add_path(std::move(prefix));
  }

  std::vector<std::string> paths;

 private:
  void match_entries(const std::string& directory, std::string_view pattern) {
    const std::string component(pattern.substr(0, pattern.find('/')));
    const std::string_view remainder = pattern.substr(component.size());
    const std::string listed_path = directory.empty() ? "." : directory;
    const auto on_entry = [&](const char* name, unsigned char /*type*/) {
      const int flags = name[0] == '.' && options_.wildcard_matches_dot_name(name) ? 0 : FNM_PERIOD;
      if (::fnmatch(component.c_str(), name, flags) != 0) return;
      remainder.empty() ? add_path(directory + name) : match(directory + name, remainder);
    };
    if (!for_each_directory_entry(listed_path, on_entry)) handle_errno(listed_path);
  }

  void add_path(std::string path) {
    options_.reserve_memory(3 * sizeof path + path.capacity());
    paths.push_back(std::move(path));
  }

  void handle_errno(const std::string& path) const {
    if (errno == EACCES) return options_.on_unreadable(path);
    if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP) {
      fail_system_call(Error::Kind::input, "read", path);
    }
  }

  const GlobOptions& options_;
};

}  // namespace

void expand_braces(std::string_view pattern,
                   const std::function<void(std::string_view)>& on_pattern) {
  std::size_t count = 0;
  expand_brace_groups(pattern, count, on_pattern);
}

std::vector<std::string> glob_local_paths(const std::string& pattern, const GlobOptions& options) {
  GlobMatcher matcher(options);
  matcher.match("", pattern);
  std::ranges::sort(matcher.paths);
  return std::move(matcher.paths);
}

}  // namespace millrace
