#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "text/tokenizer/dictionary.h"
#include "text/tokenizer/oov_model.h"

namespace millrace {

/// The word lattice of a batch of units: an edge for every dictionary match and every possible OOV
/// word, and the best path. Each step is a pass over the whole batch with few data-dependent
/// branches, so the cache misses of many lookups overlap.
///
/// The best path covers the most units with user words that have no frequency, then the most with
/// weighted words, which are those that have one, and among such paths has the minimum cost. A
/// built-in word also covers the weighted words inside it, and an OOV word the single characters
/// among them, so that a general frequency list does not split what it lacks.
class Lattice {
 public:
  static constexpr std::size_t capacity = 560;

  /// The units of a hit of a term.
  struct Term {
    std::size_t first_unit;
    std::size_t length;
  };

  /// `token_offsets` contains the start and end offsets in padded `text` of at most `capacity`
  /// units. `user_dictionary` may be null. With `term`, the lattice has an edge for it, and none
  /// for OOV names.
  Lattice(const char* text, std::span<std::uint32_t> token_offsets,
          const Dictionary* user_dictionary, std::optional<Term> term = std::nullopt);

  /// Returns the greatest unit index up to `max_count` that no edge spans, or 0. Every path passes
  /// through that index, so the two sides can be segmented independently.
  std::size_t find_last_break(std::size_t max_count) const;

  /// Replaces the first `count` units in `token_offsets` with the words of their best path. Returns
  /// the word count.
  std::size_t merge_units(std::size_t count);

 private:
  /// Words up to this length are so common that `run_viterbi` scores them unconditionally.
  static constexpr std::size_t unrolled_word_length = 4;

  /// The slack allows reads of 64 elements from any unit.
  template <class T>
  using PerUnit = std::array<T, capacity + 64>;

  /// A set of word lengths. Bit i stands for length i + 1.
  using LengthMask = std::uint32_t;
  static_assert(Dictionary::max_word_length <= 32);

  bool is_adjacent_to_previous(std::size_t unit) const {
    return unit > 0 && unit < unit_count_ &&
           token_offsets_[2 * unit] == token_offsets_[2 * unit - 1];
  }

  template <class Callback>
  void look_up_words(const Dictionary& dictionary, const Callback& on_lookup);

  void add_standard_words();
  void add_user_words(const Dictionary& dictionary);
  void add_term(Term term);
  void add_oov_words(bool includes_names);
  void add_chinese_names(std::size_t unit, std::size_t surname_length, Cost surname_cost);
  void add_transliterations(std::size_t unit);
  void add_numerals(std::size_t unit);

  /// Adds an edge, or lowers its cost.
  void add_edge(std::size_t unit, std::size_t length, std::uint32_t cost);

  /// Returns the lengths of the edges at `unit`, except that of a built-in single character.
  LengthMask get_edge_lengths(std::size_t unit) const;
  std::size_t get_max_edge_length(std::size_t unit) const;

  /// Returns the amount by which the user words that an edge covers lower its score.
  std::int64_t compute_user_bonus(std::size_t unit, std::size_t length) const;
  void run_viterbi(std::size_t count);

  const char* text_;
  std::span<std::uint32_t> token_offsets_;
  std::size_t unit_count_;
  std::span<const CharacterRoles> roles_;  ///< By symbol of the standard dictionary.

  /// Each unit's symbol in the dictionary of the last `look_up_words`.
  PerUnit<std::uint16_t> symbols_;
  PerUnit<std::uint16_t> continuation_symbols_;  ///< The same, but 0 where a gap precedes the unit.

  /// By [length - 1][first unit]. Beyond `unrolled_word_length`, valid only for `rare_lengths_`.
  std::array<PerUnit<Cost>, Dictionary::max_word_length> costs_;
  PerUnit<LengthMask> rare_lengths_;    ///< The long words and the user's words at each unit.
  PerUnit<LengthMask> user_lengths_;    ///< The user's words at each unit.
  PerUnit<std::uint8_t> best_lengths_;  ///< The best word at each unit.

  // Initialized only with a user dictionary.
  PerUnit<LengthMask> standard_lengths_;  ///< The built-in words at each unit.
  PerUnit<LengthMask> weighted_lengths_;  ///< The weighted words at each unit.
  bool has_weighted_words_ = false;
};

}  // namespace millrace
