#pragma once

#include <cstddef>
#include <cstdint>

#include <millrace/detail/tokenizer.h>

namespace millrace::detail {

/// Finds the whitespace words of many lines of a block at once, for a mapper that asks line by
/// line. Starting the vector scan again for each short line would take longer than its words do.
class TokenLookahead {
 public:
  explicit TokenLookahead(PaddedView block) : scan_(block) {}

  /// Points `next` at the line's first word, or returns false if it must be scanned on its own.
  bool move_to(PaddedView line) {
    const auto start = static_cast<std::size_t>(line.data() - base());
    if (start < next_line_ || line.size() != line_size) return false;
    next_line_ = start + line.size() + 1;
    if (next_line_ > scan_.position) [[unlikely]] {
      scan_.position = start;
      scan_.append_sentinel(scan_.finished() ? 0 : whitespace_tokenizer().advance(scan_));
      next = scan_.token_offsets.data();
      return line_end() <= scan_.position;
    }
    while (*next < start) next += 2;
    return true;
  }

  const char* base() const { return scan_.text.data(); }
  std::uint32_t line_end() const { return static_cast<std::uint32_t>(next_line_ - 1); }

  const std::uint32_t* next = nullptr;  ///< The first offset that no loop has consumed.
  std::size_t line_size = 0;            ///< As the mapper got it. Trimming a line may cut a word.

 private:
  TokenScan scan_;
  std::size_t next_line_ = 0;
};

}  // namespace millrace::detail
