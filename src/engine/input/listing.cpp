#include "engine/input/listing.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/messages.h"
#include "engine/input/directory_prefetcher.h"
#include "engine/input/listing_memory.h"
#include "engine/input/name_filter.h"
#include "formats/columns.h"
#include "formats/database/database_url.h"
#include "io/glob.h"
#include "io/staged_output.h"

namespace millrace {
namespace {

using Type = FileStatus::Type;

/// A path that the walk of a directory has reached.
struct WalkEntry {
  std::string path;
  FileStatus status;
  bool is_link;
  bool is_in_included_directory;
};

/// A file or directory, with the format index and the compression that one of its names selects.
using VisitKey = std::tuple<FileStatus::Identity, std::ptrdiff_t, std::string_view>;

bool is_staging_path(std::string_view path) {
  return is_staging_name(path.substr(path.rfind('/') + 1));
}

class InputLister {
 public:
  InputLister(FileSystem& files, const Options& options, std::uint64_t memory,
              std::span<const std::string> output_paths)
      : files_(files),
        options_(options),
        policy_(files, options),
        include_(options.include),
        exclude_(options.exclude),
        pre_glob_(options.pre_glob),
        memory_(memory, "input files", "fewer files"),
        directories_(files, options.threads, memory_, options.stop) {
    for (const std::string& path : {options.mask, options.write_clean, options.write_flagged}) {
      if (!path.empty()) output_directories_[path] = files.resolve(path);
    }
    if (!options.output.empty()) {
      output_directories_[options.output] = files.resolve(options.output);
    } else if (const auto status = files.get_standard_output_status()) {
      if (status->type == Type::regular) output_files_.insert(status->identity);
    }
    for (const std::string& path : output_paths) {
      if (const auto status = local_file_system().get_status(path)) {
        output_files_.insert(status->identity);
      }
    }
  }

  Listing list() && {
    for (const Input& input : options_.inputs) {
      add_operand(input);
      ++operand_index_;
    }
    if (listing_.files.empty() && (listing_.skip_counts.contains(SkipReason::excluded) ||
                                   listing_.skip_counts.contains(SkipReason::not_included))) {
      fail(Error::Kind::usage, "`include` and `exclude` leave no file to read");
    }
    const auto has_no_fields = [](const InputFile& file) {
      return file.get_format().fields == InputFormat::Fields::none;
    };
    if (!options_.keep_field.empty() && !listing_.files.empty() &&
        std::ranges::all_of(listing_.files, has_no_fields)) {
      fail(Error::Kind::usage,
           "{} requires records, but no input is read as records; name their format with "
           "`input_format`, and their text with `field`",
           keep_field_option);
    }
    return std::move(listing_);
  }

 private:
  bool follows_hadoop() const { return options_.listing == InputOptions::Listing::hadoop; }

  void add_operand(const Input& input) {
    if (input.query) {
      add_file({.path = DatabaseUrl::parse(input.query->url).display_name,
                .input = &input,
                .kind = InputFile::Kind::query});
    } else if (input.text) {
      add_file({.path = input.path,
                .size = input.text->size(),
                .input = &input,
                .kind = InputFile::Kind::memory});
    } else if (input.path == "-") {
      if (std::exchange(reads_standard_input_, true)) {
        fail(Error::Kind::usage, "standard input (-) can be read only once");
      }
      add_file({.path = "standard input", .kind = InputFile::Kind::standard_input});
    } else if (const auto status = files_.get_status(input.path)) {
      add_named_path(input.path, *status, false);
    } else if (input.path.find_first_of("*?[{\\") == std::string::npos) {
      fail(Error::Kind::input, "input {} does not exist", input.path);
    } else {
      add_glob(input.path);
    }
  }

  /// Each alternative of `pattern` must match, as in a shell. For Hadoop, any one suffices.
  void add_glob(const std::string& pattern) {
    std::set<std::string> matched_paths;  // Alternatives may overlap.
    bool has_match = false;
    bool has_hidden_match = false;
    const auto require_match = [&](std::string_view alternative) {
      if (has_match) return;
      fail(Error::Kind::input, "no file matches the pattern {}{}{}", alternative,
           alternative == pattern ? "" : ", an alternative of " + pattern,
           has_hidden_match ? " but hidden ones; add `hidden`" : "");
    };
    expand_braces(pattern, [&](std::string_view alternative) {
      if (!follows_hadoop()) has_match = has_hidden_match = false;
      const GlobOptions glob_options{
          .reserve_memory = [&](std::size_t bytes) { memory_.reserve(bytes); },
          .wildcard_matches_dot_name =
              [&](std::string_view name) {
                return !is_staging_name(name) && policy_.reads_dot_name(name);
              },
          .on_unreadable =
              [&](const std::string& path) {
                skip_unreadable(path, "permission denied");
                has_match = true;
              }};
      for (const std::string& path : files_.glob(std::string(alternative), glob_options)) {
        if (is_staging_path(path)) continue;
        root_size_ = path.size();
        (policy_.get_skip_reason(path, root_size_) ? has_hidden_match : has_match) = true;
        if (alternative != pattern) {
          reserve_path_memory(path);
          if (!matched_paths.insert(path).second) continue;
        }
        const auto status = files_.get_status(path);
        if (!apply_filters(path, status, false)) continue;
        status ? add_named_path(path, *status, true) : skip_unreadable(path, "it is a broken link");
      }
      if (!follows_hadoop()) require_match(alternative);
    });
    require_match(pattern);
  }

