#pragma once

#include <cstdint>

#include <millrace/accumulator.h>

namespace millrace::jobs {

/// Estimates from the start of some blocks how much of the input is Chinese without spaces.
struct ScriptSample {
  /// Does nothing once the sample is large enough.
  void add_block(const Lines& text);

  void merge(const ScriptSample& other) {
    sampled_bytes += other.sampled_bytes;
    unspaced_han_bytes += other.unspaced_han_bytes;
  }

  bool is_mostly_unspaced_chinese() const { return 2 * unspaced_han_bytes > sampled_bytes; }

  std::uint64_t sampled_bytes = 0;
  std::uint64_t unspaced_han_bytes = 0;
};

}  // namespace millrace::jobs

template <>
struct millrace::Codec<millrace::jobs::ScriptSample>
    : Fields<&jobs::ScriptSample::sampled_bytes, &jobs::ScriptSample::unspaced_han_bytes> {};

namespace millrace::jobs {

inline constexpr Accumulator<ScriptSample> script_sample_accumulator("count.script-sample");

}  // namespace millrace::jobs
