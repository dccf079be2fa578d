// Counts the fields between commas, or between the characters of -D delimiter=CHARS.
#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

struct FieldMapper : mr::Mapper<std::string_view, std::uint64_t> {
  mr::WordRule rule;

  void setup(Context& context) {
    rule = mr::WordRule::delimited_by(context.config().text("delimiter", ","));
  }

  void map(mr::Lines text, Context& context) {
    for (const mr::Word field : mr::words(text, rule)) context.write(field, 1);
  }
};

int main(int argc, char** argv) {
  return mr::main(mr::job<FieldMapper>("field count").reducer<mr::Sum>(), argc, argv);
}
