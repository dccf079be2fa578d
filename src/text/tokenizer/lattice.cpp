#include "text/tokenizer/lattice.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "base/unicode/code_points.h"
#include "text/tokenizer/embedded_tables.h"
#include "text/tokenizer/word_class.h"

namespace millrace {
namespace {

/// Calls `on_unit` with each index below `count` whose byte in `kind_masks` has the bit of `kind`.
/// `kind_masks` is zero-padded to a multiple of 64.
template <class Callback>
void for_each_candidate(const std::uint8_t* kind_masks, std::size_t count, OovKind kind,
                        const Callback& on_unit) {
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t candidates = 0;
    for (std::size_t offset = 0; offset < 64; offset += 8) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, kind_masks + first + offset, sizeof bytes);
      // The multiplication gathers the low bit of each byte into the top byte.
      const std::uint64_t low_bits = bytes >> std::to_underlying(kind) & 0x0101'0101'0101'0101;
      candidates |= low_bits * 0x0102'0408'1020'4080 >> 56 << offset;
    }
    for (; candidates != 0; candidates &= candidates - 1)
      on_unit(first + std::countr_zero(candidates));
  }
}

}  // namespace

// The member arrays are initialized only up to `unit_count_`.
Lattice::Lattice(const char* text, std::span<std::uint32_t> token_offsets,
                 const Dictionary* user_dictionary, std::optional<Term> term)
    : text_(text),
      token_offsets_(token_offsets),
      unit_count_(token_offsets.size() / 2),
      roles_(get_character_roles()) {
  for (std::size_t row = 1; row < unrolled_word_length; ++row)
    std::fill_n(costs_[row].begin(), unit_count_, infinite_cost);
  std::fill_n(rare_lengths_.begin(), unit_count_, 0);
  std::fill_n(user_lengths_.begin(), unit_count_, 0);
  add_standard_words();
  if (user_dictionary != nullptr) {
    for (std::size_t unit = 0; unit < unit_count_; ++unit)
      standard_lengths_[unit] = get_edge_lengths(unit);
  }
  add_oov_words(!term);
  if (term) add_term(*term);
  if (user_dictionary != nullptr) add_user_words(*user_dictionary);
}

/// Traverses the trie from every unit, one length at a time. Calls `on_lookup(unit, length, value)`
/// for each step, with TrieNode::no_value if those units are not a word.
template <class Callback>
void Lattice::look_up_words(const Dictionary& dictionary, const Callback& on_lookup) {
  /// A trie traversal that starts at `unit`. `node` is the next node to test against `symbol`.
  struct TrieCursor {
    std::uint32_t node;
    std::uint16_t symbol;
    std::uint16_t unit;
  };

  const TrieNode* const nodes = dictionary.words.data();
  PerUnit<TrieCursor> cursors;
  TrieCursor* output = cursors.data();
  const auto advance = [&](TrieCursor cursor, std::size_t length, std::uint16_t next_symbol) {
    const TrieNode node = nodes[cursor.node];
    const auto matches = static_cast<unsigned>(node.symbol == cursor.symbol);
    on_lookup(cursor.unit, length, static_cast<Cost>(node.value | (matches - 1)));
    const unsigned is_active =
        matches & static_cast<unsigned>(node.base != 0) & static_cast<unsigned>(next_symbol != 0);
    const std::uint32_t next = (node.base + next_symbol) & -is_active;
    __builtin_prefetch(nodes + next);
    *output = {next, next_symbol, cursor.unit};
    output += is_active;
  };

  // The first step runs backwards, so that the next unit's symbol is in a register.
  const char* const text = text_;
  const std::uint32_t* const offsets = token_offsets_.data();
  const std::uint16_t* const han_symbols = dictionary.han_symbols.data();
  const std::uint32_t root_base = nodes[0].base;
  std::uint32_t next_start = UINT32_MAX;
  std::uint16_t next_symbol = 0;
  for (std::size_t unit = unit_count_; unit-- > 0;) {
    const std::uint32_t start = offsets[2 * unit];
    const std::uint32_t end = offsets[2 * unit + 1];
    const char32_t first = unicode::decode_character(text + start);
    std::uint16_t symbol = first < code_point_table_size ? han_symbols[first] : 0;
    if (symbol == 0 && (end == next_start || is_adjacent_to_previous(unit))) [[unlikely]] {
      symbol = dictionary.find_non_han_symbol({text + start, text + end});
    }
    next_symbol &= -static_cast<unsigned>(end == next_start);
    symbols_[unit] = symbol;
    continuation_symbols_[unit + 1] = next_symbol;
    advance({root_base + symbol, symbol, static_cast<std::uint16_t>(unit)}, 1, next_symbol);
    next_start = start;
    next_symbol = symbol;
  }

  for (std::size_t length = 2; output != cursors.data() && length <= Dictionary::max_word_length;
       ++length) {
    const std::span active(cursors.data(), std::exchange(output, cursors.data()));
    for (const TrieCursor cursor : active)
      advance(cursor, length, continuation_symbols_[cursor.unit + length]);
  }
}

