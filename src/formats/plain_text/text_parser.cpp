#include "formats/plain_text/text_parser.h"

#include <cstring>
#include <string>
#include <vector>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "formats/plain_text/simd/classify_text.h"
#include "formats/plain_text/unicode_escapes.h"
#include "formats/simd/find.h"

namespace millrace {
namespace {

Document make_file_document(const Block& block, const SourceLocator* locator) {
  return {.path = block.source.path, .file = block.source.file_index, .id = {}, .locator = locator};
}

BlockStats count_text_block(const Block& block) {
  return {.record_count = block.line_count, .document_count = block.document_offset == 0 ? 1U : 0U};
}

/// Emits the block with U+FFFD for each invalid sequence, and returns their number. A new range
/// starts after each repaired line, so that every line keeps its offset in the file.
std::uint64_t emit_repaired(const Block& block, const DocumentCallback& on_document) {
  const Document document = make_file_document(block, nullptr);
  struct Boundary {
    std::size_t body_offset;
    std::size_t repaired_offset;
  };
  const PaddedView body = block.body();
  std::string repaired;
  append_repaired_utf8({body.data() - block.margins.before, block.margins.before}, repaired);
  std::vector<Boundary> boundaries{{0, repaired.size()}};
  std::uint64_t replacement_count = 0;
  for (std::size_t begin = 0, end = 0; begin < body.size(); begin = end) {
    end = skip_line_end(body, simd::find_byte_or_line_end(body, begin, '\n'));
    if (end < body.size() && find_invalid_utf8(body.substr(begin, end - begin)) == body.npos) {
      continue;
    }
    const std::size_t range_begin = boundaries.back().body_offset;
    replacement_count +=
        append_repaired_utf8(body.substr(range_begin, end - range_begin), repaired);
    boundaries.push_back({end, repaired.size()});
  }
  append_repaired_utf8({body.data() + body.size(), block.margins.after}, repaired);

  const std::size_t size = repaired.size();
  repaired.append(PaddedView::padding, '\0');
  for (std::size_t i = 0; i + 1 < boundaries.size(); ++i) {
    const std::size_t begin = boundaries[i].repaired_offset;
    const std::size_t end = boundaries[i + 1].repaired_offset;
    on_document(Lines({repaired.data() + begin, end - begin}, document,
                      block.document_offset + boundaries[i].body_offset,
                      {.before = begin, .after = size - end, .reach_end = block.margins.reach_end}),
                {});
  }
  return replacement_count;
}

/// ASCII in UTF-16 is valid UTF-8 in which no term matches. Windows PowerShell's `>>` appends it to
/// a file in any encoding, so the checks of a file's prefix do not find it.
void reject_embedded_utf16(const Block& block) {
  constexpr std::size_t min_unit_count = 8;
  const std::string_view text = block.body();
  std::size_t unit_count = 0;
  for (std::size_t offset = 0; offset + 1 < text.size(); ++offset) {
    const unsigned char byte = text[offset];
    const bool is_unit = byte >= '\t' && byte < 0x7F && text[offset + 1] == '\0';
    unit_count = is_unit ? unit_count + 1 : 0;
    if (unit_count == min_unit_count) {
      fail(Error::Kind::input,
           "{}: the text at byte offset {} appears to be UTF-16, but the file is read in another "
           "encoding; convert each part to UTF-8{}",
           block.source.path, block.file_offset + offset - 2 * (min_unit_count - 1),
           block.source.get_exclusion_hint());
    }
    if (is_unit) ++offset;
  }
}

/// Tags and character references can split a term, and only a field is also read as rendered.
void reject_markup_in_table(const Block& block) {
  if (block.source.options->markup == InputOptions::Markup::none ||
      !block.source.has_table_suffix())
    return;
  for (const std::string_view markup : {"</p>", "</b>", "</i>", "</a>", "</em>", "</strong>",
                                        "</span>", "</font>", "</div>", "&nbsp;", "&#"}) {
    const void* const found =
        ::memmem(block.body().data(), block.body_size, markup.data(), markup.size());
    if (found == nullptr) continue;
    fail(Error::Kind::input,
         "{}: the table has HTML at byte offset {}, which can hide a term; name each column that "
         "holds text with `field`{}",
         block.source.path,
         block.file_offset + (static_cast<const char*>(found) - block.body().data()),
         block.source.get_exclusion_hint());
  }
}

class PlainTextParser final : public BlockParser {
 public:
  BlockStats parse(Block& block, const DocumentCallback& on_document) override {
    simd::TextTraits traits{.is_ascii = false, .has_unicode_escape = false, .has_nul = false};
    if (decodes_unicode_escapes(block.source)) {
      reject_markup_in_table(block);
      traits = simd::classify_text(
          block.bytes.view().substr(block.body_offset - block.margins.before,
                                    block.margins.before + block.body_size + block.margins.after));
    }
    if (traits.has_nul) reject_embedded_utf16(block);
    const TextMode mode = block.source.mode;
    const bool is_valid = mode == TextMode::raw || traits.is_ascii || block.validate_utf8();
    // Like U+FFFD, NUL ends every phrase.
    if (!is_valid && mode == TextMode::aligned) block.overwrite_invalid_utf8('\0');
    const SourceMap map = traits.has_unicode_escape ? decode_unicode_escapes(block) : SourceMap();
    if (!is_valid && mode == TextMode::validated) {
      BlockStats stats = count_text_block(block);
      stats.replacement_count = emit_repaired(block, on_document);
      return stats;
    }
    if (!map.empty()) {
      const std::string_view text(block.body().data(), block.body_size + block.margins.after);
      const auto translate = [&](std::vector<Edit>& edits) {
        translate_edits(map, text, block.document_offset, edits);
      };
      return emit_text_block(block, nullptr, translate, on_document);
    }
    const auto add_bom_size = [&block](std::vector<Edit>& edits) {
      for (Edit& edit : edits) {
        edit.begin += block.file_offset - block.document_offset;
        edit.end += block.file_offset - block.document_offset;
      }
    };
    return emit_text_block(block, nullptr, add_bom_size, on_document);
  }
};

}  // namespace

BlockStats emit_text_block(const Block& block, const SourceLocator* locator,
                           const EditTranslator& translate, const DocumentCallback& on_document) {
  if (block.body_size != 0 || block.source.is_exhaustive()) {
    const Document document = make_file_document(block, locator);
    on_document(Lines(block.body(), document, block.document_offset, block.margins), translate);
  }
  return count_text_block(block);
}

std::shared_ptr<BlockParser> get_plain_text_parser() {
  static PlainTextParser parser;
  // A pointer without an owner has no reference count for threads to contend on.
  return {std::shared_ptr<BlockParser>(), &parser};
}

}  // namespace millrace
