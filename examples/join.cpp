// Joins "id TAB name" lines of the first input with "id TAB item" lines of the second.
#include <optional>
#include <stdexcept>
#include <string>

#include <millrace/job.h>

namespace mr = millrace;

/// Sorts an id's name before its items, so that the items never have to be held in memory.
using JoinKey = mr::Ordered<std::string_view, std::pair<int, std::string_view>>;

constexpr int names = 0;
constexpr int items = 1;

template <int Table>
struct RowMapper : mr::Mapper<JoinKey, mr::None> {
  void map(mr::Line line, Context& context) {
    if (line.find_first_not_of(" \t") == std::string_view::npos) return;  // A blank row.
    const std::size_t tab = line.find('\t');
    if (tab == std::string_view::npos) throw std::runtime_error("expected a tab after the id");
    context.write({line.substr(0, tab), {Table, line.substr(tab + 1)}}, {});
  }
};

struct JoinReducer : mr::Reducer<JoinKey, mr::None, std::string_view, std::string_view> {
  void reduce(std::string_view id, Values& rows, Context& context) {
    std::optional<std::string> name;
    for ([[maybe_unused]] const mr::None row : rows) {
      const auto [table, text] = rows.order();
      if (!name) name = table == names ? std::string(text) : "unknown " + std::string(id);
      if (table == items) {
        context.write(*name, text);
      } else if (text != *name) {
        throw std::runtime_error("the first input gives this id two names");
      }
    }
  }
};

int main(int argc, char** argv) {
  const auto job = mr::job<RowMapper<names>, RowMapper<items>>("join").reducer<JoinReducer>();
  return mr::main(job, argc, argv);
}
