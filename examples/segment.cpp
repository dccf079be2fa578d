// Puts a space between the words of each line, Chinese included, and drops the punctuation.
#include <string>

#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

struct SegmentMapper : mr::Mapper<std::string_view, mr::None> {
  mr::WordRule rule = mr::WordRule::unicode();
  std::string spaced;

  void map(mr::Line line, Context& context) {
    spaced.clear();
    for (const mr::Word word : mr::words(line, rule)) {
      spaced.append(spaced.empty() ? "" : " ").append(word);
    }
    context.write(spaced, {});
  }
};

int main(int argc, char** argv) {
  return mr::main(mr::job<SegmentMapper>("segment").map_only(), argc, argv);
}
