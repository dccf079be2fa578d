#include "count_table.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string_view>
#include <utility>

#include <millrace/terminal.h>
#include <millrace/utf8.h>

namespace millrace::cli {
namespace {

std::string format_with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string format_percentage(double fraction) {
  std::array<char, 8> digits;
  const auto result =
      std::to_chars(digits.begin(), digits.end(), 100 * fraction, std::chars_format::fixed, 2);
  return std::string(digits.data(), result.ptr) + '%';
}

std::string format_bar(double width) {
  constexpr std::array<std::string_view, 8> partial_blocks{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const std::size_t eighths = std::max(1L, std::lround(8 * width));
  std::string bar;
  for (std::size_t column = 0; column < eighths / 8; ++column) bar += "█";
  return bar.append(partial_blocks[eighths % 8]);
}

std::string align_right(const std::string& text, std::size_t width) {
  return std::string(std::max(width, text.size()) - text.size(), ' ') + text;
}

}  // namespace

void CountTable::add_row(const CountRow& row) {
  constexpr std::size_t max_buffered_bytes = 1 << 20;
  if (row.group != group_) {
    append_table(0);
    if (text_.size() > max_buffered_bytes) write_(std::exchange(text_, {}));
    group_ = row.group;
  }
  const std::string_view prefix = truncate_utf8(row.word, 200);
  rows_.push_back({std::string(prefix) + (prefix.size() < row.word.size() ? "…" : ""), row.count,
                   row.document_count});
}

void CountTable::finish(const CountSummary& summary) {
  if (rows_.empty()) return;
  append_table(summary.total_count);
  write_(text_ + format_with_commas(summary.total_count) + " in all, " +
         format_with_commas(summary.distinct_count) +
         (options_->is_grouped() ? " distinct within their groups\n" : " distinct\n"));
}

void CountTable::append_table(std::uint64_t total_count) {
  const CountOptions& options = *options_;
  constexpr std::size_t max_bar_width = 40;
  constexpr std::size_t min_flexible_width = 16;
  if (rows_.empty()) return;

  const std::size_t rank_width = std::to_string(rows_.size()).size();
  const std::size_t count_width =
      std::max<std::size_t>(format_with_commas(rows_[0].count).size(), 5);
  const auto format_numbers = [&](const std::string& count, const std::string& share,
                                  const std::string& documents) {
    const std::size_t documents_width = std::max<std::size_t>(count_width, 9);
    return align_right(count, 2 + count_width) +
           (options.is_grouped() ? "" : align_right(share, 2 + 7)) +
           (options.documents ? align_right(documents, 2 + documents_width) : "");
  };
  const std::string number_titles = format_numbers("count", "share", "documents");
  const std::size_t fixed_width = rank_width + 2 + number_titles.size() + 2;
  // The words and the bars share the remaining columns.
  const std::size_t flexible_width =
      std::max(terminal_width_, fixed_width + min_flexible_width) - fixed_width;

  const std::string title = options.ngram == 1 ? "word" : std::to_string(options.ngram) + "-gram";
  std::vector<TerminalText> labels;
  std::size_t word_width = title.size();
  for (const Row& row : rows_) {
    labels.push_back(fit_to_terminal(row.word, flexible_width * 3 / 4));
    word_width = std::max(word_width, labels.back().width);
  }
  const auto bar_width = static_cast<double>(std::min(flexible_width - word_width, max_bar_width));
  const auto format_label = [&](const std::string& rank, const TerminalText& label) {
    return align_right(rank, rank_width) + "  " + label.text +
           std::string(word_width - label.width, ' ');
  };

  if (options.is_grouped()) {
    text_ += (group_.empty() ? "(no value)"
                             : fit_to_terminal(group_, fixed_width + flexible_width).text) +
             '\n';
  }
  text_ += format_label("#", {title, title.size()}) + number_titles + '\n';
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    const Row& row = rows_[index];
    const auto get_fraction = [&](std::uint64_t total) {
      return static_cast<double>(row.count) / static_cast<double>(total);
    };
    text_ +=
        format_label(std::to_string(index + 1), labels[index]) +
        format_numbers(format_with_commas(row.count),
                       options.is_grouped() ? "" : format_percentage(get_fraction(total_count)),
                       format_with_commas(row.document_count)) +
        "  " + format_bar(bar_width * get_fraction(rows_[0].count)) + '\n';
  }
  text_ += '\n';
  rows_.clear();
}

}  // namespace millrace::cli
