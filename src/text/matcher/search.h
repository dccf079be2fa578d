#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <millrace/phrases.h>

#include "text/matcher/index.h"
#include "text/matcher/match_key_buffer.h"
#include "text/matcher/prefilter.h"
#include "text/matcher/verifier.h"

namespace millrace::phrases {

/// The search state of one thread. In each tile of text, the AnchorFilter selects the parts that
/// are converted to a match key, the Prefilter selects candidates from the key, and the fast path
/// or the Verifier tests each candidate against the original text.
class Search {
 public:
  /// `index` must outlive the search.
  explicit Search(const Index& index);

  /// Finds the hits that start in `block`. Returns false as soon as it has buffered more than
  /// `max_matches`. `text` is padded, and contains the block and its margins. Throws
  /// MatchTooLongError.
  bool run(std::string_view text, std::string_view block, std::size_t max_matches);

  /// The hits of the last run, in unspecified order.
  std::vector<Hit>& hits() { return hits_; }

  /// Removes the `hits` that lie inside an allowed phrase of the last run. They start in its block.
  void remove_allowlisted_hits(std::vector<Hit>& hits);

  /// Returns how many more matches the last run could have buffered.
  std::size_t get_remaining_capacity() const { return remaining_capacity_; }

 private:
  struct Span {
    const char* begin;
    const char* end;
  };

  const char* text_end() const { return text_.data() + text_.size(); }
  Span get_anchor_range() const;
  bool encode_near_anchors(const char* begin, std::size_t size);
  void update_backoff(bool is_dense);
  void extend_key(std::size_t key_size, std::size_t text_limit);
  void search_letters(const char* begin, std::size_t size);
  void check_candidate(const Phrase& phrase, Token token, const char* position);
  void check_truncated_keys(std::size_t tile_end);
  std::span<const std::uint32_t> find_symbol_candidates(const char* begin, std::size_t size);
  void search_symbols(const char* begin, std::size_t size);
  void verify_candidate(const Phrase& phrase, const char* position);
  void record_verified_matches(const Phrase& phrase);
  void record_match(const Phrase& phrase, const Verifier::Match& match, std::vector<Hit>& hits);
  void record_allowed(Span span);
  void remove_nested_allowed_spans();
  void add_verified_hits();

  const Index& index_;
  const PhraseTable& table_;
  MatchKeyBuffer key_;
  Prefilter::Scratch scratch_;
  std::vector<std::uint32_t> teddy_offsets_;  ///< The result of `find_symbol_candidates`.
  TileOffsets anchors_;
  /// After a dense tile, the AnchorFilter is suspended for `backoff_tile_count_` tiles.
  std::size_t backoff_tile_count_ = 0;
  std::size_t suspended_tile_count_ = 0;  ///< How many of those remain.
  Verifier verifier_;

  std::string_view text_;
  std::string_view block_;
  std::size_t remaining_capacity_ = 0;
  std::vector<Hit> hits_;
  std::vector<Hit> verified_;  ///< Separate from `hits_`, as only these can be duplicates.
  std::vector<Span> allowed_;
  std::size_t allowed_limit_ = 0;  ///< The size at which `allowed_` is next compacted.
};

}  // namespace millrace::phrases
