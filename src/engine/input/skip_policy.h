#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <millrace/input_options.h>

#include "io/file_system.h"

namespace millrace {

/// Why a file or directory is not read.
enum class SkipReason {
  hidden,
  marker,
  excluded,
  not_included,
  subdirectory,
  unreadable,
  not_regular,
  duplicate,
  output,
  link,     ///< In an archive, which also holds the target or does not hold its text at all.
  special,  ///< A pipe or device in an archive, which has no data.
};

struct SkipReasonInfo {
  std::string_view name;  ///< In messages and in the counter "Files skipped (NAME)".

  /// False if the options omit the file, if it is metadata, or if it was read under another name.
  bool leaves_text_unread;
};

/// Indexed by SkipReason.
inline constexpr auto skip_reasons = std::to_array<SkipReasonInfo>({
    {"hidden", false},
    {"marker", false},
    {"excluded", false},
    {"not included", false},
    {"subdirectory", false},
    {"unreadable", true},
    {"not regular", true},
    {"duplicate", false},
    {"output", false},
    {"link", false},
    {"special", false},
});

/// The counters of the members of archives, which are known only when the tasks have read them.
inline constexpr std::string_view members_read_counter = "Members read";
std::string get_skipped_members_counter(SkipReason reason);

/// Decides which names `InputOptions::listing` and `InputOptions::hidden` skip.
class SkipPolicy {
 public:
  SkipPolicy(FileSystem& files, const InputOptions& options) : files_(files), options_(options) {}

  /// Returns `hidden`, `marker` or nothing. The first `root_size` bytes of `path` name the highest
  /// directory in which a _SUCCESS file affects it.
  std::optional<SkipReason> get_skip_reason(std::string_view path, std::size_t root_size) const;

  /// The same for one component of a member's name. `get_prefix` returns the member's first bytes,
  /// and is null for a directory.
  std::optional<SkipReason> get_member_skip_reason(
      std::string_view name, const std::function<std::string_view()>* get_prefix) const;

  /// Whether a name that starts with a dot is read.
  bool reads_dot_name(std::string_view name) const;

 private:
  bool is_success_marker(const std::string& path) const;
  bool has_signature(std::string_view path, std::string_view signature) const;
  bool is_in_job_output(std::string_view path, std::size_t root_size) const;

  FileSystem& files_;
  const InputOptions& options_;
};

}  // namespace millrace