void Lattice::add_standard_words() {
  look_up_words(get_standard_dictionary(), [&](std::size_t unit, std::size_t length, Cost cost) {
    costs_[length - 1][unit] = cost;
    if (length > unrolled_word_length)
      rare_lengths_[unit] |= static_cast<LengthMask>(cost < infinite_cost) << (length - 1);
  });
}

void Lattice::add_user_words(const Dictionary& dictionary) {
  std::fill_n(weighted_lengths_.begin(), unit_count_, 0);
  look_up_words(dictionary, [&](std::size_t unit, std::size_t length, Cost cost) {
    if (cost == TrieNode::no_value) return;
    costs_[length - 1][unit] = cost;
    const LengthMask bit = LengthMask{1} << (length - 1);
    user_lengths_[unit] |= cost == infinite_cost ? 0 : bit;
    rare_lengths_[unit] = (rare_lengths_[unit] & ~bit) | user_lengths_[unit];
    // An entry without a frequency has probability 1, which costs one nat.
    if (cost <= cost_per_nat || cost == infinite_cost) return;
    weighted_lengths_[unit] |= bit;
    has_weighted_words_ = true;
  });
}

void Lattice::add_oov_words(bool includes_names) {
  PerUnit<std::uint16_t> position_masks;
  for (std::size_t unit = 0; unit < unit_count_; ++unit)
    position_masks[unit] = roles_[symbols_[unit]].position_mask;
  position_masks[unit_count_] = position_masks[unit_count_ + 1] = 0;
  continuation_symbols_[unit_count_ + 1] = 0;

  // Only a transliteration must have a third character.
  constexpr unsigned short_kinds = 0xF ^ get_position_bit(OovKind::transliteration, 0);
  PerUnit<std::uint8_t> kind_masks;
  for (std::size_t unit = 0; unit < unit_count_; ++unit) {
    const std::uint16_t second = position_masks[unit + 1] >> 4;
    const std::uint16_t third = position_masks[unit + 2] >> 8 | short_kinds;
    const std::uint16_t kinds = position_masks[unit] & second & third;
    kind_masks[unit] = static_cast<std::uint8_t>(continuation_symbols_[unit + 1] != 0 ? kinds : 0);
  }
  std::fill_n(&kind_masks[unit_count_], 64, 0);

  const auto add_words = [&](OovKind kind, const auto& on_unit) {
    for_each_candidate(kind_masks.data(), unit_count_, kind, on_unit);
  };
  add_words(OovKind::numeral, [&](std::size_t unit) { add_numerals(unit); });
  if (!includes_names) return;
  add_words(OovKind::chinese_name,
            [&](std::size_t unit) { add_chinese_names(unit, 1, roles_[symbols_[unit]].surname); });
  add_words(OovKind::compound_surname, [&](std::size_t unit) {
    if ((roles_[symbols_[unit]].compound_surnames_first &
         roles_[symbols_[unit + 1]].compound_surnames_last) != 0 &&
        continuation_symbols_[unit + 2] != 0) {
      add_chinese_names(unit, 2, compound_surname_cost);
    }
  });
  add_words(OovKind::transliteration, [&](std::size_t unit) { add_transliterations(unit); });
}

