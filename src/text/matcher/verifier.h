#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "text/matcher/folded_window.h"
#include "text/matcher/phrase_table.h"
#include "text/matcher/variant_trie.h"

namespace millrace::phrases {

/// Implements the rules of docs/matching.md. The rest of this directory only selects the positions
/// at which to apply them.
class Verifier {
 public:
  struct Match {
    const char* begin;
    const char* end;
    bool loose;
  };

  explicit Verifier(bool loose) : loose_(loose) {}

  /// Sets the text for subsequent calls. Each end of `text` is either an end of the document or
  /// further than Phrases::reach from every anchor.
  void set_text(std::string_view text);

  /// Sets the position of the anchor for subsequent calls. Returns false if `phrase` was already
  /// tested against the same symbols at another position. Like the functions below, it throws
  /// MatchTooLongError.
  bool set_position(const Phrase& phrase, const char* position);

  /// Returns the matches of `phrase` whose anchor comes from the character at the position. They
  /// may contain duplicates, and are valid until the next call.
  const std::vector<Match>& find_matches(const Phrase& phrase);

  /// Returns the ids of the variants of a representative that may match at the position. It runs
  /// the NFA along the trie edges that the text offers, so variants that differ early cost nothing.
  /// The result is valid until the next call.
  const std::vector<std::uint32_t>& find_variants(const VariantTrie& trie,
                                                  std::uint32_t representative_id);

 private:
  /// Each value includes the rules of the previous one.
  enum class Rules { strict, loose_letters, loose_gaps };

  /// A trie node that remains to be visited, with the NFA's state on reaching it.
  struct PendingNode {
    VariantTrie::Node node;
    char32_t previous;
    int direction;
    std::vector<int> states;
  };

  void visit_ends(const PendingNode& pending, int anchor);
  void visit_children(const VariantTrie& trie, const PendingNode& pending);
  void match_at_anchor(const Phrase& phrase, int anchor, Rules rules);
  void run_nfa(std::string_view part, char32_t previous, int from, int direction);
  void compute_next_states(const std::vector<int>& states, char32_t previous, char32_t expected,
                           int direction);
  template <class Callback>
  void for_each_successor(int from, int direction, bool may_cross_line, const Callback& callback);
  int skip_white_space(int from, int direction, bool& has_line_break);
  int get_gap_cost(int index, int direction, bool is_first);
  int skip_accents(int from, int direction);
  bool is_boundary(int edge, int direction);
  bool matches_character(const Symbol& symbol, char32_t expected) const;

  bool loose_;
  std::string_view text_;
  FoldedWindow window_;
  int first_anchor_ = 0;  ///< The symbols that come from the character at the position.
  int end_anchor_ = 0;
  const char* long_cluster_ = nullptr;
  std::set<const Phrase*> tested_in_long_cluster_;
  Rules rules_ = Rules::strict;
  std::vector<int> active_states_;  ///< Symbol indexes that match the last phrase character read.
  std::vector<int> next_states_;
  std::vector<Match> matches_;
  std::vector<PendingNode> pending_nodes_;
  std::vector<char32_t> successors_;
  std::vector<std::uint32_t> variant_ids_;
};

}  // namespace millrace::phrases
