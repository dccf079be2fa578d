#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

/// A node of a double-array trie. Its child for a symbol is at `base + symbol` if the node there
/// stores that symbol: no two parents share a base. A transition is one load and no branch.
struct TrieNode {
  static constexpr std::uint16_t no_value = 0xFFFF;

  std::uint32_t base = 0;  ///< 0 for a leaf.
  std::uint16_t symbol = no_value;
  std::uint16_t value = no_value;  ///< `no_value` unless a key ends here.
};

/// Node 0 is the root. Any node's base plus any symbol of the alphabet is within bounds.
using Trie = std::span<const TrieNode>;

/// Calls `on_match` with the length and value of each key that is a prefix of `symbols`. Returns
/// the depth that the traversal reached.
template <class Callback>
std::size_t for_each_prefix(Trie trie, std::u16string_view symbols, const Callback& on_match) {
  TrieNode node = trie[0];
  std::size_t length = 0;
  for (const char16_t symbol : symbols) {
    node = trie[node.base + symbol];
    if (node.symbol != symbol) break;
    ++length;
    if (node.value != TrieNode::no_value) on_match(length, node.value);
  }
  return length;
}

struct TrieEntry {
  std::u16string key;  ///< Not empty. Symbol 0 is in no key, so it can stand for "unknown".
  std::uint16_t value;
};

/// Builds a trie for symbols below `alphabet_size`. Among equal keys, the first takes precedence.
std::vector<TrieNode> build_trie(std::vector<TrieEntry> entries, std::size_t alphabet_size);

}  // namespace millrace