inline void Lattice::add_edge(std::size_t unit, std::size_t length, std::uint32_t cost) {
  Cost& edge_cost = costs_[length - 1][unit];
  if (length > unrolled_word_length) {
    if (cost >= infinite_cost) return;
    const LengthMask bit = LengthMask{1} << (length - 1);
    if ((rare_lengths_[unit] & bit) == 0) edge_cost = infinite_cost;
    rare_lengths_[unit] |= bit;
  }
  edge_cost = static_cast<Cost>(std::min<std::uint32_t>(edge_cost, cost));
}

void Lattice::add_term(Term term) {
  // That of an uncommon word, which does not displace two common words that it straddles.
  static const Cost term_cost = compute_cost(300);
  if (term.length > Dictionary::max_word_length) return;
  for (std::size_t index = 1; index < term.length; ++index) {
    if (!is_adjacent_to_previous(term.first_unit + index)) return;
  }
  add_edge(term.first_unit, term.length, term_cost);
}

// Symbol 0 has infinite costs, so none of the following edges crosses a gap.
inline void Lattice::add_chinese_names(std::size_t unit, std::size_t surname_length,
                                       Cost surname_cost) {
  const CharacterRoles& first = roles_[continuation_symbols_[unit + surname_length]];
  const CharacterRoles& second = roles_[continuation_symbols_[unit + surname_length + 1]];
  add_edge(unit, surname_length + 1, surname_cost + first.given_name_only);
  add_edge(unit, surname_length + 2,
           surname_cost + first.given_name_first + second.given_name_last);
}

/// Omits an edge that costs more than its characters do separately. It would never be chosen, but
/// would prevent a break.
inline void Lattice::add_transliterations(std::size_t unit) {
  std::uint32_t prefix_cost = roles_[symbols_[unit]].transliteration_first +
                              roles_[continuation_symbols_[unit + 1]].transliteration_middle;
  std::uint32_t separate_cost = costs_[0][unit] + costs_[0][unit + 1];
  for (std::size_t length = 3; length <= max_transliteration_length; ++length) {
    const std::uint16_t symbol = continuation_symbols_[unit + length - 1];
    if (symbol == 0 || prefix_cost >= infinite_cost) return;
    separate_cost += costs_[0][unit + length - 1];
    const std::uint32_t cost = prefix_cost + roles_[symbol].transliteration_last;
    add_edge(unit, length, cost <= separate_cost ? cost : infinite_cost);
    prefix_cost += roles_[symbol].transliteration_middle;
  }
}

void Lattice::add_numerals(std::size_t unit) {
  for (std::size_t length = 2; length <= Dictionary::max_word_length; ++length) {
    const CharacterRoles& last = roles_[continuation_symbols_[unit + length - 1]];
    if ((last.position_mask & get_position_bit(OovKind::numeral, 1)) == 0) return;
    add_edge(unit, length, numeral_cost);
  }
}

Lattice::LengthMask Lattice::get_edge_lengths(std::size_t unit) const {
  LengthMask lengths = rare_lengths_[unit];
  for (std::size_t row = 1; row < unrolled_word_length; ++row)
    lengths |= static_cast<LengthMask>(costs_[row][unit] < infinite_cost) << row;
  return lengths;
}

std::size_t Lattice::get_max_edge_length(std::size_t unit) const {
  return std::bit_width(get_edge_lengths(unit) | 1U);
}

