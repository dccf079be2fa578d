#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <millrace/document.h>
#include <millrace/phrases.h>

namespace millrace::jobs {

/// The original text of a hit, with part of its line on each side and one space for each run of
/// ASCII white space. An ellipsis marks each truncation.
struct Snippet {
  static constexpr std::size_t default_side_bytes = 48;
  static constexpr std::size_t max_match_bytes = 160;

  /// Returns the margin that a mapper needs in addition to the matcher's.
  std::size_t get_margin() const { return get_max_side_bytes() + max_character_size; }

  void assign(const Lines& block, const Hit& hit);

  /// The code points on each side. If unset, each side has up to `default_side_bytes`.
  std::optional<std::size_t> side_length;

  std::string text;
  std::size_t match_begin = 0;
  std::size_t match_end = 0;

 private:
  static constexpr std::size_t max_character_size = 4;

  std::size_t get_max_side_bytes() const {
    return side_length ? *side_length * max_character_size : default_side_bytes;
  }

  void append_normalized(std::string_view part);
};

}  // namespace millrace::jobs
