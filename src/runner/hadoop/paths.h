#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace millrace::hadoop {

/// Whether a path is a URL, such as hdfs://host/in or s3a://bucket/in.
inline bool has_scheme(std::string_view path) {
  // Hadoop writes one slash where there is no host, which only these schemes can do without.
  if (path.starts_with("hdfs:/") || path.starts_with("viewfs:/") || path.starts_with("file:/")) {
    return true;
  }
  const std::string_view scheme = path.substr(0, path.find("://"));
  return !scheme.empty() && scheme.size() != path.size() &&
         std::ranges::all_of(scheme, [](unsigned char byte) { return std::isalnum(byte) != 0; });
}

}  // namespace millrace::hadoop
