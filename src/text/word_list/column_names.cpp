#include "text/word_list/column_names.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "base/unicode/fold.h"

namespace millrace {
namespace {

constexpr auto entry_names = std::to_array<std::string_view>(
    {"term", "word", "phrase", "keyword", "stopword", "sensitiveword", "bannedword", "词", "词语",
     "词汇", "词条", "短语", "关键词", "关键字", "敏感词", "违禁词", "屏蔽词", "停用词"});

constexpr auto category_names =
    std::to_array<std::string_view>({"category", "categories", "type", "class", "group", "label",
                                     "tag", "类别", "分类", "类型", "标签"});

constexpr auto frequency_names = std::to_array<std::string_view>(
    {"frequency", "freq", "count", "weight", "词频", "频率", "次数", "权重"});

constexpr auto pattern_names =
    std::to_array<std::string_view>({"pattern", "regex", "regexes", "regexp", "regularexpression",
                                     "正则", "正则表达式", "表达式", "模式"});

constexpr auto replacement_names =
    std::to_array<std::string_view>({"replacement", "replacewith", "替换", "替换词", "替换为",
                                     "建议替换", "建议替换词", "建议替换为"});

constexpr auto metadata_names = std::to_array<std::string_view>(
    {"id",     "no",    "number",   "index",  "note",     "comment", "description", "date",
     "source", "level", "language", "reason", "severity", "score",   "序号",        "编号",
     "备注",   "说明",  "日期",     "来源",   "级别",     "等级",    "原因"});

std::string normalize_column_name(std::string_view name) {
  std::string folded;
  unicode::append_folded(name, folded);
  std::string normalized;
  for (const char* cursor = folded.data(); cursor != folded.data() + folded.size();) {
    const char32_t character = unicode::next_character(cursor);
    const unicode::Kind kind = unicode::get_properties(character).kind;
    if (kind == unicode::Kind::symbol || kind == unicode::Kind::space) continue;
    unicode::append_character(unicode::to_simplified(character), normalized);
  }
  return normalized;
}

}  // namespace

ColumnType classify_column_name(std::string_view name, bool is_pattern_list) {
  constexpr std::size_t max_name_size = 256;
  if (name.size() > max_name_size) return ColumnType::unknown;
  if (is_pattern_list && name.find_first_of("\\^$|?*+([{") != std::string_view::npos) {
    return ColumnType::unknown;
  }
  const std::string normalized = normalize_column_name(name);
  const std::string_view singular(normalized.data(),
                                  normalized.size() - (normalized.ends_with('s') ? 1 : 0));
  const auto matches = [&](std::string_view known) {
    return known == normalized || known == singular;
  };
  if (std::ranges::any_of(entry_names, matches)) return ColumnType::entry;
  if (is_pattern_list && std::ranges::any_of(pattern_names, matches)) return ColumnType::entry;
  if (std::ranges::any_of(replacement_names, matches)) return ColumnType::replacement;
  if (std::ranges::any_of(category_names, matches)) return ColumnType::category;
  if (std::ranges::any_of(frequency_names, matches)) return ColumnType::frequency;
  return std::ranges::any_of(metadata_names, matches) ? ColumnType::metadata : ColumnType::unknown;
}

}  // namespace millrace
