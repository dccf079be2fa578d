// Word count with no combiner: every word and its 1 go through the sort.
#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

struct OneMapper : mr::Mapper<std::string_view, int> {
  void map(mr::Line line, Context& context) {
    for (const mr::Word word : mr::words(line)) context.write(word, 1);
  }
};

/// It writes a wider type than it takes, which no combiner could.
struct TotalReducer : mr::Reducer<std::string_view, int, std::string_view, std::int64_t> {
  void reduce(std::string_view word, Values& ones, Context& context) {
    std::int64_t total = 0;
    for (const int one : ones) total += one;
    context.write(word, total);
  }
};

int main(int argc, char** argv) {
  return mr::main(mr::job<OneMapper>("word count").reducer<TotalReducer>(), argc, argv);
}
