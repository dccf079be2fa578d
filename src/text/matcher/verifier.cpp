#include "text/matcher/verifier.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"

namespace millrace::phrases {
namespace {

using unicode::Kind;

constexpr int forward = 1;
constexpr int backward = -1;

/// A gap has up to three characters. Costs are in half characters, because a flag emoji is two code
/// points.
constexpr int character_cost = 2;
constexpr int max_gap_cost = 3 * character_cost;

/// In bytes. Repeated verification of a shorter cluster costs less than recording it.
constexpr std::ptrdiff_t long_cluster_size = 32;

/// No Han character has a lower code point.
constexpr char32_t min_han = 0x2E80;

bool is_white_space(const Symbol& symbol) {
  return symbol.kind == Kind::space || symbol.kind == Kind::line_break;
}

bool is_han(char32_t character) {
  return unicode::get_properties(character).kind == Kind::han;
}

/// Tests whether two adjacent symbols display as one character: the dots of an ellipsis, or the
/// parts of an emoji.
bool display_as_one(const Symbol& first, const Symbol& second) {
  const bool is_skin_tone = second.folded >= 0x1F3FB && second.folded <= 0x1F3FF;
  return first.begin == second.begin || is_skin_tone ||
         (second.folded >= 0x2190 && std::string_view(first.end, second.begin).ends_with("\u200D"));
}

}  // namespace

void Verifier::set_text(std::string_view text) {
  text_ = text;
  window_.close();
  long_cluster_ = nullptr;
}

bool Verifier::set_position(const Phrase& phrase, const char* position) {
  first_anchor_ = window_.open(text_, position);
  // All symbols of a normalized cluster share one source range, so every position in the cluster
  // has the same matches. Repeating them would be quadratic in its length.
  const Symbol& first = window_.get_symbol(first_anchor_);
  if (first.end - first.begin > long_cluster_size && first.begin <= position) {
    if (std::exchange(long_cluster_, first.begin) != first.begin) tested_in_long_cluster_.clear();
    if (!tested_in_long_cluster_.insert(&phrase).second) return false;
  }
  end_anchor_ = first_anchor_;
  while (window_.get_symbol(end_anchor_).begin <= position) ++end_anchor_;
  return true;
}

const std::vector<Verifier::Match>& Verifier::find_matches(const Phrase& phrase) {
  matches_.clear();
  for (int anchor = first_anchor_; anchor < end_anchor_; ++anchor) {
    const std::size_t previous_count = matches_.size();
    match_at_anchor(phrase, anchor, Rules::strict);
    if (loose_ && phrase.term == Phrase::allowed) {
      match_at_anchor(phrase, anchor, Rules::loose_letters);
    } else if (loose_ && (matches_.size() == previous_count || phrase.anchor != 0)) {
      match_at_anchor(phrase, anchor, Rules::loose_gaps);
    }
  }
  return matches_;
}

/// Matches outwards from `anchor`. Appends one match for each possible start, with the nearest end.
void Verifier::match_at_anchor(const Phrase& phrase, int anchor, Rules rules) {
  rules_ = rules;
  const std::string_view folded = phrase.folded();
  const char* rest = folded.data() + phrase.anchor;
  const char32_t first = unicode::next_character(rest);
  if (!matches_character(window_.get_symbol(anchor), first)) return;
  const auto is_valid_start = [&](int edge) {
    return !phrase.starts_word || is_boundary(edge, backward);
  };
  if (phrase.anchor == 0 && !is_valid_start(anchor)) return;

  run_nfa({rest, folded.data() + folded.size()}, first, anchor, forward);
  const auto last = std::ranges::find_if(
      active_states_, [&](int edge) { return !phrase.ends_word || is_boundary(edge, forward); });
  if (last == active_states_.end()) return;
  const char* const end = window_.get_symbol(skip_accents(*last, forward)).end;

  run_nfa(folded.substr(0, phrase.anchor), first, anchor, backward);
  for (const int edge : active_states_) {
    if (!is_valid_start(edge)) continue;
    matches_.push_back({window_.get_symbol(edge).begin, end, rules != Rules::strict});
  }
}

/// Sets `active_states_` to the sorted indexes of the symbols at which `part` can end.
void Verifier::run_nfa(std::string_view part, char32_t previous, int from, int direction) {
  active_states_.assign(1, from);
  const char* position = direction == forward ? part.data() : part.data() + part.size();
  const char* const stop = direction == forward ? part.data() + part.size() : part.data();
  while (position != stop && !active_states_.empty()) {
    const char32_t expected = direction == forward ? unicode::next_character(position)
                                                   : unicode::previous_character(position);
    if (rules_ != Rules::strict && unicode::get_properties(expected).is_accent) continue;
    compute_next_states(active_states_, previous, expected, direction);
    active_states_.swap(next_states_);
    previous = expected;
  }
}

/// Calls `callback` with the index of each symbol that can match the phrase character after the one
/// that symbol `from` matched. If `may_cross_line`, that includes the symbol after a line break.
template <class Callback>
void Verifier::for_each_successor(int from, int direction, bool may_cross_line,
                                  const Callback& callback) {
  from = skip_accents(from, direction);
  if (may_cross_line && is_white_space(window_.get_symbol(from + direction))) {
    bool has_line_break = false;
    const int next = skip_white_space(from, direction, has_line_break) + direction;
    if (has_line_break) callback(next);
  }
  for (int gap = 0; gap <= max_gap_cost;) {
    const int next = from + direction;
    const Symbol& symbol = window_.get_symbol(next);
    const bool can_fill_gap = symbol.kind == Kind::symbol || is_white_space(symbol);
    callback(next);
    if (rules_ != Rules::loose_gaps || !can_fill_gap) return;
    gap += get_gap_cost(next, direction, gap == 0);
    from = skip_accents(next, direction);
  }
}

/// Sets `next_states_` to the sorted symbols that can match `expected`, given that each of `states`
/// matched `previous`.
void Verifier::compute_next_states(const std::vector<int>& states, char32_t previous,
                                   char32_t expected, int direction) {
  next_states_.clear();
  const bool may_cross_line = previous >= min_han && is_han(previous) && is_han(expected);
  for (const int from : states) {
    for_each_successor(from, direction, may_cross_line, [&](int next) {
      const Symbol& symbol = window_.get_symbol(next);
      if (expected == ' ' && is_white_space(symbol)) {
        bool has_line_break = false;
        next_states_.push_back(skip_white_space(next, direction, has_line_break));
      } else if (matches_character(symbol, expected)) {
        next_states_.push_back(next);
      }
    });
  }
  if (next_states_.size() > 1) {
    std::ranges::sort(next_states_);
    next_states_.erase(std::unique(next_states_.begin(), next_states_.end()), next_states_.end());
  }
}

const std::vector<std::uint32_t>& Verifier::find_variants(const VariantTrie& trie,
                                                          std::uint32_t representative_id) {
  rules_ = loose_ ? Rules::loose_gaps : Rules::strict;
  variant_ids_.clear();
  pending_nodes_.clear();
  const VariantTrie::Node root = trie.find_root(representative_id);
  for (int anchor = first_anchor_; anchor < end_anchor_; ++anchor) {
    const char32_t first = window_.get_symbol(anchor).folded;
    const VariantTrie::Node node = root.find_child(trie.get_label(first));
    if (!node.entries.empty()) pending_nodes_.push_back({node, first, forward, {anchor}});
    while (!pending_nodes_.empty()) {
      const PendingNode pending = std::move(pending_nodes_.back());
      pending_nodes_.pop_back();
      visit_ends(pending, anchor);
      visit_children(trie, pending);
    }
  }
  std::ranges::sort(variant_ids_);
  variant_ids_.erase(std::unique(variant_ids_.begin(), variant_ids_.end()), variant_ids_.end());
  return variant_ids_;
}

/// Follows the end labels of a node. The forward end restarts the NFA backward from `anchor`.
void Verifier::visit_ends(const PendingNode& pending, int anchor) {
  const auto has_boundary = [&](int edge) { return is_boundary(edge, pending.direction); };
  for (const char32_t label : {VariantTrie::end_label, VariantTrie::word_end_label}) {
    const VariantTrie::Node child = pending.node.find_child(label);
    if (child.entries.empty()) continue;
    if (label == VariantTrie::word_end_label && std::ranges::none_of(pending.states, has_boundary))
      continue;
    if (pending.direction == forward) {
      pending_nodes_.push_back({child, window_.get_symbol(anchor).folded, backward, {anchor}});
    } else {
      for (const VariantTrie::Entry& entry : child.entries) variant_ids_.push_back(entry.phrase_id);
    }
  }
}

/// Follows each edge of a node whose label occurs next in the text.
void Verifier::visit_children(const VariantTrie& trie, const PendingNode& pending) {
  const auto& [node, previous, direction, states] = pending;
  successors_.clear();
  const bool may_cross_line = is_han(previous) && node.get_max_label() >= min_han;
  for (const int from : states) {
    for_each_successor(from, direction, may_cross_line, [&](int next) {
      const Symbol& symbol = window_.get_symbol(next);
      if (symbol.kind == Kind::barrier) return;
      const char32_t folded = is_white_space(symbol) ? U' ' : symbol.folded;
      const auto to_label = [&](char32_t character) { return trie.get_label(character); };
      if (!std::ranges::contains(successors_, to_label(folded), to_label))
        successors_.push_back(folded);
    });
  }
  for (const char32_t expected : successors_) {
    const VariantTrie::Node child = node.find_child(trie.get_label(expected));
    if (child.entries.empty()) continue;
    compute_next_states(states, previous, expected, direction);
    if (!next_states_.empty()) pending_nodes_.push_back({child, expected, direction, next_states_});
  }
}

int Verifier::skip_white_space(int from, int direction, bool& has_line_break) {
  for (;; from += direction) {
    from = skip_accents(from, direction);
    const Symbol& next = window_.get_symbol(from + direction);
    if (!is_white_space(next)) return from;
    has_line_break |= next.kind == Kind::line_break;
  }
}

int Verifier::get_gap_cost(int index, int direction, bool is_first) {
  const Symbol symbol = window_.get_symbol(index);
  if (symbol.folded >= 0x1F1E6 && symbol.folded <= 0x1F1FF) return character_cost / 2;
  if (is_first) return character_cost;
  const Symbol other = window_.get_symbol(index - direction);
  const bool is_free =
      direction == forward ? display_as_one(other, symbol) : display_as_one(symbol, other);
  return is_free ? 0 : character_cost;
}

/// Returns the last of the accents that follow `from` if the rules ignore accents, otherwise
/// `from`.
int Verifier::skip_accents(int from, int direction) {
  while (rules_ != Rules::strict && window_.get_symbol(from + direction).is_accent) {
    from += direction;
  }
  return from;
}

/// A neighbour is classified by its original character (™ is not a letter), unless both symbols
/// come from the same character.
bool Verifier::is_boundary(int edge, int direction) {
  const char* const original = window_.get_symbol(edge).begin;
  const Symbol& neighbour = window_.get_symbol(skip_accents(edge, direction) + direction);
  return (neighbour.begin == original ? neighbour.kind : neighbour.original_kind) != Kind::word;
}

bool Verifier::matches_character(const Symbol& symbol, char32_t expected) const {
  return symbol.folded == expected ||
         (rules_ != Rules::strict &&
          unicode::fold_loose(symbol.folded) == unicode::fold_loose(expected));
}

}  // namespace millrace::phrases
