#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/anonymous_mapping.h"
#include "text/matcher/match_key_buffer.h"
#include "text/matcher/phrase_table.h"
#include "text/matcher/teddy_masks.h"

namespace millrace::phrases {

/// A token at which the phrases with one hash may start.
struct Candidate {
  Token token;
  std::uint32_t length;  ///< The length of their match key.
  std::uint32_t hash;
  std::uint32_t phrase_id;  ///< The first such phrase, or 0 for a false positive.
};

/// Finds the tokens at which a phrase's match key may start, with one Bloom filter per key length.
///
/// In an automaton, each load depends on the previous one. Here each pass tests all remaining
/// tokens with no branch and no dependent load, so their cache misses overlap. TeddyMasks select
/// the tokens, and a first prefix filter reduces them. Further prefix filters, between the passes
/// for each length, remove the tokens at which no longer phrase starts.
class Prefilter {
 public:
  /// One thread's working memory.
  class Scratch {
    friend class Prefilter;
    AnonymousMapping tokens_{MatchKeyBuffer::capacity * sizeof(Token)};
    AnonymousMapping survivors_{MatchKeyBuffer::capacity * sizeof(Token)};
    AnonymousMapping found_{MatchKeyBuffer::capacity * sizeof(Token)};
    std::vector<Candidate> candidates_;
  };

  /// `table` must outlive the prefilter.
  Prefilter(const PhraseTable& table, MemoryAccount& memory);

  /// Returns the tokens before `end` that the Teddy masks accept. They are valid until the next
  /// call.
  std::span<const Token> find_tokens(const MatchKeyBuffer& key, std::size_t end,
                                     Scratch& scratch) const;

  /// The result is valid until the next call with `scratch`.
  std::span<const Candidate> find_candidates(const MatchKeyBuffer& key,
                                             std::span<const Token> tokens, Scratch& scratch) const;

  /// The number of tokens to filter at once, given that each may be a candidate at every length.
  std::size_t batch_size() const { return (1U << 16) / std::max<std::size_t>(passes_.size(), 1); }

  /// The length of the longest match key.
  std::size_t max_key_length() const { return passes_.empty() ? 0 : passes_.back().length; }

 private:
  /// A Bloom filter with one hash function.
  class BloomFilter {
   public:
    BloomFilter(std::size_t key_count, MemoryAccount& memory);
    void insert(std::uint64_t hash);
    auto make_tester() const;

   private:
    unsigned shift_;
    std::vector<std::uint64_t> words_;
  };

  /// A prefix filter contains the first `length` bytes of every key that is at least that long. Any
  /// other pass contains the keys of exactly that length.
  struct Pass {
    std::span<const Token> run(const MatchKeyBuffer& key, std::span<const Token> tokens,
                               Token* out) const;

    std::size_t length;
    bool is_prefix_filter;
    BloomFilter filter;
  };

  void build_first_prefix_filter();
  void plan_passes(MemoryAccount& memory);
  void fill_passes();
  auto make_first_prefix_hasher() const;

  const PhraseTable& table_;
  TeddyMasks teddy_masks_;

  /// The first prefix filter hashes up to eight bytes of a token: the length of the shortest key
  /// with the same first 11 bits. A few short phrases therefore do not weaken it for the others.
  /// Those bits select a multiplier, whose low zero bits shift the remaining bytes out of the
  /// product.
  std::array<std::uint64_t, 1 << 11> multipliers_{};
  BloomFilter first_prefix_filter_;
  std::vector<Pass> passes_;
};

}  // namespace millrace::phrases
