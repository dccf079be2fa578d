#include "text/matcher/prefilter.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "text/matcher/simd/find_teddy_candidates.h"

namespace millrace::phrases {
namespace {

constexpr std::size_t max_unsplit_phrase_count = 128;

/// Returns log2 of a Bloom filter's size in bits. 16 to 32 bits per key give a false-positive rate
/// of 3 to 6%. Small filters get more bits per key.
unsigned get_log2_bit_count(std::size_t key_count) {
  const auto key_bits = static_cast<unsigned>(std::bit_width(key_count));
  return std::max(std::min(key_bits + 8, 18U), key_bits + 4);
}

/// Writes the tokens that satisfy `predicate` to `out`, which may alias `tokens`. The results are
/// collected in a bit mask first, because a store whose address depends on one would delay the next
/// loads.
template <class Predicate>
std::span<const Token> filter_tokens(std::span<const Token> tokens, Token* const out,
                                     const Predicate predicate) {
  std::size_t output_count = 0;
  for (std::size_t start = 0; start < tokens.size(); start += 64) {
    const Token* const batch = tokens.data() + start;
    std::uint64_t result_bits = 0;
    const std::size_t size = std::min<std::size_t>(64, tokens.size() - start);
#pragma GCC unroll 4
    for (std::size_t i = size; i != 0; --i) result_bits = 2 * result_bits + predicate(batch[i - 1]);
    for (; result_bits != 0; result_bits &= result_bits - 1)
      out[output_count++] = batch[std::countr_zero(result_bits)];
  }
  return {out, output_count};
}

}  // namespace

Prefilter::BloomFilter::BloomFilter(std::size_t key_count, MemoryAccount& memory)
    : shift_(64 - get_log2_bit_count(key_count)) {
  const std::size_t word_count = (std::size_t{1} << get_log2_bit_count(key_count)) / 64;
  memory.ensure_capacity(words_, word_count);
  words_.resize(word_count);
}

void Prefilter::BloomFilter::insert(std::uint64_t hash) {
  const std::uint64_t index = hash >> shift_;
  words_[index / 64] |= std::uint64_t{1} << index % 64;
}

/// Returns a function from a hash to 0 or 1. It captures by value, so its state stays in registers.
auto Prefilter::BloomFilter::make_tester() const {
  return [words = words_.data(), shift = shift_](std::uint64_t hash) {
    const std::uint64_t index = hash >> shift;
    return words[index / 64] >> index % 64 & 1;
  };
}

auto Prefilter::make_first_prefix_hasher() const {
  return [&multipliers = multipliers_](const char* bytes) {
    const std::uint64_t word = load_word(bytes);
    return word * multipliers[word % multipliers.size()];
  };
}

std::span<const Token> Prefilter::Pass::run(const MatchKeyBuffer& key,
                                            std::span<const Token> tokens, Token* out) const {
  const auto run_with = [&](auto size) {
    const auto test = filter.make_tester();
    const char* const bytes = key.bytes().data();
    if (is_prefix_filter) {
      return filter_tokens(tokens, out, [=](std::size_t offset) {
        return test(hash_bytes(bytes + offset, size()));
      });
    }
    // Where no token ends, testing hash 0 avoids a cache miss.
    return filter_tokens(
        tokens, out, [=, token_starts = key.token_starts() + length](std::size_t offset) {
          const std::uint64_t is_token_end = token_starts[offset] != 0 ? 1 : 0;
          return test(hash_bytes(bytes + offset, size()) & -is_token_end) & is_token_end;
        });
  };
  // All three functions return `length`; the first two let the compiler remove the hash loop.
  const std::size_t last = (length - 1) % 8;
  if (length <= 8) return run_with([last] { return last % 8 + 1; });
  if (length <= 16) return run_with([last] { return last % 8 + 9; });
  return run_with([size = length] { return size; });
}

Prefilter::Prefilter(const PhraseTable& table, MemoryAccount& memory)
    : table_(table), first_prefix_filter_(2 * table.phrase_ids().size(), memory) {
  build_first_prefix_filter();
  plan_passes(memory);
  fill_passes();
}

void Prefilter::build_first_prefix_filter() {
  multipliers_.fill(hash_multiplier);
  for (const std::uint32_t phrase_id : table_.phrase_ids()) {
    const std::string_view key = table_.get_phrase(phrase_id).key();
    if (key.empty() || key.size() >= 8) continue;
    const int unused_bits = 64 - 8 * static_cast<int>(key.size());
    const std::size_t step = key.size() == 1 ? 256 : multipliers_.size();
    for (std::size_t i = load_word(key.data()) % step; i < multipliers_.size(); i += step) {
      if (std::countr_zero(multipliers_[i]) >= unused_bits) continue;
      multipliers_[i] = hash_multiplier << unused_bits;
    }
  }
  const auto hash = make_first_prefix_hasher();
  teddy_masks_.is_split = table_.phrase_ids().size() > max_unsplit_phrase_count;
  for (const std::uint32_t phrase_id : table_.phrase_ids()) {
    const std::string_view key = table_.get_phrase(phrase_id).key();
    if (key.empty()) continue;
    teddy_masks_.add(key);
    first_prefix_filter_.insert(hash(key.data()));
  }
}

void Prefilter::plan_passes(MemoryAccount& memory) {
  std::vector<std::size_t> count_by_length(Phrases::max_term_size + 1);
  for (const std::uint32_t phrase_id : table_.phrase_ids()) {
    ++count_by_length[table_.get_phrase(phrase_id).key_size];
  }
  const std::size_t total = std::reduce(count_by_length.begin() + 1, count_by_length.end());
  std::size_t remaining_count = total;
  std::size_t count_at_last_prefix_filter = total;
  for (std::size_t length = 1; remaining_count > 0; ++length) {
    const std::size_t count = count_by_length[length];
    if (count == 0) continue;
    memory.ensure_capacity(passes_, 2);
    // A prefix filter costs a pass, so it is added only if a third of the remaining phrases were
    // handled since the previous one, and longer keys follow.
    if (3 * remaining_count <= 2 * count_at_last_prefix_filter && count < remaining_count) {
      passes_.push_back({length, true, BloomFilter(remaining_count, memory)});
      count_at_last_prefix_filter = remaining_count;
    }
    passes_.push_back({length, false, BloomFilter(count, memory)});
    remaining_count -= count;
  }
}

void Prefilter::fill_passes() {
  std::vector<Pass*> prefix_filters;
  std::vector<Pass*> by_length(max_key_length() + 1);
  for (Pass& pass : passes_)
    (pass.is_prefix_filter ? prefix_filters.emplace_back() : by_length[pass.length]) = &pass;
  for (const std::uint32_t phrase_id : table_.phrase_ids()) {
    const std::string_view key = table_.get_phrase(phrase_id).key();
    if (key.empty()) continue;
    by_length[key.size()]->filter.insert(hash_bytes(key.data(), key.size()));
    for (Pass* prefix_filter : prefix_filters) {
      if (prefix_filter->length > key.size()) break;
      prefix_filter->filter.insert(hash_bytes(key.data(), prefix_filter->length));
    }
  }
}

std::span<const Token> Prefilter::find_tokens(const MatchKeyBuffer& key, std::size_t end,
                                              Scratch& scratch) const {
  auto* const out = scratch.tokens_.as<Token>();
  return {out, simd::find_teddy_candidates(teddy_masks_, key.bytes().data(), key.token_starts(),
                                           end, out)};
}

std::span<const Candidate> Prefilter::find_candidates(const MatchKeyBuffer& key,
                                                      std::span<const Token> tokens,
                                                      Scratch& scratch) const {
  const char* const bytes = key.bytes().data();
  Token* const survivors = scratch.survivors_.as<Token>();
  tokens =
      filter_tokens(tokens, survivors,
                    [test = first_prefix_filter_.make_tester(), hash = make_first_prefix_hasher(),
                     bytes](std::size_t offset) { return test(hash(bytes + offset)); });

  std::vector<Candidate>& candidates = scratch.candidates_;
  candidates.clear();
  for (auto pass = passes_.begin(); pass != passes_.end() && !tokens.empty(); ++pass) {
    if (pass->is_prefix_filter) {
      tokens = pass->run(key, tokens, survivors);
      continue;
    }
    for (const Token token : pass->run(key, tokens, scratch.found_.as<Token>())) {
      const std::uint32_t hash = PhraseTable::hash_key({bytes + token, pass->length});
      table_.prefetch_slot(hash);
      candidates.push_back({token, static_cast<std::uint32_t>(pass->length), hash, 0});
    }
  }
  for (Candidate& candidate : candidates) {
    candidate.phrase_id = table_.find(candidate.hash);
    __builtin_prefetch(&table_.get_phrase(candidate.phrase_id));
  }
  return candidates;
}

}  // namespace millrace::phrases
