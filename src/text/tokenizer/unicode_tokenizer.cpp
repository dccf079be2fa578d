// The Unicode word rule: UAX #29 units, which dictionaries merge or split in unspaced scripts.
#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <millrace/text.h>
#include <millrace/user_dictionary.h>

#include "base/unicode/utf8.h"
#include "text/tokenizer/compiled_user_dictionary.h"
#include "text/tokenizer/lattice.h"
#include "text/tokenizer/unit_scanner.h"
#include "text/tokenizer/unspaced_segmenter.h"
#include "text/tokenizer/whole_term.h"

namespace millrace {
namespace {

using detail::TokenScan;

constexpr std::size_t batch_unit_count = TokenScan::max_batch_offsets / 2;

/// The number of leading units of a batch whose words all end inside the batch. Han text in which
/// dictionary words overlap continuously for this many units, such as one repeated character, gets
/// a forced boundary here.
constexpr std::size_t stable_unit_count = batch_unit_count - Dictionary::max_word_length;

static_assert(batch_unit_count + max_unit_overrun <= Lattice::capacity);

const PunctuatedWords& get_standard_punctuated_words() {
  static const PunctuatedWords words;
  return words;
}

class UnicodeTokenizer final : public detail::Tokenizer {
 public:
  UnicodeTokenizer() : punctuated_words_(&get_standard_punctuated_words()) {}

  explicit UnicodeTokenizer(std::shared_ptr<const CompiledUserDictionary> user_tables)
      : user_tables_(std::move(user_tables)),
        user_dictionary_(user_tables_->words.view()),
        punctuated_words_(&user_tables_->punctuated_words) {}

  std::size_t advance(TokenScan& scan) const override {
    if (!scan.pending_offsets.empty()) return pop_pending_tokens(scan);
    const UnitScanResult units =
        scan_units(scan.text, scan.position, scan.token_offsets.data(), batch_unit_count);
    const std::vector<Match> matches =
        punctuated_words_->find_matches(scan.text, scan.position, units.position);
    scan.position = units.position;
    std::size_t count = matches.empty() ? 0 : merge_punctuated_words(scan, units, matches);
    if (count == 0) {
      // A match that is still undecided starts within the last `max_word_length` units.
      const std::size_t deferred_count = matches.empty() ? 1 : Dictionary::max_word_length;
      count = units.has_han ? merge_han_units(scan, units.count)
                            : defer_last_units(scan, units.count, deferred_count);
    }
    return units.has_unspaced ? segment_units(scan, count) : count;
  }

  std::size_t last_boundary(std::string_view text) const override {
    std::size_t boundary = find_last_safe_boundary(text);
    while (punctuated_words_->ends_with_prefix(text.substr(0, boundary)))
      boundary = find_last_safe_boundary(text.substr(0, boundary - 1));
    return boundary != 0 ? boundary : find_last_han_break(text);
  }

  /// See `millrace::is_whole_term`.
  bool is_whole_term(PaddedView text, std::size_t begin, std::size_t end) const {
    const auto overlaps_term = [&](Match match) { return match.end > begin; };
    if (std::ranges::any_of(punctuated_words_->find_matches(text, 0, end), overlaps_term))
      return false;
    std::array<std::uint32_t, 2 * Lattice::capacity> offsets;
    const UnitScanResult units = scan_units(text, 0, offsets.data(), batch_unit_count);
    if (units.position < end) return false;
    Lattice::Term term{.first_unit = 0, .length = 0};
    for (std::size_t unit = 0; unit < units.count && offsets[2 * unit] < end; ++unit)
      ++(offsets[2 * unit] < begin ? term.first_unit : term.length);
    if (term.length == 0) return false;

    const std::size_t word_count =
        make_lattice(text.data(), {offsets.data(), 2 * units.count}, term).merge_units(units.count);
    for (std::size_t word = 0; word < word_count; ++word) {
      for (const std::size_t offset : {begin, end}) {
        if (offsets[2 * word] < offset && offset < offsets[2 * word + 1]) return false;
      }
    }
    return true;
  }

 private:
  using Match = PunctuatedWords::Match;

  Lattice make_lattice(const char* text, std::span<std::uint32_t> token_offsets,
                       std::optional<Lattice::Term> term = std::nullopt) const {
    return {text, token_offsets, user_tables_ ? &user_dictionary_ : nullptr, term};
  }

  /// Leaves the last units to the next batch, where they may start a word such as T恤.
  static std::size_t defer_last_units(TokenScan& scan, std::size_t count,
                                      std::size_t deferred_count) {
    if (scan.finished()) return count;
    scan.position = scan.token_offsets[2 * (count - deferred_count)];
    return count - deferred_count;
  }

  std::size_t merge_han_units(TokenScan& scan, std::size_t count) const {
    Lattice lattice = make_lattice(scan.text.data(), {scan.token_offsets.data(), 2 * count});
    if (count <= stable_unit_count) return lattice.merge_units(count);
    const std::size_t break_index = lattice.find_last_break(stable_unit_count);
    const std::size_t consumed_count = break_index == 0 ? stable_unit_count : break_index;
    scan.position = scan.token_offsets[2 * consumed_count];
    return lattice.merge_units(consumed_count);
  }

