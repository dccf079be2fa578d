#include "text/tokenizer/punctuated_words.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <string>
#include <utility>

#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "base/unicode/utf8.h"
#include "text/tokenizer/unit_scanner.h"

namespace millrace {
namespace {

constexpr std::array<std::string_view, 3> standard_punctuated_words{"AT&T", "C#", "C++"};

/// Removes the first character of `text`, and returns the UTF-8 of its simplified form.
std::string pop_simplified_character(std::string_view& text) {
  const auto [code_point, size] = decode_first_character(text);
  text.remove_prefix(size);
  std::string bytes;
  unicode::append_character(code_point < 0 ? 0xFFFD : unicode::to_simplified(code_point), bytes);
  return bytes;
}

/// Returns the start of the last character before `offset`, or 0.
std::size_t find_previous_character(std::string_view text, std::size_t offset) {
  for (int count = 0; offset > 0 && count < 4; ++count) {
    if (!is_continuation_byte(text[--offset])) break;
  }
  return offset;
}

}  // namespace

PunctuatedWords::PunctuatedWords(std::span<const DictionaryEntry> entries) {
  std::vector<TrieEntry> keys;
  const auto add_word = [&](std::string_view word, Cost cost) {
    add_anchor(word);
    for (const char byte : word.substr(0, word.size() - 1))
      inner_bytes_.set(static_cast<unsigned char>(byte));
    TrieEntry& entry = keys.emplace_back(std::u16string(), cost);
    while (!word.empty()) {
      for (const char byte : pop_simplified_character(word)) entry.key += to_byte_symbol(byte);
    }
  };
  for (const auto& [word, cost] : std::views::reverse(entries)) add_word(word, cost);
  for (const std::string_view word : standard_punctuated_words) add_word(word, 0);
  trie_ = build_trie(std::move(keys), byte_alphabet_size);
}

void PunctuatedWords::add_anchor(std::string_view word) {
  const std::size_t offset = WordUnits(word).find_first_gap();
  const char byte = word[offset + decode_first_character(word.substr(offset)).size - 1];
  auto anchor = std::ranges::find(anchors_, byte, &Anchor::byte);
  if (anchor == anchors_.end()) anchor = anchors_.insert(anchor, {byte, 0});
  anchor->character_indexes |=
      1U << (offset - std::ranges::count_if(word.substr(0, offset), is_continuation_byte));
}

/// Calls `on_match` with the size of each word that is a prefix of `text`. Returns whether `text`
/// is a proper prefix of a word.
template <class Callback>
bool PunctuatedWords::for_each_prefix_word(std::string_view text, const Callback& on_match) const {
  TrieNode node = trie_[0];
  const auto advance = [&](char byte) {
    node = trie_[node.base + to_byte_symbol(byte)];
    return node.symbol == to_byte_symbol(byte);
  };
  for (std::string_view rest = text; !rest.empty();) {
    if (static_cast<unsigned char>(rest.front()) < 0x80) {
      if (!advance(rest.front())) return false;
      rest.remove_prefix(1);
    } else if (!std::ranges::all_of(pop_simplified_character(rest), advance)) {
      return false;
    }
    if (node.value < infinite_cost) on_match(text.size() - rest.size());
  }
  return node.base != 0;
}

std::vector<PunctuatedWords::Match> PunctuatedWords::find_matches(std::string_view text,
                                                                  std::size_t begin,
                                                                  std::size_t end) const {
  std::vector<Match> matches;
  const auto add_matches_at = [&](std::size_t start) {
    for_each_prefix_word(text.substr(start), [&](std::size_t size) {
      matches.emplace_back(static_cast<std::uint32_t>(start),
                           static_cast<std::uint32_t>(start + size));
    });
  };
  for (const auto [byte, character_indexes] : anchors_) {
    // A word that starts before `end` may have its anchor after it.
    const std::string_view window = text.substr(0, end + 4UZ * std::bit_width(character_indexes));
    for (std::size_t offset = begin; (offset = window.find(byte, offset)) != window.npos;) {
      std::size_t start = ++offset;
      for (std::uint32_t indexes = character_indexes; indexes != 0 && start > begin;
           indexes >>= 1) {
        start = find_previous_character(text, start);
        if ((indexes & 1) != 0 && start >= begin && start < end) add_matches_at(start);
      }
    }
  }
  std::ranges::sort(matches, {}, [](Match match) { return std::pair(match.start, ~match.end); });
  return matches;
}

bool PunctuatedWords::ends_with_prefix(std::string_view text) const {
  if (text.empty() || !inner_bytes_[static_cast<unsigned char>(text.back())]) return false;
  std::size_t start = text.size();
  for (std::size_t length = 1; length < Dictionary::max_word_length && start > 0; ++length) {
    start = find_previous_character(text, start);
    if (for_each_prefix_word(text.substr(start), [](std::size_t /*size*/) {})) return true;
  }
  return false;
}

}  // namespace millrace
