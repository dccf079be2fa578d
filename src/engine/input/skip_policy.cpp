#include "engine/input/skip_policy.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/messages.h"

namespace millrace {
namespace {

/// The files of version control systems and desktop environments, which hold no articles.
bool is_tool_metadata(std::string_view name) {
  static constexpr auto names = std::to_array<std::string_view>(
      {".git", ".hg", ".svn", ".bzr", ".jj", "_darcs", ".DS_Store", ".AppleDouble", ".fseventsd",
       ".Spotlight-V100", "Thumbs.db"});
  return std::ranges::contains(names, name);
}

/// The facts about a name that may decide whether it is skipped. Each is computed only if needed.
template <class IsEmptyFile, class HasSignature, class IsInJobOutput>
struct NameFacts {
  IsEmptyFile is_empty_file;
  HasSignature has_signature;
  IsInJobOutput is_in_job_output;
};

std::optional<SkipReason> classify_name(const InputOptions& options, std::string_view name,
                                        const auto& facts) {
  if (options.hidden) return std::nullopt;
  const bool has_checksum_name = name.starts_with('.') && name.ends_with(".crc");
  const bool is_marker_directory = name == "_temporary" || name == "_logs";
  if (options.listing == InputOptions::Listing::exhaustive) {
    // An article may have any of these names, so the name alone is not sufficient.
    if ((name == "_SUCCESS" && facts.is_empty_file()) ||
        (has_checksum_name && facts.has_signature({"crc\0", 4})) ||
        (is_marker_directory && facts.is_in_job_output())) {
      return SkipReason::marker;
    }
    const bool is_apple_double = name.starts_with("._") && facts.has_signature({"\0\5\26\7", 4});
    return is_apple_double || is_tool_metadata(name) ? std::optional(SkipReason::hidden)
                                                     : std::nullopt;
  }
  if (name == "_SUCCESS" || has_checksum_name || is_marker_directory) return SkipReason::marker;
  if (name.starts_with('.')) return SkipReason::hidden;
  if (name.starts_with('_') &&
      (options.listing == InputOptions::Listing::hadoop || facts.is_in_job_output())) {
    return SkipReason::hidden;
  }
  return std::nullopt;
}

}  // namespace

std::string get_skipped_members_counter(SkipReason reason) {
  return str_format("Members skipped ({})", skip_reasons.at(std::to_underlying(reason)).name);
}

std::optional<SkipReason> SkipPolicy::get_skip_reason(std::string_view path,
                                                      std::size_t root_size) const {
  const std::size_t name_offset = path.rfind('/') + 1;
  const bool is_exhaustive = options_.listing == InputOptions::Listing::exhaustive;
  return classify_name(
      options_, path.substr(name_offset),
      NameFacts{[&] { return is_success_marker(std::string(path)); },
                [&](std::string_view signature) { return has_signature(path, signature); },
                [&] {
                  return is_exhaustive ? is_in_job_output(path, name_offset)
                                       : files_.is_hadoop() || is_in_job_output(path, root_size);
                }});
}

std::optional<SkipReason> SkipPolicy::get_member_skip_reason(
    std::string_view name, const std::function<std::string_view()>* get_prefix) const {
  const auto reason = classify_name(
      options_, name,
      NameFacts{[&] { return get_prefix != nullptr && (*get_prefix)().empty(); },
                [&](std::string_view signature) {
                  return get_prefix != nullptr && (*get_prefix)().starts_with(signature);
                },
                [] { return false; }});
  // The zips that macOS writes have these. As markers, they do not prevent a copy of the archive.
  const bool is_finder_metadata = options_.listing == InputOptions::Listing::exhaustive &&
                                  get_prefix != nullptr &&
                                  (name == ".DS_Store" || name.starts_with("._"));
  return reason && is_finder_metadata ? SkipReason::marker : reason;
}

bool SkipPolicy::reads_dot_name(std::string_view name) const {
  if (options_.listing != InputOptions::Listing::exhaustive) return !get_skip_reason(name, 0);
  return options_.hidden || !is_tool_metadata(name);
}

/// Some committers write a manifest to the file. An exhaustive listing reads that as an input.
bool SkipPolicy::is_success_marker(const std::string& path) const {
  const std::optional<FileStatus> status = files_.get_status(path);
  return status && status->type == FileStatus::Type::regular &&
         (status->size == 0 || options_.listing != InputOptions::Listing::exhaustive);
}

bool SkipPolicy::has_signature(std::string_view path, std::string_view signature) const {
  const std::optional<FileStatus> status = files_.get_status(std::string(path));
  if (!status || status->type != FileStatus::Type::regular || !status->readable) return false;
  std::string prefix(signature.size(), ' ');
  prefix.resize(files_.open(std::string(path))->read_at(0, prefix.data(), prefix.size()));
  return prefix == signature;
}

bool SkipPolicy::is_in_job_output(std::string_view path, std::size_t root_size) const {
  for (std::size_t size = path.rfind('/') + 1;; size = path.rfind('/', size - 2) + 1) {
    if (is_success_marker(std::string(path.substr(0, size)) + "_SUCCESS")) return true;
    if (size <= root_size + 1) return false;
  }
}

}  // namespace millrace