  /// Makes a word of each leftmost-longest match that neither starts nor ends inside a unit, and
  /// segments the units between them. The batch then ends after the last such word. Returns the
  /// word count, or 0 with `scan` unchanged if no match qualifies.
  std::size_t merge_punctuated_words(TokenScan& scan, const UnitScanResult& units,
                                     std::span<const Match> matches) const {
    const std::span<std::uint32_t> offsets(scan.token_offsets.data(), 2 * units.count);
    auto input = offsets.begin();
    auto output = offsets.begin();
    std::uint32_t consumed_end = 0;
    for (const auto [start, end] : matches) {
      if (start < consumed_end) continue;
      if (end > units.position) break;
      // An odd index is that of a unit's end. Between adjacent units, an offset occurs twice.
      auto first = std::upper_bound(input, offsets.end(), start);
      if ((first - input) % 2 != 0 && *--first != start) continue;
      auto last = std::lower_bound(first, offsets.end(), end);
      if ((last - input) % 2 != 0 && *last++ != end) continue;
      if (first == last) continue;

      std::span<std::uint32_t> preceding(input, first);
      if (units.has_han) {
        Lattice lattice = make_lattice(scan.text.data(), preceding);
        preceding = preceding.first(2 * lattice.merge_units(preceding.size() / 2));
      }
      for (const std::uint32_t offset : preceding) *output++ = offset;
      *output++ = start;
      *output++ = consumed_end = end;
      input = last;
    }
    if (consumed_end != 0) scan.position = consumed_end;
    return (output - offsets.begin()) / 2;
  }

  /// Segmentation cannot resume inside a unit, so tokens that exceed the batch capacity are
  /// buffered in `pending_offsets`.
  static std::size_t segment_units(TokenScan& scan, std::size_t count) {
    segment_unspaced_units(scan.text.data(), {scan.token_offsets.data(), 2 * count},
                           scan.pending_offsets);
    scan.pending_offsets.push_back(static_cast<std::uint32_t>(scan.position));
    std::ranges::reverse(scan.pending_offsets);
    return pop_pending_tokens(scan);
  }

  /// `pending_offsets` is a stack of token offsets, with the resume position at the bottom.
  static std::size_t pop_pending_tokens(TokenScan& scan) {
    std::vector<std::uint32_t>& pending_offsets = scan.pending_offsets;
    const std::size_t offset_count =
        std::min(pending_offsets.size() - 1, TokenScan::max_batch_offsets);
    std::copy_n(pending_offsets.rbegin(), offset_count, scan.token_offsets.begin());
    pending_offsets.resize(pending_offsets.size() - offset_count);
    scan.position = pending_offsets.back();
    if (pending_offsets.size() == 1) pending_offsets.clear();
    return offset_count / 2;
  }

  /// Returns an offset that no dictionary word spans, or 0. Used for Han text without punctuation.
  std::size_t find_last_han_break(std::string_view text) const {
    text = text.substr(0, find_invalid_utf8(text));
    const std::string_view han = get_trailing_han(text, batch_unit_count);
    const std::string padded = std::string(han) + std::string(PaddedView::padding, '\0');
    TokenScan scan({padded.data(), han.size()});
    const std::size_t count =
        scan_units(scan.text, 0, scan.token_offsets.data(), batch_unit_count).count;
    if (count <= 2 * Dictionary::max_word_length) return 0;
    const Lattice lattice = make_lattice(padded.data(), {scan.token_offsets.data(), 2 * count});
    const std::size_t unit = lattice.find_last_break(count - Dictionary::max_word_length);
    return unit < Dictionary::max_word_length
               ? 0
               : text.size() - han.size() + scan.token_offsets[2 * unit];
  }

  std::shared_ptr<const CompiledUserDictionary> user_tables_;  ///< Null without a user dictionary.
  Dictionary user_dictionary_ = {};
  const PunctuatedWords* punctuated_words_;
};

}  // namespace

bool is_whole_term(const WordRule& rule, PaddedView text, std::size_t begin, std::size_t end) {
  const auto* const tokenizer = dynamic_cast<const UnicodeTokenizer*>(&rule.tokenizer());
  if (tokenizer == nullptr) return false;
  constexpr std::size_t context_size = 3 * Dictionary::max_word_length;
  std::size_t first = begin - std::min(begin, context_size);
  std::size_t last = std::min(end + context_size, text.size());
  while (is_continuation_byte(text[first])) ++first;
  while (last < text.size() && is_continuation_byte(text[last])) --last;
  return tokenizer->is_whole_term(text.slice(first, last - first), begin - first, end - first);
}

WordRule WordRule::unicode() {
  return WordRule(std::make_shared<UnicodeTokenizer>());
}

WordRule WordRule::unicode(const UserDictionary& extra) {
  return WordRule(std::make_shared<UnicodeTokenizer>(extra.compiled_));
}

}  // namespace millrace
