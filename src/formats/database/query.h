#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"
#include "formats/database/database_url.h"

namespace millrace {

/// The rows of one statement, streamed from one read-only snapshot. Not thread-safe.
class Query {
 public:
  struct Request {
    DatabaseUrl url;
    std::string sql;
    std::size_t row_limit;  ///< The maximum total size of a row, in bytes.
    std::stop_token stop;   ///< Interrupts every blocking call.
  };

  /// Returns a client's peak memory: its buffers, and three copies of a row of `row_limit` bytes.
  static std::size_t get_peak_memory(std::size_t row_limit) { return 2 * mib + 3 * row_limit; }

  static std::unique_ptr<Query> start(const Request& request);

  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  virtual ~Query() = default;

  const std::vector<std::string>& columns() const { return columns_; }

  /// Whether the database declares `column` as JSON, or as an array of JSON. Its values are JSON
  /// text, escapes included, or empty for NULL. SQLite does not validate them.
  bool is_json(std::size_t column) const { return is_json_[column]; }

  /// Moves to the next row. Returns false only once the database has confirmed a complete result,
  /// and must not be called again.
  bool next();

  /// The number of rows that `next` has returned.
  std::uint64_t rows() const { return row_count_; }

  /// Returns UTF-8 text, or a binary value's bytes; empty for NULL. The view is valid until the
  /// next call of `value` or `next`.
  virtual std::string_view value(std::size_t column) = 0;

 protected:
  explicit Query(const Request& request);

  void add_column(std::string_view name, bool holds_json);

  /// Implements `next`, without the row size check.
  virtual bool fetch() = 0;

  /// Returns the size of a value in the client's buffer.
  virtual std::size_t get_buffered_size(std::size_t column) { return value(column).size(); }

  /// Throws the database's error `message`, or the stop error if a stop request caused it.
  [[noreturn]] void fail_with(std::string_view message) const;
  [[noreturn]] void fail_not_a_query() const;
  [[noreturn]] void fail_row_too_long() const;

  std::size_t row_limit_;
  std::stop_token stop_;

 private:
  std::vector<std::string> columns_;
  std::vector<bool> is_json_;
  std::string display_name_;
  std::uint64_t row_count_ = 0;
};

}  // namespace millrace
