#include "text/pattern/pattern_set.h"

#include <utility>

#include "text/pattern/factors.h"
#include "text/pattern/parser.h"

namespace millrace::patterns {
namespace {

/// Returns the initial memory of RE2 for the pattern at `index`. A long list gets smaller DFA
/// caches, so that it fits in a small budget.
std::size_t get_min_regex_memory(std::size_t index) {
  return (index < 32 ? 256 : 32) * std::size_t{1024};
}

}  // namespace

std::uint32_t PatternSet::add(std::string_view pattern, std::uint32_t term_id,
                              phrases::MemoryAccount& memory) {
  if (const auto known = term_ids_.find(pattern); known != term_ids_.end()) return known->second;
  const auto index = static_cast<std::uint32_t>(entries_.size());
  const Node root = parse_pattern(pattern, matching_);
  auto compiled = std::make_unique<const Pattern>(root, get_min_regex_memory(index), memory);
  std::unique_ptr<const Pattern> strict;
  if (matching_ == Phrases::Matching::loose) {
    strict = std::make_unique<const Pattern>(parse_pattern(pattern, Phrases::Matching::strict),
                                             get_min_regex_memory(index), memory);
  }
  const std::optional<std::vector<ByteSequence>> factors = find_necessary_factors(root);
  if (factors) {
    memory.ensure_capacity(factors_, factors->size());
    memory.charge(factors->size() * (max_factor_size + 1) * sizeof(ByteSet));
    for (const ByteSequence& bytes : *factors) factors_.push_back({bytes, index});
  }
  memory.ensure_capacity(entries_);
  memory.charge(2 * phrases::MemoryAccount::node_overhead + pattern.size());
  entries_.push_back({term_id, factors.has_value(), std::move(compiled), std::move(strict)});
  term_ids_.emplace(pattern, term_id);
  return term_id;
}

void PatternSet::build_filter(phrases::MemoryAccount& memory) {
  if (!empty()) filter_.emplace(std::move(factors_), memory);
}

}  // namespace millrace::patterns
