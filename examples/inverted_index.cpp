// For each word, the files that hold it: "word TAB a.txt,b.txt", with the files in byte order.
#include <string>

#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

using Posting = mr::Ordered<std::string_view, std::string_view>;

struct PostingMapper : mr::Mapper<Posting, std::uint64_t> {
  void map(mr::Lines text, Context& context) {
    for (const mr::Word word : mr::words(text)) context.write({word, text.path()}, 1);
  }
};

struct IndexReducer : mr::Reducer<Posting, std::uint64_t, std::string_view, std::string_view> {
  static constexpr bool independent_keys = true;
  std::string files;

  void reduce(std::string_view word, Values& counts, Context& context) {
    files.clear();
    std::size_t last = 0;
    for ([[maybe_unused]] const std::uint64_t count : counts) {
      // Each thread that read part of a file may have its own count for it.
      if (std::string_view(files).substr(last) == counts.order()) continue;
      if (!files.empty()) files += ',';
      last = files.size();
      files += counts.order();
    }
    context.write(word, files);
  }
};

int main(int argc, char** argv) {
  const auto job =
      mr::job<PostingMapper>("inverted index").combiner<mr::Sum>().reducer<IndexReducer>();
  return mr::main(job, argc, argv);
}
