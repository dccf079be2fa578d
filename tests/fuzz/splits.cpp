// Any bytes, in any encoding or format, give the same lines or fail alike however they are cut into
// splits and blocks.
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include <millrace/text.h>

#include "base/unicode/utf8.h"
#include "engine/input/split_reader.h"
#include "fuzz/fuzz.h"

namespace millrace::test {
namespace {

/// Each line with its document's name and its offset.
using LineList = std::vector<std::tuple<std::string, std::uint64_t, std::string>>;

std::optional<LineList> read_lines(const InputSetup& setup, const Options& options,
                                   const BlockLimits& limits) {
  const Input& input = options.inputs.front();
  InputFile file{.path = input.path,
                 .size = input.text->size(),
                 .input = &input,
                 .kind = InputFile::Kind::memory};
  LineList result;
  // Decoded escapes shift the offsets of the later lines of their block.
  const bool has_exact_offsets =
      options.listing != Options::Listing::exhaustive || !input.text->contains('\\');
  const auto on_document = [&](const Lines& text, const EditTranslator& translate) {
    if (text.document().record != 0 && !text.empty()) {
      std::vector<Edit> edits{{0, text.size(), "*"}};
      translate(edits);
      require(!edits.empty());
    }
    require(find_invalid_utf8(text) == std::string_view::npos);
    for (const PaddedView line : lines(text)) {
      const std::uint64_t offset = text.offset() + (line.data() - text.data());
      result.emplace_back(text.document().name(), has_exact_offsets ? offset : 0, line);
    }
  };
  static Block block;  // Mapping new pages for each input would be slow.
  try {
    file.format_index = choose_input_format(file.to_source(options));
    for (const Split& split : plan_splits({&file, 1}, options, false)) {
      SplitReader reader(setup, split, {});
      while (reader.read_block(block, limits, [](std::string_view /*text*/) { return 0; })) {
        block.parser->parse(block, on_document);
      }
    }
  } catch (const Error& error) {
    require(error.kind() == Error::Kind::input || error.kind() == Error::Kind::usage);
    block.parser.reset();
    return std::nullopt;
  }
  return result;
}

}  // namespace

void fuzz(FuzzInput input) {
  static Options options;
  options = {};
  const std::string name = input.one_of({"a.txt", "a.txt", "a.csv", "a.tsv", "a.jsonl", "a.json"});
  if (name != "a.txt") {
    options.field = input.one_of({"t", "t.u", "", "t.*.u", "*.t"});
    if (input.byte() % 4 == 0) options.field.emplace_back("id");
    options.id_field = input.one_of({"", "id"});
    options.quotes = input.one_of({true, true, false});
    if (!options.field.empty()) options.csv_escape = input.one_of({"", "\\"});
  }
  options.listing = input.one_of({Options::Listing::articles, Options::Listing::exhaustive});
  options.encoding = input.one_of({"", "", "", "", "gb18030", "big5", "utf-16le", "latin1"});
  options.bad_bytes = input.one_of({Options::BadBytes::fail, Options::BadBytes::replace});
  const BlockLimits large{.size = 16 * kib, .max_record_size = mib};
  BlockLimits small{.size = 1 + input.byte(), .margin = input.byte() % 32, .max_record_size = mib};
  const std::size_t split = 1 + input.byte() + input.rest.size() / 16;
  std::string text(input.rest);
  // Header detection depends on what the first block contains.
  if (name.ends_with("sv") && !options.field.empty() && options.encoding.empty() &&
      small.size > 16 && split % 2 == 0) {
    text.insert(0, options.field[0] + (name == "a.csv" ? ",id\n" : "\tid\n"));
  } else if (name.ends_with("sv")) {
    small.size = large.size;
  } else if (name.contains("json") && split % 2 == 1) {
    // An early second line keeps the first block small.
    text.insert(0, input.one_of({"{}\n", "{\n}\n", "[\n"}));
  }
  options.inputs = {Input::memory(text, name)};
  // Each holds its encoding's table, which is slow to build.
  static std::map<std::string, InputSetup> setups;
  const InputSetup& setup =
      setups.try_emplace(options.encoding, local_file_system(), options).first->second;
  const auto expected = read_lines(setup, options, large);
  options.max_split = split;
  const auto actual = read_lines(setup, options, small);
  // Each range decides from its own bytes whether invalid ones are text in another encoding.
  const bool may_fail_alone = options.listing == Options::Listing::exhaustive &&
                              options.bad_bytes == Options::BadBytes::replace;
  require(actual == expected || (may_fail_alone && (!actual || !expected)));
}

}  // namespace millrace::test