inline std::int64_t Lattice::compute_user_bonus(std::size_t unit, std::size_t length) const {
  // The bonus of one unit exceeds the cost of any path, and any sum of the lower bonus.
  constexpr int weighted_shift = 40;
  constexpr int unweighted_shift = 50;
  static_assert(capacity < 1U << (unweighted_shift - weighted_shift));
  const LengthMask bit = LengthMask{1} << (length - 1);
  if ((user_lengths_[unit] & bit) != 0) {
    return static_cast<std::int64_t>(length)
           << ((weighted_lengths_[unit] & bit) != 0 ? weighted_shift : unweighted_shift);
  }
  if (!has_weighted_words_) return 0;
  const bool is_standard = (standard_lengths_[unit] & bit) != 0;
  std::int64_t covered_count = 0;
  std::size_t covered_end = 0;
  for (std::size_t index = 0; index < length; ++index) {
    const LengthMask fitting_lengths = is_standard ? ~LengthMask{0} >> (32 - (length - index)) : 1;
    const std::size_t word_length =
        std::bit_width(weighted_lengths_[unit + index] & fitting_lengths);
    covered_end = std::max(covered_end, index + word_length);
    covered_count += static_cast<std::int64_t>(index < covered_end);
  }
  return covered_count << weighted_shift;
}

std::size_t Lattice::find_last_break(std::size_t max_count) const {
  std::size_t candidate = max_count;
  for (std::size_t unit = max_count; unit > 0 && unit + Dictionary::max_word_length > candidate;) {
    --unit;
    if (unit + get_max_edge_length(unit) > candidate) candidate = unit;
  }
  return candidate;
}

void Lattice::run_viterbi(std::size_t count) {
  // A score packs a cost (high bits) with a word length (low bits). One minimum selects both, and
  // breaks ties toward the longer word. suffix_scores[i] is the best score from unit i on.
  constexpr std::int64_t cost_scale = Dictionary::max_word_length;
  constexpr std::int64_t out_of_range_score = std::int64_t{1} << 62;
  static const Cost unknown_word_cost = compute_cost(1);
  std::array<std::int64_t, capacity + Dictionary::max_word_length> suffix_scores;
  suffix_scores[count] = 0;
  std::fill_n(&suffix_scores[count + 1], Dictionary::max_word_length - 1, out_of_range_score);
  const bool has_weighted_words = has_weighted_words_;  // Stores to `best_lengths_` may alias it.
  std::int64_t next_score = 0;
  for (std::size_t unit = count; unit-- > 0;) {
    const auto compute_score = [&](std::int64_t length) {
      return suffix_scores[unit + length] + costs_[length - 1][unit] * cost_scale +
             (cost_scale - length);
    };
    std::int64_t best = std::min(compute_score(4), compute_score(3));
    for (LengthMask lengths = has_weighted_words ? get_edge_lengths(unit) : rare_lengths_[unit];
         lengths != 0; lengths &= lengths - 1) {
      const int length = std::countr_zero(lengths) + 1;
      best = std::min(best, compute_score(length) - compute_user_bonus(unit, length));
    }
    const std::int64_t single_score =
        std::min(costs_[0][unit], unknown_word_cost) * cost_scale + (cost_scale - 1);
    best = std::min(std::min(best, compute_score(2)), next_score + single_score);
    suffix_scores[unit] = next_score = best & -cost_scale;
    best_lengths_[unit] = static_cast<std::uint8_t>(cost_scale - (best & (cost_scale - 1)));
  }
}

std::size_t Lattice::merge_units(std::size_t count) {
  run_viterbi(count);
  std::size_t word_count = 0;
  for (std::size_t unit = 0; unit < count; ++word_count) {
    token_offsets_[2 * word_count] = token_offsets_[2 * unit];
    unit += best_lengths_[unit];
    token_offsets_[2 * word_count + 1] = token_offsets_[2 * unit - 1];
  }
  return word_count;
}

}  // namespace millrace