  void add_named_path(const std::string& path, const FileStatus& status, bool is_glob_match) {
    if (output_files_.contains(status.identity)) {
      fail(Error::Kind::usage, "input {} is also the output; write the results elsewhere", path);
    }
    if (!status.readable) return skip_unreadable(path, "permission denied");
    if (status.type == Type::directory) {
      return add_tree(path, status, is_glob_match && include_.matches(path));
    }
    add_file(
        {.path = path,
         .size = status.size,
         .version = status.version,
         .kind = status.type == Type::regular ? InputFile::Kind::regular : InputFile::Kind::pipe,
         .is_discovered = is_glob_match});
  }

  /// `is_included` says that `include` matches the directory or one above it.
  void add_tree(const std::string& root, const FileStatus& status, bool is_included) {
    check_contains_no_output(root);
    root_size_ = root.size();
    visited_paths_.clear();
    visited_paths_.emplace(VisitKey(status.identity, 0, ""), root);
    directories_.prefetch(root, [&](const std::string& path) {
      return options_.subfolders && !is_staging_path(path) && !get_skip_reason(path);
    });
    walk_directory(root, is_included);
    // Links come last, so that a file that one duplicates is read under its own name.
    for (std::size_t i = 0; i < pending_links_.size(); ++i) {
      index_visited_files();
      add_entry(pending_links_[i]);
    }
    pending_links_.clear();
    unindexed_files_.clear();
  }

  void walk_directory(const std::string& directory, bool is_included) {
    directories_.for_each_entry(directory, [&](const DirectoryEntry& entry) {
      if (is_staging_name(entry.name)) return;
      std::string path = join_path(directory, entry.name);
      if (!apply_filters(path, entry.status, is_included)) return;
      if (!entry.status) return skip_unreadable(path, "it is a broken link");
      WalkEntry walk_entry{std::move(path), *entry.status, entry.is_link, is_included};
      if (!entry.is_link) return add_entry(std::move(walk_entry));
      reserve_path_memory(walk_entry.path);
      pending_links_.push_back(std::move(walk_entry));
    });
  }

  void add_entry(WalkEntry entry) {
    auto& [path, status, is_link, is_included] = entry;
    const bool is_directory = status.type == Type::directory;
    if (status.type == Type::other) {
      return skip_with_warning(SkipReason::not_regular, path,
                               "it is not a regular file; name it to read it");
    }
    if (output_files_.contains(status.identity)) {
      return skip_with_warning(SkipReason::output, path, "the results are being written to it");
    }
    if (is_directory && !options_.subfolders) {
      ++listing_.skip_counts[SkipReason::subdirectory];
      return;
    }
    if (!status.readable) return skip_unreadable(path, "permission denied");

    // Hadoop counts a linked file again.
    if (is_directory || (is_link && !follows_hadoop())) {
      if (const std::string* const first_path = record_visit(status.identity, path, is_directory)) {
        return skip_with_warning(SkipReason::duplicate, path,
                                 str_format("it leads back to {}", *first_path));
      }
    }
    if (!is_directory) {
      unindexed_files_.emplace_back(status.identity, listing_.files.size());
      return add_file({.path = std::move(path),
                       .size = status.size,
                       .version = status.version,
                       .is_discovered = true,
                       .is_included = is_included});
    }
    if (is_link) check_contains_no_output(path);
    walk_directory(path, is_included || include_.matches(path));
  }

  /// Returns the earlier path that `path` duplicates, if any. A name that selects another format or
  /// compression yields other text, so it is not a duplicate.
  const std::string* record_visit(FileStatus::Identity identity, const std::string& path,
                                  bool is_directory) {
    const VisitKey plain_key(identity, plain_text_format_index, "");
    VisitKey key = plain_key;
    if (!is_directory && options_.input_format == InputOptions::Format::by_suffix) {
      std::get<1>(key) =
          std::ranges::find(get_input_formats(), &find_format_by_suffix({path, &options_})) -
          get_input_formats().begin();
    }
    if (const Compression* const compression =
            is_directory ? nullptr : Compression::from_path(path)) {
      std::get<2>(key) = compression->name;
    }
    const auto visit = visited_paths_.lower_bound(key);
    if (visit != visited_paths_.end() &&
        (key == plain_key ? std::get<0>(visit->first) == identity : visit->first == key)) {
      return &visit->second;
    }
    visited_paths_.emplace(key, path);
    return nullptr;
  }

