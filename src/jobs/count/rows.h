// The two outputs of TermStatsReducer.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <millrace/context.h>
#include <millrace/count.h>

#include "jobs/count/settings.h"
#include "jobs/row_output.h"
#include "jobs/term_stats.h"

template <>
struct millrace::Codec<millrace::CountRow>
    : Fields<&CountRow::count, &CountRow::document_count, &CountRow::group, &CountRow::word> {};

namespace millrace::jobs {

/// The decoded key of a grouped count: the group and the term.
using GroupedTerm = std::pair<std::string_view, std::string_view>;

inline RowSchema make_count_schema(const Config& config) {
  RowSchema schema{{"word", "count"}, std::string(config.text(count_settings::separator))};
  if (config.flag(count_settings::documents)) schema.column_names.emplace_back("documents");
  if (config.flag(count_settings::is_grouped))
    schema.column_names.emplace(schema.column_names.begin(), "group");
  return schema;
}

/// Writes the final rows.
class CountRowOutput {
 public:
  using Value = None;

  void setup(const Config& config) {
    output_.setup(config, count_settings::format, make_count_schema(config));
    is_grouped_ = config.flag(count_settings::is_grouped);
    is_tsv_ = config.integer(count_settings::format, -1) == std::to_underlying(OutputFormat::tsv);
  }

  void write(const CountRow& row, RowContext& context) {
    const std::array<RowCell, 4> cells{is_grouped_ && is_tsv_ ? to_tsv_cell(row.group) : row.group,
                                       row.word, row.count, row.document_count};
    output_.write(row, std::span(cells).subspan(is_grouped_ ? 0 : 1), context);
  }

  void write(std::string_view /*key*/, const CountRow& row, RowContext& context) {
    write(row, context);
  }

 private:
  /// Hadoop's text output has no escapes, so a tab or line end in a group becomes a space.
  std::string_view to_tsv_cell(std::string_view group) {
    const auto ends_cell = [](char byte) { return byte == '\t' || byte == '\n' || byte == '\r'; };
    if (std::ranges::none_of(group, ends_cell)) return group;
    cell_ = group;
    std::ranges::replace_if(cell_, ends_cell, ' ');
    return cell_;
  }

  RowOutput output_;
  bool is_grouped_ = false;
  bool is_tsv_ = false;
  std::string cell_;
};

/// Writes the input of a ranking job.
struct TermStatsOutput {
  using Value = TermStats;

  static void setup(const Config& /*config*/) {}

  static void write(std::string_view key, const CountRow& row,
                    Context<std::string_view, TermStats>& context) {
    context.write(key, {row.count, row.document_count});
  }
};

}  // namespace millrace::jobs
