#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/count.h>

namespace millrace::cli {

/// The top words with their shares and bars, aligned for a terminal. Each group gets its own table,
/// without shares.
class CountTable {
 public:
  static constexpr std::uint64_t max_row_count = 10'000;

  /// `options` must outlive the table. `write` receives its text.
  CountTable(const CountOptions& options, std::size_t terminal_width,
             void (*write)(std::string_view))
      : options_(&options), terminal_width_(terminal_width), write_(write) {}

  /// The rows of a group must be consecutive, and in descending order of count.
  void add_row(const CountRow& row);

  void finish(const CountSummary& summary);

 private:
  struct Row {
    std::string word;
    std::uint64_t count;
    std::uint64_t document_count;
  };

  /// Appends the table of `rows_` to `text_`, and clears them.
  void append_table(std::uint64_t total_count);

  const CountOptions* options_;
  std::size_t terminal_width_;
  void (*write_)(std::string_view);
  std::string group_;
  std::vector<Row> rows_;  ///< Of `group_`.
  std::string text_;       ///< Not yet written.
};

}  // namespace millrace::cli
