#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "engine/input/name_filter.h"
#include "engine/input/skip_policy.h"

namespace millrace {

/// Applies the rules of a directory listing to the members of an archive.
class MemberFilter {
 public:
  MemberFilter(FileSystem& files, const InputOptions& options)
      : options_(options),
        policy_(files, options),
        include_(options.include),
        exclude_(options.exclude),
        pre_glob_(options.pre_glob) {}

  struct Decision {
    std::optional<SkipReason> skip_reason;
    bool is_included = false;  ///< Whether `include` matches the member or a directory above it.
  };

  /// `path` is ARCHIVE!/MEMBER, and the member's name starts at `name_offset`. `is_included`
  /// applies to the archive. `get_prefix` returns the member's first bytes.
  Decision decide(const std::string& path, std::size_t name_offset, bool is_included,
                  const std::function<std::string_view()>& get_prefix) const;

  bool matches_pre_glob(const std::string& path) const { return pre_glob_.matches(path); }

 private:
  const InputOptions& options_;
  SkipPolicy policy_;
  NameFilter include_;
  NameFilter exclude_;
  NameFilter pre_glob_;
};

}  // namespace millrace
