#include "jobs/count/script_sample.h"

#include <algorithm>

#include <millrace/text.h>

namespace millrace::jobs {

void ScriptSample::add_block(const Lines& text) {
  constexpr std::size_t bytes_per_block = 2048;
  constexpr std::size_t max_sampled_bytes = 32 * bytes_per_block;
  constexpr std::size_t min_clause_length = 5;
  const auto is_han_lead_byte = [](unsigned char byte) { return byte >= 0xE4 && byte <= 0xE9; };
  if (sampled_bytes >= max_sampled_bytes) return;
  for (const Word word : words(text.slice(0, std::min(text.size(), bytes_per_block)))) {
    const std::size_t han_count = std::ranges::count_if(word, is_han_lead_byte);
    sampled_bytes += word.size();
    if (han_count >= min_clause_length) unspaced_han_bytes += 3 * han_count;
  }
}

}  // namespace millrace::jobs
