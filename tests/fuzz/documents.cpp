// Any XML, .docx or .xlsx file is read as valid text or rejected, and XML stays well-formed when
// all of its text is edited.
#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include <isa-l/crc.h>

#include "base/unicode/utf8.h"
#include "formats/input_format.h"
#include "fuzz/fuzz.h"

namespace millrace::test {
namespace {

void append_integer(std::uint64_t value, std::size_t size, std::string& out) {
  for (; size > 0; --size, value >>= 8) out += static_cast<char>(value);
}

/// Returns an uncompressed zip file of the names and contents in `input`, each ended by NUL. A
/// fuzzer could not otherwise get past the checksums.
std::string make_package(FuzzInput input) {
  std::string members;
  std::string directory;
  std::size_t count = 0;
  for (; !input.rest.empty(); ++count) {
    const std::string_view name = input.take_until('\0');
    const std::string_view content = input.take_until('\0');
    std::string header(12, '\0');
    append_integer(
        crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(content.data()), content.size()),
        4, header);
    append_integer(content.size() << 32 | content.size(), 8, header);
    append_integer(name.size(), 4, header);
    directory.append("PK\1\2").append(header).append(10, '\0');
    append_integer(members.size(), 4, directory);
    directory += name;
    members.append("PK\3\4").append(header, 2).append(name).append(content);
  }
  std::string package = members + directory + "PK\5\6" + std::string(4, '\0');
  append_integer(count << 16 | count, 4, package);
  append_integer(members.size() << 32 | directory.size(), 8, package);
  return package.append(2, '\0');
}

/// Returns the source edits that replace each block of text.
std::vector<Edit> read_document(const InputFormat& format, const InputSource& source,
                                std::string_view bytes) {
  const auto reader =
      format.open({.source = source,
                   .limits = {.size = 4 * kib, .max_record_size = mib},
                   .stop = {},
                   .open_text = [&](std::uint64_t) { return DecodedText{stream_memory(bytes)}; }});
  std::vector<Edit> source_edits;
  const auto on_document = [&](const Lines& text, const EditTranslator& translate) {
    require(find_invalid_utf8(text) == std::string_view::npos);
    if (text.empty() || !source.needs_source_map()) return;
    require(text.document().locator->locate(text.offset() + text.size() - 1).line > 0);
    std::vector<Edit> edits{{text.offset(), text.offset() + text.size(), "]]><&\""}};
    if (source.mode != TextMode::aligned) return;
    translate(edits);
    source_edits.append_range(edits);
  };
  static Block block;  // Mapping new pages for each input would be slow.
  while (reader && reader->read_block(block, [](std::string_view text) { return text.size(); })) {
    block.parser->parse(block, on_document);
  }
  return source_edits;
}

std::string apply_edits(std::string_view source, std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, {}, &Edit::begin);
  std::string edited;
  std::size_t offset = 0;
  for (const Edit& edit : edits) {
    require(edit.begin <= edit.end && edit.end <= source.size());
    if (edit.begin >= offset) edited.append(source, offset, edit.begin - offset).append(edit.text);
    offset = std::max<std::size_t>(offset, edit.end);
  }
  return edited.append(source, offset);
}

}  // namespace

void fuzz(FuzzInput input) {
  const InputFormat& format = *input.one_of({&xml_format, &docx_format, &xlsx_format});
  InputOptions options;
  const std::size_t flags = input.byte();
  if ((flags & 1) != 0) options.listing = InputOptions::Listing::exhaustive;
  if ((flags & 4) != 0) options.field = options.keep_field = options.id_field = "title";
  InputSource source{.path = "input", .options = &options};
  if ((flags & 3) == 3) source.mode = TextMode::aligned;
  const bool is_packed = format.is_binary && (flags & 8) == 0;
  const std::string bytes = is_packed ? make_package(input) : std::string(input.rest);
  const std::vector<Edit> edits = read_document(format, source, bytes);
  if (format.is_binary || edits.empty()) return;
  try {
    const InputOptions default_options;
    read_document(format, {.path = "copy", .options = &default_options}, apply_edits(bytes, edits));
  } catch (const Error& error) {
    require(error.kind() == Error::Kind::limit);
  }
}

}  // namespace millrace::test
