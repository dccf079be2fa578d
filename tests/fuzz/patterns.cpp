// Checks that any pattern is compiled or rejected, and that its hits in the text after the first
// NUL are whole characters.
#include <string>

#include <millrace/phrases.h>
#include <millrace/text.h>

#include "base/unicode/utf8.h"
#include "fuzz/fuzz.h"

namespace millrace::test {

void fuzz(FuzzInput input) {
  Phrases::Builder builder(input.one_of({Phrases::Matching::strict, Phrases::Matching::loose}));
  if (input.one_of({false, true})) builder.require_whole_words(WordRule::unicode());
  builder.add_pattern(input.take_until('\0'));
  PhraseFinder finder(std::move(builder).build());

  std::string text;
  append_repaired_utf8(input.rest, text);
  for (const Hit& hit : finder.find(text)) {
    require(hit.begin < hit.end && hit.end <= text.size());
    require(find_invalid_utf8(text.substr(hit.begin, hit.end - hit.begin)) == std::string::npos);
  }
}

}  // namespace millrace::test
