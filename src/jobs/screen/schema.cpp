#include "jobs/screen/schema.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "jobs/screen/listed_phrases.h"
#include "jobs/screen/settings.h"

namespace millrace::jobs {
namespace {

std::string get_kept_field_key(std::size_t index) {
  return str_format("{}.{}", screen_settings::kept_fields, index);
}

std::vector<std::string> get_result_columns(const Config& config, bool has_replacements) {
  using enum ScreenOptions::By;
  const ScreenOptions::By by = screen_settings::get_by(config);
  if (by == verdict) return {"document", "status", "hits", "terms", "categories"};
  if (by != hit) return {std::string(ScreenOptions::by_names.at(std::to_underlying(by))), "hits"};
  std::vector<std::string> names{"document", "line", "column", "term", "category", "context"};
  if (config.flag(screen_settings::loose)) names.emplace_back("match");
  if (has_replacements) names.emplace_back("replacement");
  return names;
}

}  // namespace

void set_kept_fields(Config& config, const FieldList& names) {
  config.set(screen_settings::kept_fields, std::to_string(names.size()));
  for (std::size_t index = 0; index < names.size(); ++index) {
    config.set(get_kept_field_key(index), names[index]);
  }
}

std::size_t get_kept_field_count(const Config& config) {
  return config.integer(screen_settings::kept_fields, 0);
}

RowSchema make_screen_schema(const Config& config, bool has_replacements) {
  std::vector<std::string> names = get_result_columns(config, has_replacements);
  for (std::size_t index = 0; index < get_kept_field_count(config); ++index) {
    std::string name(config.text(get_kept_field_key(index)));
    while (std::ranges::contains(names, name)) name.insert(0, "field_");
    names.push_back(std::move(name));
  }
  return {std::move(names)};
}

bool shows_replacements(TaskContext& context) {
  const Config& config = context.config();
  return config.find(screen_settings::has_replacements)
             ? config.flag(screen_settings::has_replacements)
             : get_listed_phrases(context).has_replacements();
}

}  // namespace millrace::jobs
