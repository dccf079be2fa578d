#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "text/pattern/syntax_tree.h"

namespace millrace::patterns {

inline constexpr std::size_t max_factor_size = 8;

/// Returns necessary factors of `root`: non-empty sequences of at most `max_factor_size` bytes, one
/// of which occurs in every match. Chooses those that are estimated to be rarest in text. Returns
/// nullopt if they are so frequent that searching all the text is faster.
std::optional<std::vector<ByteSequence>> find_necessary_factors(const Node& root);

/// Returns the estimated probability that `factor` occurs at a given offset of folded text.
double estimate_frequency(const ByteSequence& factor);

}  // namespace millrace::patterns