  /// Only a link can duplicate a file, so a tree without links never indexes its files.
  void index_visited_files() {
    for (const auto& [identity, index] : unindexed_files_) {
      reserve_path_memory(listing_.files[index].path);
      record_visit(identity, listing_.files[index].path, false);
    }
    unindexed_files_.clear();
  }

  /// Returns whether to read `path`, and otherwise counts it as skipped.
  bool apply_filters(const std::string& path, const std::optional<FileStatus>& status,
                     bool is_included) {
    const bool is_directory = status && status->type == Type::directory;
    std::optional<SkipReason> reason = get_skip_reason(path);
    // As in a directory, `include` selects among the members of an archive.
    if (!reason && !is_directory && !is_included && !include_.empty() && !include_.matches(path) &&
        (is_preprocessed(path) || !is_read_as_archive({path, &options_}, Origin::file))) {
      reason = SkipReason::not_included;
    }
    if (reason) ++listing_.skip_counts[*reason];
    return !reason;
  }

  std::optional<SkipReason> get_skip_reason(const std::string& path) const {
    const std::optional<SkipReason> reason = policy_.get_skip_reason(path, root_size_);
    return !reason && exclude_.matches(path) ? SkipReason::excluded : reason;
  }

  void check_contains_no_output(const std::string& directory) const {
    for (const auto& [output, resolved_output] : output_directories_) {
      if (!resolved_output.starts_with(join_path(files_.resolve(directory), ""))) continue;
      fail(Error::Kind::usage,
           "output directory {} is inside input directory {}, where a later run would read it; "
           "put it elsewhere",
           output, directory);
    }
  }

  void skip_unreadable(const std::string& path, std::string_view cause) {
    if (options_.skip_unreadable) return skip_with_warning(SkipReason::unreadable, path, cause);
    fail(Error::Kind::input, "cannot read {}: {}; `skip_unreadable` continues without it", path,
         cause);
  }

  void skip_with_warning(SkipReason reason, const std::string& path, std::string_view cause) {
    ++listing_.skip_counts[reason];
    reserve_path_memory(listing_.warnings.emplace_back(str_format("{}: {}", path, cause)));
    if (skip_reasons.at(std::to_underlying(reason)).leaves_text_unread) {
      reserve_path_memory(listing_.unread_paths.emplace_back(path));
    }
  }

  bool is_preprocessed(const std::string& path) const {
    return !options_.pre.empty() && (pre_glob_.empty() || pre_glob_.matches(path));
  }

  void check_can_preprocess(const InputFile& file) const {
    if (file.kind != InputFile::Kind::regular) {
      fail(Error::Kind::usage, "`pre` needs a file, and {} is not one; save it to a file first",
           file.path);
    }
    if (!options_.mask.empty()) {
      fail(Error::Kind::usage,
           "`mask` cannot rewrite {}, which is read through `pre`; screen it in a separate run "
           "without `mask`",
           file.path);
    }
  }

  void add_file(InputFile file) {
    file.operand_index = operand_index_;
    const bool is_query = file.kind == InputFile::Kind::query;
    const bool uses_preprocessor = !is_query && is_preprocessed(file.path);
    if (uses_preprocessor) {
      check_can_preprocess(file);
      file.kind = InputFile::Kind::preprocessed;
    }
    file.format_index =
        is_query ? database_format_index
                 : choose_input_format(file.to_source(options_),
                                       uses_preprocessor ? Origin::preprocessor : Origin::file);
    file.is_included = file.is_archive() && (file.is_included || include_.matches(file.path));
    file.index = next_file_index_;
    next_file_index_ += file.is_archive() ? archive_index_count : 1;
    reserve_path_memory(file.path);
    listing_.files.push_back(std::move(file));
  }

  /// Covers `path` and the element that owns it, in a vector that is doubling its capacity.
  void reserve_path_memory(const std::string& path) {
    memory_.reserve(path.size() + 3 * sizeof(InputFile));
  }

  FileSystem& files_;
  const Options& options_;
  SkipPolicy policy_;
  NameFilter include_;
  NameFilter exclude_;
  NameFilter pre_glob_;
  ListingMemory memory_;
  DirectoryPrefetcher directories_;
  std::map<std::string, std::string> output_directories_;  ///< From given to resolved paths.
  std::set<FileStatus::Identity> output_files_;

  Listing listing_;
  std::uint32_t operand_index_ = 0;
  std::uint64_t next_file_index_ = 0;
  bool reads_standard_input_ = false;

  // The state of the walk of one tree.
  std::size_t root_size_ = 0;
  std::map<VisitKey, std::string> visited_paths_;
  std::vector<std::pair<FileStatus::Identity, std::size_t>> unindexed_files_;
  std::vector<WalkEntry> pending_links_;
};

}  // namespace

Listing list_inputs(FileSystem& files, const Options& options, std::uint64_t memory,
                    std::span<const std::string> output_paths) {
  return InputLister(files, options, memory, output_paths).list();
}

}  // namespace millrace
