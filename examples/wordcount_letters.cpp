// Counts the words that are all letters. --stats shows how many others there were.
#include <algorithm>

#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

struct LettersMapper : mr::Mapper<std::string_view, std::uint64_t> {
  mr::Counter dropped;

  static bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

  void setup(Context& context) { dropped = context.counter("Dropped words"); }

  void map(mr::Lines text, Context& context) {
    for (const mr::Word word : mr::words(text)) {
      if (std::ranges::all_of(word, is_letter)) {
        context.write(word, 1);
      } else {
        ++dropped;
      }
    }
  }
};

int main(int argc, char** argv) {
  return mr::main(mr::job<LettersMapper>("letters count").reducer<mr::Sum>(), argc, argv);
}
