// Word count with one call per line, as in Hadoop, and plain string_view keys.
#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

struct LineMapper : mr::Mapper<std::string_view, std::uint64_t> {
  void map(mr::Line line, Context& context) {
    for (const std::string_view word : mr::words(line)) context.write(word, 1);
  }
};

int main(int argc, char** argv) {
  return mr::main(mr::job<LineMapper>("word count by line").reducer<mr::Sum>(), argc, argv);
}
