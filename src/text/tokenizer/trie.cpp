#include "text/tokenizer/trie.h"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>

namespace millrace {
namespace {

/// A bitset that grows on demand. Bits are initially 0.
class DynamicBitset {
 public:
  void set(std::size_t index) {
    if (index / 64 + 2 > words_.size()) words_.resize(index / 64 + 2);
    words_[index / 64] |= std::uint64_t{1} << (index % 64);
  }

  /// Returns the 64 bits that start at `index`.
  std::uint64_t load_window(std::size_t index) const {
    if (index / 64 + 1 >= words_.size()) return 0;
    return words_[index / 64] >> (index % 64) | words_[index / 64 + 1] << 1 << (63 - index % 64);
  }

 private:
  std::vector<std::uint64_t> words_;
};

class TrieBuilder {
 public:
  TrieBuilder(std::span<const TrieEntry> sorted, std::size_t alphabet_size)
      : alphabet_size_(alphabet_size), nodes_(alphabet_size + 1) {
    used_bases_.set(0);
    // Breadth-first order makes the most frequently visited nodes, those of short words, adjacent.
    for (queue_.push_back({0, 0, sorted}); !queue_.empty(); queue_.pop_front()) {
      add_children(queue_.front());
    }
  }

  std::vector<TrieNode> release_nodes() { return std::move(nodes_); }

 private:
  /// A node, and the entries whose keys start with the `depth` symbols that lead to it.
  struct Subtree {
    std::size_t node;
    std::size_t depth;
    std::span<const TrieEntry> entries;
  };

  void add_children(Subtree parent) {
    std::span<const TrieEntry> remaining = parent.entries;
    const auto has_complete_key = [&] {
      return !remaining.empty() && remaining.front().key.size() == parent.depth;
    };
    if (has_complete_key()) nodes_[parent.node].value = remaining.front().value;
    while (has_complete_key()) remaining = remaining.subspan(1);
    if (remaining.empty()) return;

    const auto get_next_symbol = [&](const TrieEntry& entry) { return entry.key[parent.depth]; };
    std::u16string symbols;
    for (const TrieEntry& entry : remaining) {
      if (!symbols.ends_with(get_next_symbol(entry))) symbols += get_next_symbol(entry);
    }
    const std::size_t base = allocate_base(symbols);
    nodes_[parent.node].base = static_cast<std::uint32_t>(base);
    for (const char16_t symbol : symbols) {
      const std::size_t size =
          std::ranges::upper_bound(remaining, symbol, {}, get_next_symbol) - remaining.begin();
      nodes_[base + symbol].symbol = symbol;
      queue_.push_back({base + symbol, parent.depth + 1, remaining.first(size)});
      remaining = remaining.subspan(size);
    }
  }

  /// Returns an unused base whose slots for `symbols` are all free, testing 64 bases at a time. The
  /// search resumes at the last result for a similar child count, which keeps the build linear.
  std::size_t allocate_base(std::u16string_view symbols) {
    std::size_t& search_start = search_starts_[std::bit_width(symbols.size())];
    std::uint64_t conflicts = 0;
    for (;; search_start += 64) {
      conflicts = used_bases_.load_window(search_start);
      for (std::size_t i = 0; i < symbols.size() && ~conflicts != 0; ++i) {
        conflicts |= used_nodes_.load_window(search_start + symbols[i]);
      }
      if (~conflicts != 0) break;
    }
    const std::size_t base = search_start + std::countr_one(conflicts);
    used_bases_.set(base);
    for (const char16_t symbol : symbols) used_nodes_.set(base + symbol);
    nodes_.resize(std::max(nodes_.size(), base + alphabet_size_));
    return base;
  }

  std::size_t alphabet_size_;
  std::vector<TrieNode> nodes_;
  std::deque<Subtree> queue_;
  DynamicBitset used_bases_;
  DynamicBitset used_nodes_;
  std::array<std::size_t, 17> search_starts_{};
};

}  // namespace

std::vector<TrieNode> build_trie(std::vector<TrieEntry> entries, std::size_t alphabet_size) {
  std::ranges::stable_sort(entries, {}, &TrieEntry::key);
  return TrieBuilder(entries, alphabet_size).release_nodes();
}

}  // namespace millrace
