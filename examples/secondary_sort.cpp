// From lines of "visitor seconds page" in any order, each visitor's pages in the order of time.
#include <array>
#include <charconv>
#include <stdexcept>
#include <string>

#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

using VisitorThenTime = mr::Ordered<std::string_view, std::int64_t>;

bool parse(std::string_view text, std::int64_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

struct VisitMapper : mr::Mapper<VisitorThenTime, std::string_view> {
  void map(mr::Line line, Context& context) {
    std::array<std::string_view, 3> fields;
    std::size_t count = 0;
    for (const mr::Word word : mr::words(line)) {
      if (count < fields.size()) fields[count] = word;
      ++count;
    }
    if (count == 0) return;
    const auto [visitor, time, page] = fields;
    std::int64_t seconds = 0;
    if (count != fields.size() || !parse(time, seconds)) {
      throw std::runtime_error("expected: visitor seconds page");
    }
    context.write({visitor, seconds}, page);
  }
};

struct TrailReducer : mr::Reducer<VisitorThenTime, std::string_view> {
  void reduce(std::string_view visitor, Values& pages, Context& context) {
    std::string trail;
    for (const std::string_view page : pages) trail.append(trail.empty() ? "" : " > ").append(page);
    context.write(visitor, trail);
  }
};

int main(int argc, char** argv) {
  return mr::main(mr::job<VisitMapper>("visitor trails").reducer<TrailReducer>(), argc, argv);
}
