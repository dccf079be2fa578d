#include "jobs/copies/copy_plan.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "base/messages.h"
#include "io/local_permissions.h"

namespace millrace {
namespace {

using Path = std::filesystem::path;

/// Makes `path` absolute and removes its dots. Links stay, so that a copy keeps the given name.
Path normalize_path(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

/// Returns the deepest directory that contains every input. A directory operand counts as a whole,
/// so that a copy's path does not depend on which other files exist.
Path find_common_directory(const InputOptions& options, std::span<const InputFile> inputs) {
  std::optional<Path> common;
  for (const InputFile& input : inputs) {
    if (!is_stored_file(input)) continue;
    const std::string& operand = options.inputs[input.operand_index].path;
    const bool is_in_operand = input.is_discovered && input.path.starts_with(operand) &&
                               (operand.ends_with('/') || input.path[operand.size()] == '/');
    const Path directory = normalize_path(is_in_operand ? operand + "/" : input.path).parent_path();
    if (!common) common = directory;
    while (std::ranges::mismatch(*common, directory).in1 != common->end()) {
      common = common->parent_path();
    }
  }
  return common.value_or(Path());
}

std::string get_relative_path(const InputFile& input, const Path& base) {
  if (is_stored_file(input)) return normalize_path(input.path).lexically_relative(base);
  if (input.kind != InputFile::Kind::standard_input) return normalize_path(input.path).filename();
  const bool has_suffix = input.format_index != plain_text_format_index;
  return "stdin" + std::string(has_suffix ? input.get_format().suffixes[0] : "");
}

}  // namespace

bool is_stored_file(const InputFile& file) {
  using enum InputFile::Kind;
  return file.kind != pipe && file.kind != standard_input && file.kind != memory &&
         file.kind != query;
}

CopyPlan plan_copies(const JobState& job, std::span<const InputFile> inputs) {
  const Path base = find_common_directory(job.options, inputs);
  CopyPlan plan{base, {}};
  std::map<std::string, const InputFile*> originals;
  for (const InputFile& input : inputs) {
    const std::string relative_path = get_relative_path(input, base);
    const auto [entry, is_new] = originals.try_emplace(relative_path, &input);
    const InputFile& first = *entry->second;
    if (is_new) {
      plan.copies.push_back({&input, relative_path});
    } else if (!is_stored_file(first) || !is_stored_file(input) ||
               job.files.resolve(first.path) != job.files.resolve(input.path)) {
      fail(Error::Kind::usage,
           "the copies of {} and {} would have the same path; copy them in separate runs",
           first.path, input.path);
    }
  }
  return plan;
}

void CopyDirectory::set_base_directory(const std::string& base_directory) {
  base_directory_ = base_directory;
  staged_.create_directory("", base_directory.empty()
                                   ? get_owner_permissions(0700)
                                   : get_copy_permissions(base_directory, path_));
}

std::unique_ptr<File> CopyDirectory::create(const PlannedCopy& copy) {
  const auto& [original, path] = copy;
  for (std::size_t end = path.find('/'); end != path.npos; end = path.find('/', end + 1)) {
    const std::string name = path.substr(0, end);
    const std::scoped_lock lock(mutex_);
    if (subdirectories_.contains(name)) continue;
    staged_.create_directory(name, get_copy_permissions(base_directory_ + "/" + name, path_));
    subdirectories_.insert(name);
  }
  return staged_.create(path, is_stored_file(*original)
                                  ? get_copy_permissions(original->path, path_)
                                  : get_owner_permissions(0600));
}

}  // namespace millrace
