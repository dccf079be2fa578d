// Checks that any list is parsed or rejected, and that its entries can be searched for in the text
// after the first NUL.
#include <millrace/lists.h>
#include <millrace/phrases.h>

#include "base/unicode/utf8.h"
#include "fuzz/fuzz.h"

namespace millrace::test {

void fuzz(FuzzInput input) {
  const std::string_view path = input.one_of({"terms.txt", "terms.csv", "terms.json"});
  ListFormat format{.encoding = input.one_of({"", "", "utf-16le", "gbk"}),
                    .delimiters = input.one_of({"", "\n", ",、"})};
  const int flags = input.one_of({0, 1, 2, 3, 4, 5, 6, 7});
  format.is_dictionary = (flags & 1) != 0;
  format.is_allow_list = (flags & 2) != 0;
  format.has_shared_delimiters = (flags & 4) != 0;
  Phrases::Builder builder(input.one_of({Phrases::Matching::strict, Phrases::Matching::loose}));
  read_list(input.take_until('\0'), path, format, [&](const ListEntry& entry) {
    require(!entry.text.empty() && find_invalid_utf8(entry.text) == std::string_view::npos);
    require(find_invalid_utf8(entry.category) == std::string_view::npos);
    entry.category == "allow" ? builder.allow(entry.text) : builder.add(entry.text, entry.category);
  });
  const Phrases phrases = std::move(builder).build();

  std::string text;
  append_repaired_utf8(input.rest, text);
  PhraseFinder finder(phrases);
  for (const Hit& hit : finder.find(text)) {
    require(hit.begin < hit.end && hit.end <= text.size() && hit.term < phrases.size());
    require(find_invalid_utf8(text.substr(hit.begin, hit.end - hit.begin)) == std::string::npos);
  }
}

}  // namespace millrace::test
