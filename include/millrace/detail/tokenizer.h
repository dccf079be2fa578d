#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/detail/export.h>
#include <millrace/document.h>

namespace millrace::detail {

/// One pass over a text, which a Tokenizer advances a batch of tokens at a time.
struct TokenScan {
  /// A batch stops growing at this many offsets. The array has slack for one more vector's offsets.
  static constexpr std::size_t max_batch_offsets = 1024;

  // Clearing `token_offsets` would cost more than scanning a line.
  explicit TokenScan(PaddedView scanned) : text(scanned), base(scanned.data()) {}

  bool finished() const { return position == text.size(); }

  /// Appends a sentinel token whose start exceeds every offset.
  void append_sentinel(std::size_t tokens) {
    token_offsets[2 * tokens] = token_offsets[2 * tokens + 1] = UINT32_MAX;
  }

  PaddedView text;
  std::size_t position = 0;  ///< Where in `text` the next batch starts.
  const char* base;          ///< What `token_offsets` count from: `text`, or padded `scratch`.
  std::string scratch;       ///< Holds tokens whose bytes differ from `text`.
  std::vector<std::uint32_t> pending_offsets;  ///< Offsets that belong to a later batch.
  std::array<std::uint32_t, max_batch_offsets + 160>
      token_offsets;  ///< Start and end of each token in turn.
};

/// Immutable, so threads may share one.
class Tokenizer {
 public:
  virtual ~Tokenizer() = default;

  /// Moves an unfinished scan forward and returns how many tokens it put in `token_offsets`, maybe
  /// none.
  virtual std::size_t advance(TokenScan& scan) const = 0;

  /// See WordRule::last_boundary.
  virtual std::size_t last_boundary(std::string_view text) const = 0;
};

MILLRACE_API const Tokenizer& whitespace_tokenizer();
MILLRACE_API const Tokenizer& line_tokenizer();

}  // namespace millrace::detail
