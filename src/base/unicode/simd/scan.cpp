#include "base/unicode/simd/scan.h"

#include <optional>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/unicode/simd/scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/unicode/simd/bits-inl.h"

HWY_BEFORE_NAMESPACE();
namespace millrace::HWY_NAMESPACE {

using detail::TokenScan;

HWY_INLINE std::uint64_t ascii_separator_bits(const char* text, const Separators& separators) {
#if HWY_TARGET == HWY_SCALAR  // Its one-byte vectors cannot hold a table.
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < 64; ++i) bits |= std::uint64_t{separators.has_ascii(text[i])} << i;
  return bits;
#else
  alignas(16) static constexpr std::array<std::uint8_t, 16> row_bits{1, 2, 4, 8, 16, 32, 64, 128};
  const ByteTag tag;
  const auto rows = hn::LoadDup128(tag, separators.ascii_rows.data());
  const auto row_bit = hn::LoadDup128(tag, row_bits.data());
  return bits_where(text, [&](ByteVector bytes) HWY_ATTR {
    const auto row = hn::TableLookupBytes(rows, hn::And(bytes, hn::Set(tag, 0x0F)));
    const auto bit = hn::TableLookupBytes(row_bit, hn::ShiftRight<4>(bytes));
    return hn::Ne(hn::And(row, bit), hn::Zero(tag));
  });
#endif
}

/// Marks every byte of the multibyte separators. `carry` holds the bits for the next 64 bytes.
HWY_INLINE std::uint64_t multibyte_separator_bits(const char* text, std::size_t size,
                                                  const Separators& separators,
                                                  std::uint64_t& carry) {
  std::uint64_t bits = carry;
  carry = 0;
  for (const std::string& separator : separators.multibyte) {
    if (size < separator.size()) continue;
    std::uint64_t starts = first_bits(size - separator.size() + 1);
    for (std::size_t i = 0; i < separator.size(); ++i) starts &= bits_equal(text + i, separator[i]);
    bits |= starts;
    for (std::size_t i = 1; i < separator.size(); ++i) {
      bits |= starts << i;
      carry |= starts >> (64 - i);
    }
  }
  return bits;
}

/// Finds the runs of bytes that `token_bits(text, size)` marks, 64 bytes at a time.
template <class TokenBits>
HWY_INLINE std::size_t scan_runs(TokenScan& scan, const TokenBits& token_bits) {
  const char* const text = scan.text.data();
  const std::size_t size = scan.text.size();
  std::uint32_t* const first = scan.token_offsets.data();
  std::uint32_t* out = first;
  std::uint64_t in_run = 0;
  for (std::size_t offset = scan.position; offset < size; offset += 64) {
    if (out >= first + TokenScan::max_batch_offsets) {
      // The last offset starts an unfinished run or a separator, so the scan can resume there.
      scan.position = out[-1];
      return (out - first) / 2;
    }
    std::uint64_t run = token_bits(text + offset, size - offset);
    if (size - offset < 64) [[unlikely]] {
      run &= first_bits(size - offset);
    }
    out = append_positions(run ^ (run << 1 | in_run), offset, out);
    in_run = run >> 63;
  }
  *out = static_cast<std::uint32_t>(size);  // Ends a run that reaches the very last bit.
  scan.position = size;
  return (out + 1 - first) / 2;
}

std::size_t scan_fields(TokenScan& scan, const Separators& separators) {
  if (separators.multibyte.empty()) {
#if HWY_TARGET != HWY_SCALAR
    if (separators.has_distinct_low_nibbles) {
      const ByteTag tag;
      const auto candidates = hn::LoadDup128(tag, separators.by_low_nibble.data());
      return scan_runs(scan, [&](const char* text, std::size_t /*size*/) HWY_ATTR {
        return ~bits_where(text, [&](ByteVector bytes) HWY_ATTR {
          return hn::Eq(bytes,
                        hn::TableLookupBytes(candidates, hn::And(bytes, hn::Set(tag, 0x0F))));
        });
      });
    }
#endif
    return scan_runs(scan, [&](const char* text, std::size_t /*size*/)
                               HWY_ATTR { return ~ascii_separator_bits(text, separators); });
  }
  std::uint64_t carry = 0;
  return scan_runs(scan, [&](const char* text, std::size_t size) HWY_ATTR {
    return ~(ascii_separator_bits(text, separators) |
             multibyte_separator_bits(text, size, separators, carry));
  });
}

std::size_t scan_letters(TokenScan& scan) {
  return scan_runs(
      scan, [](const char* text, std::size_t /*size*/) HWY_ATTR { return letter_bits(text); });
}

