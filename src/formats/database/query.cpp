#include "formats/database/query.h"

#include "base/memory_budget.h"
#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "base/workers.h"
#include "formats/database/clients.h"

namespace millrace {
namespace {

std::string collapse_whitespace(std::string_view message) {
  std::string line;
  for (const char byte : message) {
    const bool space = byte == ' ' || byte == '\n' || byte == '\t';
    if (!space || !line.ends_with(' ')) line += space ? ' ' : byte;
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace

std::unique_ptr<Query> Query::start(const Request& request) {
  if (request.url.system == DatabaseUrl::System::sqlite) return query_sqlite(request);
  if (request.url.system == DatabaseUrl::System::mysql) return query_mysql(request);
  return query_postgresql(request);
}

Query::Query(const Request& request)
    : row_limit_(request.row_limit), stop_(request.stop), display_name_(request.url.display_name) {}

void Query::add_column(std::string_view name, bool holds_json) {
  columns_.emplace_back(name);
  is_json_.push_back(holds_json);
}

bool Query::next() {
  if (!fetch()) return false;
  std::size_t size = 0;
  for (std::size_t column = 0; column < columns_.size(); ++column)
    size += get_buffered_size(column);
  if (size > row_limit_) fail_row_too_long();
  ++row_count_;
  return true;
}

void Query::fail_with(std::string_view message) const {
  check_stop(stop_);
  fail(Error::Kind::input, "{}: {}", display_name_,
       escape_control_characters(collapse_whitespace(message)));
}

void Query::fail_not_a_query() const {
  fail_with("`query` must be one statement that only reads and returns rows, such as a SELECT");
}

void Query::fail_row_too_long() const {
  fail(Error::Kind::limit,
       "{}: row {}, with all the columns that the query reads, is longer than {}", display_name_,
       row_count_ + 1, describe_record_limit(row_limit_));
}

}  // namespace millrace
