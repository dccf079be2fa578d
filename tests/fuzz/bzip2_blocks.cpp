// Parallel bzip2 decompression gives the same output as serial libbz2, or both reject the file.
#include <optional>
#include <string>

#include "base/numbers.h"
#include "fuzz/fuzz.h"
#include "io/compression/decompressor.h"
#include "support/compressed.h"

namespace millrace::test {
namespace {

/// Random bytes would not pass a checksum, so this builds valid members and then mutates them.
std::string make_file(FuzzInput& input) {
  std::string file;
  const auto add_member = [&](std::string_view text) { bzip2_compression.compress(text, file); };
  const auto read_offset = [&] {
    const std::size_t high = input.byte();
    return (high << 8 | input.byte()) % (file.size() + 1);
  };
  for (int steps = 0; steps < 12 && !input.rest.empty(); ++steps) {
    const std::size_t operation = input.byte() % 8;
    if (operation == 0) add_member(input.take_until(' '));
    if (operation == 1)
      add_member(make_text_with_marker(input.one_of({0x314159265359, 0x177245385090})));
    if (operation == 2) add_member(std::string(input.one_of({kib, 2 * mib, 2 * mib + 1}), 'z'));
    if (operation < 3) continue;
    const std::size_t offset = read_offset();
    if (operation == 3) file.insert(offset, input.take_until(' '));
    if (operation == 4) file.insert(offset, input.one_of({"BZh1", "1AY&SY", "\x17rE8P\x90"}));
    if (operation == 5) file.erase(offset, input.byte());
    if (operation == 6) file += file.substr(offset, input.byte());
    if (operation == 7 && offset < file.size())
      file[offset] = static_cast<char>(file[offset] ^ input.byte());
  }
  return file;
}

std::optional<std::string> try_decompress(std::string_view file, unsigned threads,
                                          std::size_t max_read_size) {
  try {
    return decompress_with_threads(threads, bzip2_compression, file, max_read_size);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

void fuzz(FuzzInput input) {
  const unsigned threads = input.one_of({2, 3, 6});
  const auto max_read_size = input.one_of<std::size_t>({1, 5, 7, 64, mib});
  const std::string file = make_file(input);
  require(try_decompress(file, threads, max_read_size) == try_decompress(file, 1, mib));
}

}  // namespace millrace::test