/// Marks the first byte of each line end. `after_cr` carries a CR into the next 64 bytes.
HWY_INLINE std::uint64_t line_end_bits(const char* text, std::size_t size,
                                       std::uint64_t& after_cr) {
  const std::uint64_t cr = bits_equal(text, '\r');
  const std::uint64_t lone_lf = bits_equal(text, '\n') & ~(cr << 1 | after_cr);
  after_cr = cr >> 63;
  return (cr | lone_lf) & first_bits(size);
}

std::size_t scan_lines(TokenScan& scan) {
  const char* const text = scan.text.data();
  const std::size_t size = scan.text.size();
  std::array<std::uint32_t, TokenScan::max_batch_offsets / 2 + 80> ends;
  std::uint32_t* last = ends.data();
  std::uint64_t after_cr = 0;
  std::size_t offset = scan.position;
  for (; offset < size && last < ends.data() + TokenScan::max_batch_offsets / 2; offset += 64) {
    last = append_positions(line_end_bits(text + offset, size - offset, after_cr), offset, last);
  }
  std::uint32_t* out = scan.token_offsets.data();
  std::size_t start = scan.position;
  for (const std::uint32_t* end = ends.data(); end != last; ++end) {
    *out++ = static_cast<std::uint32_t>(start);
    *out++ = *end;
    const bool crlf = text[*end] == '\r' && *end + 1 < size && text[*end + 1] == '\n';
    start = *end + (crlf ? 2 : 1);
  }
  if (offset >= size && start < size) {
    *out++ = static_cast<std::uint32_t>(start);
    *out++ = static_cast<std::uint32_t>(size);
    start = size;
  }
  scan.position = start;
  return (out - scan.token_offsets.data()) / 2;
}

/// Counts the LFs in at most 255 vectors. Returns nullopt if they contain a CR.
HWY_INLINE std::optional<std::size_t> count_plain_line_ends(const char* text,
                                                            std::size_t vector_count) {
  const ByteTag tag;
  auto counts = hn::Zero(tag);
  auto nearest_to_cr = hn::Set(tag, 0xFF);
  for (std::size_t i = 0; i < vector_count; ++i) {
    const auto bytes = load_bytes(text + i * hn::Lanes(tag));
    counts = hn::Sub(counts, hn::VecFromMask(tag, hn::Eq(bytes, hn::Set(tag, '\n'))));
    nearest_to_cr = hn::Min(nearest_to_cr, hn::Xor(bytes, hn::Set(tag, '\r')));
  }
  if (!hn::AllFalse(tag, hn::Eq(nearest_to_cr, hn::Zero(tag)))) return std::nullopt;
  const auto sums = hn::SumsOf8(counts);
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<decltype(sums)>(), sums));
}

std::size_t count_line_ends(const char* text, std::size_t size) {
  constexpr std::size_t vector_count = 128;
  const std::size_t stride = vector_count * hn::Lanes(ByteTag());
  std::size_t count = 0;
  std::size_t offset = 0;
  for (; offset + stride <= size; offset += stride) {
    const auto plain = count_plain_line_ends(text + offset, vector_count);
    if (!plain) break;
    count += *plain;
  }
  std::uint64_t after_cr = 0;
  for (; offset + 64 < size; offset += 64)
    count += std::popcount(line_end_bits(text + offset, 64, after_cr));
  return offset == size
             ? count
             : count + std::popcount(line_end_bits(text + offset, size - offset, after_cr));
}

const char* get_target_name() {
  return hwy::TargetName(HWY_TARGET);
}

}  // namespace millrace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace {

HWY_EXPORT(scan_fields);
HWY_EXPORT(scan_letters);
HWY_EXPORT(scan_lines);
HWY_EXPORT(count_line_ends);
HWY_EXPORT(get_target_name);

std::size_t simd::scan_fields(detail::TokenScan& scan, const Separators& separators) {
  return HWY_DYNAMIC_DISPATCH(scan_fields)(scan, separators);
}

std::size_t simd::scan_letters(detail::TokenScan& scan) {
  return HWY_DYNAMIC_DISPATCH(scan_letters)(scan);
}

std::size_t simd::scan_lines(detail::TokenScan& scan) {
  return HWY_DYNAMIC_DISPATCH(scan_lines)(scan);
}

std::size_t simd::count_line_ends(PaddedView text) {
  return HWY_DYNAMIC_DISPATCH(count_line_ends)(text.data(), text.size());
}

const char* simd::get_target_name() {
  return HWY_DYNAMIC_DISPATCH(get_target_name)();
}

}  // namespace millrace
#endif
