#include "flags.h"

#include <millrace/error.h>
#include <millrace/utf8.h>

namespace millrace::cli {

EnumFlag<OutputFormat> add_format_flag(Command& command) {
  return {command, "--format", get_output_format_names(), "default tsv; json is an object a line"};
}

void add_output_flag(Command& command, std::string flag, std::string value_name, std::string help,
                     std::string& path) {
  const auto set_path = [&path, flag](std::string_view value) {
    if (value.empty()) throw Error(Error::Kind::usage, flag + " needs a path that is not empty");
    path = value;
  };
  command.add({.names = std::move(flag),
               .value = std::move(value_name),
               .help = std::move(help),
               .apply = set_path,
               .is_single_use = true});
}

void add_report_flag(Command& command, std::string& path) {
  add_output_flag(command, "--report", "FILE.html",
                  "also write a page of charts that works offline", path);
}

std::string unescape_delimiters(std::string_view characters) {
  std::string text(characters);
  for (const auto& [escape, character] : {std::pair("\\t", "\t"), std::pair("\\n", "\n")}) {
    for (std::size_t offset = 0; (offset = text.find(escape)) != std::string::npos;) {
      text.replace(offset, 2, character);
    }
  }
  return text;
}

void ListFlags::add_list_flag(Command& command, std::string flag, std::string help,
                              std::vector<ListSource>& lists) {
  list_groups_.push_back(&lists);
  command.add({std::move(flag), "FILE", std::move(help), [this, &lists](std::string_view path) {
                 ListSource& list = lists.emplace_back(std::string(path));
                 list.encoding = encoding_.use_current_value().value_or("");
                 list.delimiters = delimiter_.use_current_value();
               }});
}

void ListFlags::add_format_flags(Command& command) {
  command.add(
      {encoding_.name, "NAME",
       "of lists with no byte order mark (default UTF-8); if repeated, of those after it",
       [this](std::string_view name) { encoding_.occurrences.push_back({std::string(name)}); }});
  command.add({delimiter_.name, "CHARS",
               "for lists with several entries on a line; if repeated, for those after it",
               [this](std::string_view value) {
                 delimiter_.occurrences.push_back({unescape_delimiters(value)});
               }});
}

std::string ListFlags::resolve_formats() {
  encoding_.validate_usage();
  delimiter_.validate_usage();
  std::vector<ListSource*> all_lists;
  for (std::vector<ListSource>* lists : list_groups_) {
    for (ListSource& list : *lists) all_lists.push_back(&list);
  }
  if (encoding_.occurrences.size() == 1) {
    for (ListSource* list : all_lists) list->encoding = encoding_.occurrences.front().value;
  }
  if (delimiter_.occurrences.size() != 1) return {};
  for (ListSource* list : all_lists) list->delimiters.reset();
  if (all_lists.size() != 1) return delimiter_.occurrences.front().value;
  all_lists.front()->delimiters = delimiter_.occurrences.front().value;
  return {};
}

std::optional<std::string> ListFlags::FormatFlag::use_current_value() {
  if (occurrences.empty()) return std::nullopt;
  occurrences.back().has_list = true;
  return occurrences.back().value;
}

void ListFlags::FormatFlag::validate_usage() const {
  if (occurrences.size() == 1) return;
  for (const auto& [value, has_list] : occurrences) {
    if (has_list || value.empty()) continue;
    throw Error(Error::Kind::usage,
                "no list follows " + name + " " + escape_control_characters(value) +
                    "; when it is repeated, put each one before the lists that it applies to");
  }
}

}  // namespace millrace::cli
