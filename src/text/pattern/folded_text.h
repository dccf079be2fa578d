#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/document.h>
#include <millrace/phrases.h>

namespace millrace::patterns {

/// Returns the characters of `text` that lie wholly in `[begin, end)`, where `end` may exceed its
/// size.
PaddedView slice_characters(PaddedView text, std::size_t begin, std::size_t end);

/// A contiguous copy of a text, folded as terms are, with a map between its offsets and those of
/// the source. Every line break becomes LF, and NUL and U+FFFD become a blank line.
class FoldedText {
 public:
  explicit FoldedText(Phrases::Matching matching)
      : is_loose_(matching == Phrases::Matching::loose) {}

  /// `source` is valid UTF-8 of less than 256 MiB.
  void assign(PaddedView source);

  /// Valid until the next `assign`.
  PaddedView view() const { return {buffer_.data(), size_}; }

  /// Map the ends of a folded range to the smallest source range that produces it.
  std::size_t to_source_begin(std::size_t folded_offset) const;
  std::size_t to_source_end(std::size_t folded_offset) const;

  /// Returns the lowest folded offset for which `to_source_begin` is at least `source_offset`.
  std::size_t to_folded(std::size_t source_offset) const;

 private:
  /// A source range whose folded form does not correspond to it byte by byte.
  struct Edit {
    std::uint32_t source_begin;
    std::uint32_t source_end;
    std::uint32_t folded_begin;
    std::uint32_t folded_end;
  };

  const char* append_cluster(const char* begin, PaddedView source);
  void add_edit(std::string_view range, std::string_view source, std::size_t folded_begin,
                std::size_t folded_end);
  void append_character(char32_t folded);
  void ensure_capacity(std::size_t added_size);

  bool is_loose_;
  std::string buffer_;
  std::size_t size_ = 0;
  std::vector<Edit> edits_;
  std::string composed_;
};

}  // namespace millrace::patterns
