// The mean length in bytes of each file's words, with a struct as the value.
#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

struct WordTotals {
  std::uint64_t bytes = 0;
  std::uint64_t words = 0;

  void operator+=(const WordTotals& other) {
    bytes += other.bytes;
    words += other.words;
  }
};

template <>
struct mr::Codec<WordTotals> : mr::Fields<&WordTotals::bytes, &WordTotals::words> {};

struct LengthMapper : mr::Mapper<std::string_view, WordTotals> {
  void map(mr::Lines text, Context& context) {
    WordTotals tally;
    for (const mr::Word word : mr::words(text)) tally += {word.size(), 1};
    if (tally.words != 0) context.write(text.path(), tally);
  }
};

struct MeanReducer : mr::Reducer<std::string_view, WordTotals, std::string_view, double> {
  void reduce(std::string_view file, Values& tallies, Context& context) {
    WordTotals total;
    for (const WordTotals tally : tallies) total += tally;
    context.write(file, static_cast<double>(total.bytes) / static_cast<double>(total.words));
  }
};

int main(int argc, char** argv) {
  const auto job =
      mr::job<LengthMapper>("mean word length").combiner<mr::Sum>().reducer<MeanReducer>();
  return mr::main(job, argc, argv);
}
