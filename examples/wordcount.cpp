// Hadoop's WordCount, at the speed of `millrace count`.
#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

struct TokenizerMapper : mr::Mapper<std::string_view, std::uint64_t> {
  void map(mr::Lines text, Context& context) { context.write_each(mr::words(text), 1); }
};

struct SumReducer : mr::Reducer<std::string_view, std::uint64_t> {
  void reduce(std::string_view word, Values& counts, Context& context) {
    std::uint64_t sum = 0;
    for (const std::uint64_t count : counts) sum += count;
    context.write(word, sum);
  }
};

int main(int argc, char** argv) {
  const auto job = mr::job<TokenizerMapper>("word count").combiner<mr::Sum>().reducer<SumReducer>();
  return mr::main(job, argc, argv);
}
