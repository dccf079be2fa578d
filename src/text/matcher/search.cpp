#include "text/matcher/search.h"

#include <algorithm>
#include <exception>
#include <span>
#include <tuple>
#include <utility>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "base/unicode/utf8.h"
#include "text/matcher/fast_path.h"
#include "text/matcher/simd/find_teddy_candidates.h"

namespace millrace::phrases {
namespace {

constexpr std::size_t lookahead_step = 64;
/// A tile is dense if encoding it only near anchors saves less than this fraction of it, because
/// finding the anchors also has a cost.
constexpr double min_skipped_fraction = 0.5;
constexpr std::size_t max_backoff_tile_count = 64;
constexpr std::size_t initial_allowed_limit = 8192;
constexpr std::size_t reach = Phrases::reach;
static_assert(Tile::max_size + reach <= MatchKeyBuffer::max_text_size);

struct TooManyMatches : std::exception {};

}  // namespace

Search::Search(const Index& index)
    : index_(index),
      table_(*index.table),
      key_(table_.code_table()),
      verifier_(table_.code_table().is_loose()) {}

bool Search::run(std::string_view text, std::string_view block, std::size_t max_matches) try {
  remaining_capacity_ = max_matches;
  text_ = text;
  block_ = block;
  hits_.clear();
  verified_.clear();
  allowed_.clear();
  allowed_limit_ = initial_allowed_limit;
  verifier_.set_text(text);

  const Span range = get_anchor_range();
  for (const char* tile = range.begin; tile != range.end;) {
    const std::size_t size = std::min<std::size_t>(Tile::max_size, range.end - tile);
    if (index_.prefilter.max_key_length() != 0) search_letters(tile, size);
    if (index_.has_only_symbols) search_symbols(tile, size);
    tile += size;
  }
  add_verified_hits();
  if (!allowed_.empty()) remove_allowlisted_hits(hits_);
  return true;
} catch (const TooManyMatches&) {
  return false;
}

/// Returns the range in which anchors are searched. An allowed phrase may start before the block,
/// and a phrase that starts in the block with symbols may have its anchor after it.
Search::Span Search::get_anchor_range() const {
  Span range{block_.data(), block_.data() + block_.size()};
  if (index_.has_allowed) range.begin -= std::min<std::size_t>(reach, range.begin - text_.data());
  if (index_.starts_before_anchors) {
    const char* const limit = range.end + std::min<std::size_t>(reach, text_end() - range.end);
    for (bool past_letter = false; range.end < limit; unicode::next_character(range.end)) {
      const char32_t character = unicode::decode_character(range.end);
      if (unicode::get_properties(character).attaches) continue;
      if (past_letter) break;
      const std::uint32_t size = table_.code_table().get_code(character).size();
      past_letter = size != 0 && size != KeyCode::expansion;
    }
  }
  return range;
}

/// Appends the parts of a tile that follow a possible anchor to the empty match key, with enough
/// letters for any phrase unless the tile ends first. Returns false, without appending, if the
/// whole tile is needed.
bool Search::encode_near_anchors(const char* begin, std::size_t size) {
  if (!index_.anchor_filter) return false;
  if (suspended_tile_count_ != 0) {
    --suspended_tile_count_;
    return false;
  }
  if (!index_.anchor_filter->find_anchors(text_, {begin, size}, anchors_)) {
    update_backoff(true);
    return false;
  }

  std::size_t skipped_size = 0;
  for (const std::size_t anchor : anchors_) {
    if (anchor > key_.text_size()) {
      skipped_size += anchor - key_.text_size();
      key_.skip_to(anchor);
    }
    const std::size_t character_key_size =
        (begin[anchor] & 0x80) == 0 ? 0 : MatchKeyBuffer::max_expansion_size;
    extend_key(key_.bytes().size() + character_key_size + index_.prefilter.max_key_length(), size);
  }
  skipped_size += size - key_.text_size();
  update_backoff(static_cast<double>(skipped_size) <
                 min_skipped_fraction * static_cast<double>(size));
  return true;
}

/// The backoff grows faster than it decays, so the filter stays suspended if half of the tiles are
/// dense.
void Search::update_backoff(bool is_dense) {
  if (is_dense) {
    suspended_tile_count_ = backoff_tile_count_;
    backoff_tile_count_ = std::min(2 * backoff_tile_count_ + 2, max_backoff_tile_count);
  } else {
    backoff_tile_count_ = backoff_tile_count_ * 3 / 4;
  }
}

/// Extends the match key until it is longer than `key_size` or covers `text_limit` bytes of text.
void Search::extend_key(std::size_t key_size, std::size_t text_limit) {
  while (key_.bytes().size() <= key_size && key_.text_size() < text_limit)
    key_.extend(std::min(key_.text_size() + lookahead_step, text_limit));
}

void Search::search_letters(const char* begin, std::size_t size) {
  key_.restart(begin, begin != text_.data() && is_ascii_word_byte(begin[-1]));
  if (!encode_near_anchors(begin, size)) key_.extend(size);
  const std::size_t tile_end = key_.bytes().size();
  if (tile_end == 0) return;
  if (key_.text_size() == size) {
    extend_key(tile_end + index_.prefilter.max_key_length(),
               std::min<std::size_t>(size + reach, text_end() - begin));
  }

  for (auto tokens = index_.prefilter.find_tokens(key_, tile_end, scratch_); !tokens.empty();) {
    const auto batch = tokens.first(std::min(tokens.size(), index_.prefilter.batch_size()));
    tokens = tokens.subspan(batch.size());
    for (const Candidate& candidate : index_.prefilter.find_candidates(key_, batch, scratch_)) {
      const char* const position = key_.text() + key_.get_text_offset(candidate.token);
      for (std::uint32_t phrase_id = candidate.phrase_id; phrase_id != 0;
           phrase_id = table_.get_phrase(phrase_id).next) {
        const Phrase& phrase = table_.get_phrase(phrase_id);
        if (phrase.key_size == candidate.length) check_candidate(phrase, candidate.token, position);
      }
    }
  }
  if (key_.text_size() >= reach) check_truncated_keys(tile_end);
}

inline void Search::check_candidate(const Phrase& phrase, Token token, const char* position) {
  const FastPathResult result =
      verify_fast_path(phrase, text_, position, table_.code_table().is_loose());
  if (result == FastPathResult::match)
    return record_match(phrase, {position, position + phrase.size, false}, hits_);
  if (result == FastPathResult::no_match) return;

  // The prefilter's false positives depend on tile boundaries, so they must not reach the verifier,
  // where they could cause MatchTooLongError.
  if (key_.bytes().substr(token).starts_with(phrase.key()) &&
      key_.token_starts()[token + phrase.key_size] != 0) {
    verify_candidate(phrase, position);
  }
}

/// If few letters lie within `reach` of a token, the prefilter cannot tell whether a phrase that
/// starts with those letters continues. The verifier either rejects the phrase or throws.
void Search::check_truncated_keys(std::size_t tile_end) {
  const std::size_t size = key_.bytes().size();
  const auto find_next_token = [&](Token position) {
    while (key_.token_starts()[position] == 0) ++position;
    return position;
  };
  Token last = find_next_token(0);  // The last token within `reach`.
  for (Token token = last; token < tile_end; token = find_next_token(token + 1)) {
    const std::size_t reach_end = key_.get_text_offset(token) + reach;
    if (reach_end > key_.text_size()) return;
    Token next = find_next_token(last + 1);
    while (next < size && key_.get_text_offset(next) < reach_end) {
      last = std::exchange(next, find_next_token(next + 1));
    }
    std::size_t end = next;
    if (is_ascii_word_byte(key_.text()[key_.get_text_offset(last)])) {
      end = std::min(end, last + reach_end - key_.get_text_offset(last));
    }
    if (end - token > index_.prefilter.max_key_length()) continue;
    const std::string_view letters = key_.bytes().substr(token, end - token);
    for (const std::uint32_t phrase_id : table_.find_by_key_prefix(letters)) {
      const Phrase& phrase = table_.get_phrase(phrase_id);
      const char* const position = key_.text() + key_.get_text_offset(token);
      const FastPathResult result =
          verify_fast_path(phrase, text_, position, table_.code_table().is_loose());
      if (result == FastPathResult::inconclusive) verify_candidate(phrase, position);
    }
  }
}

/// Returns the offsets in a tile at which a phrase that has only symbols may start. They are
/// valid until the next call.
std::span<const std::uint32_t> Search::find_symbol_candidates(const char* begin, std::size_t size) {
  // The last bytes of the text are all candidates, because the kernel would read past the padding.
  const auto remaining_size = static_cast<std::size_t>(text_end() - begin);
  const std::size_t vector_size =
      std::min(size, remaining_size - std::min(remaining_size, TeddyMasks::width));
  teddy_offsets_.resize(Tile::max_size + TeddyMasks::width + 64);
  std::uint32_t* end = simd::find_teddy_candidates(index_.first_symbols, begin,
                                                   reinterpret_cast<const std::uint8_t*>(begin),
                                                   vector_size, teddy_offsets_.data());
  for (std::uint32_t position = vector_size; position < size; ++position) {
    if (!is_continuation_byte(begin[position])) *end++ = position;
  }
  return {teddy_offsets_.data(), end};
}

void Search::search_symbols(const char* begin, std::size_t size) {
  for (const std::uint32_t position : find_symbol_candidates(begin, size)) {
    unicode::for_each_folded(unicode::decode_character(begin + position), [&](char32_t folded) {
      std::uint32_t phrase_id = table_.find(PhraseTable::hash_symbol(folded));
      for (; phrase_id != 0; phrase_id = table_.get_phrase(phrase_id).next)
        verify_candidate(table_.get_phrase(phrase_id), begin + position);
    });
  }
}

void Search::verify_candidate(const Phrase& phrase, const char* position) {
  if (!verifier_.set_position(phrase, position)) return;
  record_verified_matches(phrase);
  if (!phrase.has_variants) return;
  for (const std::uint32_t variant_id :
       verifier_.find_variants(index_.variants, table_.get_id(phrase))) {
    record_verified_matches(table_.get_phrase(variant_id));
  }
}

void Search::record_verified_matches(const Phrase& phrase) {
  for (const Verifier::Match& match : verifier_.find_matches(phrase)) {
    record_match(phrase, match, verified_);
  }
}

inline void Search::record_match(const Phrase& phrase, const Verifier::Match& match,
                                 std::vector<Hit>& hits) {
  const auto begin = static_cast<std::size_t>(match.begin - block_.data());
  if (phrase.term == Phrase::allowed) {
    record_allowed({match.begin, match.end});
  } else if (begin < block_.size()) {
    if (remaining_capacity_-- == 0) throw TooManyMatches();
    hits.push_back({begin, begin + (match.end - match.begin), phrase.term, match.loose});
  }
}

/// Removes nested allowed spans periodically. Retrying with a smaller block would not help, because
/// its margins would contain as many.
void Search::record_allowed(Span span) {
  allowed_.push_back(span);
  if (allowed_.size() < allowed_limit_) return;
  remove_nested_allowed_spans();
  if (allowed_.size() > remaining_capacity_) throw TooManyMatches();
  allowed_limit_ = std::max(allowed_limit_, 2 * allowed_.size());
}

/// Removes each span that another contains. The remainder is sorted by both `begin` and `end`.
void Search::remove_nested_allowed_spans() {
  std::ranges::sort(
      allowed_, [](Span a, Span b) { return std::tie(a.begin, b.end) < std::tie(b.begin, a.end); });
  std::size_t output_count = 0;
  for (const Span span : allowed_) {
    if (output_count == 0 || span.end > allowed_[output_count - 1].end)
      allowed_[output_count++] = span;
  }
  allowed_.resize(output_count);
}

/// Keeps one hit per start offset and term, preferring a strict hit.
void Search::add_verified_hits() {
  std::ranges::sort(verified_, {}, [](const Hit& hit) {
    return std::tie(hit.begin, hit.term, hit.loose, hit.end);
  });
  std::ranges::unique_copy(verified_, std::back_inserter(hits_), {},
                           [](const Hit& hit) { return std::pair(hit.begin, hit.term); });
}

void Search::remove_allowlisted_hits(std::vector<Hit>& hits) {
  remove_nested_allowed_spans();
  std::erase_if(hits, [&](const Hit& hit) {
    const auto successor =
        std::ranges::upper_bound(allowed_, block_.data() + hit.begin, {}, &Span::begin);
    return successor != allowed_.begin() && successor[-1].end >= block_.data() + hit.end;
  });
}

}  // namespace millrace::phrases
