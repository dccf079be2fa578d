#include "text/pattern/folded_text.h"

#include <algorithm>

#include <millrace/utf8.h>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "base/unicode/fold.h"
#include "text/pattern/simd/copy_simple_prefix.h"

namespace millrace::patterns {
namespace {

/// U+FDFA folds to 33 bytes.
constexpr std::size_t max_folded_character_size = 40;

/// Returns whether `character` is visible, and may compose with the preceding one.
bool is_visible_mark(const unicode::Properties& character) {
  return character.attaches && character.kind != unicode::Kind::invisible;
}

/// Returns the end of the last visible character that attaches to the one that ends at `cursor`, or
/// `cursor` if there is none.
[[gnu::always_inline]] inline const char* find_cluster_end(const char* cursor,
                                                           const char* text_end) {
  const char* cluster_end = cursor;
  // No character of one byte, and no common Han character, attaches.
  while (cursor != text_end && static_cast<std::uint8_t>(*cursor) >= 0x80 &&
         static_cast<std::uint8_t>(*cursor - '\xE4') > 0xE9 - 0xE4) {
    const unicode::Properties& next = unicode::get_properties(unicode::next_character(cursor));
    if (!next.attaches) break;
    if (is_visible_mark(next)) cluster_end = cursor;
  }
  return cluster_end;
}

}  // namespace

PaddedView slice_characters(PaddedView text, std::size_t begin, std::size_t end) {
  end = std::min(end, text.size());
  while (begin < end && is_continuation_byte(text[begin])) ++begin;
  while (end > begin && end < text.size() && is_continuation_byte(text[end])) --end;
  return text.slice(begin, end - begin);
}

void FoldedText::assign(PaddedView source) {
  size_ = 0;
  edits_.clear();
  ensure_capacity(0);
  const char* const end = source.data() + source.size();
  for (const char* cursor = source.data(); cursor != end;) {
    ensure_capacity(end - cursor);
    const PaddedView rest(cursor, end - cursor);
    const std::size_t copied_size = simd::copy_simple_prefix(rest, is_loose_, &buffer_[size_]);
    size_ += copied_size;
    cursor += copied_size;
    if (cursor == end) break;
    // Full-width ASCII punctuation is most of what changes in Chinese text.
    if (const char32_t ascii = unicode::decode_character(cursor) - (U'！' - U'!');
        ascii >= '!' && ascii < 'A' && find_cluster_end(cursor + 3, end) == cursor + 3) {
      add_edit({cursor, 3}, source, size_, size_ + 1);
      buffer_[size_++] = static_cast<char>(ascii);
      cursor += 3;
      continue;
    }
    if (copied_size != 0 && find_cluster_end(cursor, end) != cursor) {
      const char* const copied_end = cursor;
      unicode::previous_character(cursor);
      size_ -= copied_end - cursor;
    }
    cursor = append_cluster(cursor, source);
  }
}

/// Folds the character at `begin` with the marks that attach to it. Returns their end.
const char* FoldedText::append_cluster(const char* begin, PaddedView source) {
  const char* const source_end = source.data() + source.size();
  const std::size_t folded_begin = size_;
  const char* end = begin;
  const char32_t first = unicode::next_character(end);
  const unicode::Properties& properties = unicode::get_properties(first);
  bool is_one_to_one = properties.folded_size == 1;
  ensure_capacity(max_folded_character_size);
  if (properties.kind == unicode::Kind::barrier) {
    append_character('\n');
    append_character('\n');
  } else if (properties.kind == unicode::Kind::line_break) {
    if (first == '\r' && end != source_end && *end == '\n') ++end;
    append_character('\n');
  } else if (properties.kind == unicode::Kind::invisible) {
    while (end != source_end && unicode::get_properties(unicode::decode_character(end)).kind ==
                                    unicode::Kind::invisible) {
      unicode::next_character(end);
    }
  } else if (const char* const cluster_end = find_cluster_end(end, source_end);
             cluster_end != end) {
    end = cluster_end;
    is_one_to_one = false;
    composed_.clear();
    unicode::append_folded({begin, end}, composed_);
    ensure_capacity(2 * composed_.size());
    for (const char* cursor = composed_.data(); cursor != composed_.data() + composed_.size();) {
      append_character(unicode::next_character(cursor));
    }
  } else {
    unicode::for_each_folded(first, [&](char32_t folded) { append_character(folded); });
  }
  if (!is_one_to_one || size_ - folded_begin != static_cast<std::size_t>(end - begin)) {
    add_edit({begin, end}, source, folded_begin, size_);
  }
  return end;
}

inline void FoldedText::add_edit(std::string_view range, std::string_view source,
                                 std::size_t folded_begin, std::size_t folded_end) {
  const auto begin = static_cast<std::uint32_t>(range.data() - source.data());
  edits_.push_back({begin, begin + static_cast<std::uint32_t>(range.size()),
                    static_cast<std::uint32_t>(folded_begin),
                    static_cast<std::uint32_t>(folded_end)});
}

/// Applies the mappings that follow NFKC_Casefold.
void FoldedText::append_character(char32_t folded) {
  if (folded >= 0x80) {
    if (size_ != 0 && unicode::is_redundant_dot(buffer_[size_ - 1], folded)) return;
    if (is_loose_ && unicode::get_properties(folded).is_accent) return;
    folded = is_loose_ ? unicode::fold_loose(folded) : unicode::to_ascii_punctuation(folded);
  }
  if (folded < 0x80) {
    buffer_[size_++] = static_cast<char>(folded);
    return;
  }
  std::string encoded;
  unicode::append_character(folded, encoded);
  for (const char byte : encoded) buffer_[size_++] = byte;
}

void FoldedText::ensure_capacity(std::size_t added_size) {
  const std::size_t required_size = size_ + added_size + PaddedView::padding;
  if (required_size > buffer_.size()) buffer_.resize(required_size + required_size / 4);
}

std::size_t FoldedText::to_source_begin(std::size_t folded_offset) const {
  const auto next = std::ranges::upper_bound(edits_, folded_offset, {}, &Edit::folded_begin);
  if (next == edits_.begin()) return folded_offset;
  const Edit& edit = next[-1];
  if (folded_offset < edit.folded_end) return edit.source_begin;
  return edit.source_end + (folded_offset - edit.folded_end);
}

std::size_t FoldedText::to_source_end(std::size_t folded_offset) const {
  const auto next = std::ranges::lower_bound(edits_, folded_offset, {}, &Edit::folded_begin);
  if (next == edits_.begin()) return folded_offset;
  const Edit& edit = next[-1];
  return edit.source_end + (folded_offset - std::min<std::size_t>(folded_offset, edit.folded_end));
}

std::size_t FoldedText::to_folded(std::size_t source_offset) const {
  const auto next = std::ranges::lower_bound(edits_, source_offset, {}, &Edit::source_begin);
  if (next == edits_.begin()) return source_offset;
  const Edit& edit = next[-1];
  return edit.folded_end + (source_offset - std::min<std::size_t>(source_offset, edit.source_end));
}

}  // namespace millrace::patterns
