#include "formats/wide_text.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "base/unicode/utf8.h"
#include "io/charset/plausibility.h"
#include "io/charset/transcoder.h"

namespace millrace {
namespace {

/// Excludes 1 and 2, with which Hive separates the values of a row.
constexpr auto is_low_control = [](unsigned char byte) {
  return (byte < '\t') & (byte != 1) & (byte != 2);
};

/// Latin, Greek, Cyrillic and Arabic in UTF-16 or UTF-32 are also valid UTF-8, in which control
/// bytes separate the letters.
bool has_separated_letters(std::string_view sample) {
  sample = sample.substr(0, 256);
  // This count vectorizes, and rejects nearly every file.
  if (std::ranges::count_if(sample, is_low_control) < 4) return false;
  std::size_t count = 0;
  for (std::size_t i = 1; i + 1 < sample.size(); ++i) {
    count +=
        is_low_control(sample[i - 1]) & !is_low_control(sample[i]) & is_low_control(sample[i + 1]);
  }
  return count >= 3 && 6 * count >= sample.size();
}

bool is_utf32(std::string_view sample, bool is_big_endian) {
  for (std::size_t i = 0; i + 3 < sample.size(); i += 4) {
    const auto get_byte = [&](std::size_t rank) -> unsigned char {
      return sample[i + (is_big_endian ? 3 - rank : rank)];
    };
    const bool is_text = get_byte(0) >= '\t' || get_byte(1) != 0 || get_byte(2) != 0;
    if (!is_text || get_byte(2) > 0x10 || get_byte(3) != 0) return false;
  }
  return sample.size() >= 8;
}

struct CodeUnitCounts {
  std::size_t white_space = 0;
  std::size_t alphabetic = 0;  ///< Including ASCII and common punctuation.
  std::size_t han_or_kana = 0;
  std::size_t cjk_stops = 0;  ///< U+3002 and U+FF0C, which also count as `han_or_kana`.
  std::size_t hangul_or_surrogate = 0;
};

CodeUnitCounts count_code_units(std::string_view sample, bool is_big_endian) {
  CodeUnitCounts counts;
  for (std::size_t i = 0; i + 1 < sample.size(); i += 2) {
    const unsigned unit = static_cast<unsigned char>(sample[is_big_endian ? i : i + 1]) << 8 |
                          static_cast<unsigned char>(sample[is_big_endian ? i + 1 : i]);
    const auto is_in = [unit](unsigned first, unsigned last) {
      return unit >= first && unit <= last;
    };
    if (unit == ' ' || is_in('\t', '\r')) {
      ++counts.white_space;
    } else if (is_in(0x21, 0x1FFF) || is_in(0x2010, 0x201F) || unit == 0x2026) {
      ++counts.alphabetic;
    } else if (is_in(0x3000, 0x30FF) || is_in(0x4E00, 0x9FFF) || is_in(0xFF01, 0xFF5E)) {
      ++counts.han_or_kana;
      counts.cjk_stops += unit == 0x3002 || unit == 0xFF0C;
    } else if (is_in(0xAC00, 0xDFFF)) {
      ++counts.hangul_or_surrogate;
    }
  }
  return counts;
}

/// Returns the distinct code units of `sample` that are frequent CJK characters, or none if more
/// than a tenth of the non-ASCII ones are not.
std::vector<char16_t> find_frequent_units(std::string_view sample, bool is_big_endian) {
  std::vector<char16_t> units;
  std::size_t other_count = 0;
  for (std::size_t i = 0; i + 1 < sample.size() && 20 * other_count <= sample.size(); i += 2) {
    const auto unit =
        static_cast<char16_t>(static_cast<unsigned char>(sample[is_big_endian ? i : i + 1]) << 8 |
                              static_cast<unsigned char>(sample[is_big_endian ? i + 1 : i]));
    if (unit < 0x80 || (unit >= 0x2010 && unit <= 0x201F) || unit == 0x2026) continue;
    if (is_common_cjk(unit)) {
      units.push_back(unit);
    } else {
      ++other_count;
    }
  }
  if (9 * other_count > units.size()) return {};
  std::ranges::sort(units);
  units.erase(std::ranges::unique(units).begin(), units.end());
  return units;
}

}  // namespace

bool appears_to_be_wide_text(std::string_view sample, bool is_expected_utf8) {
  if (has_separated_letters(sample)) return true;
  const std::size_t unit_count = sample.size() / 2;
  const bool has_evidence = is_expected_utf8 || sample.contains('\0') || sample.contains('\x02') ||
                            sample.contains('\x0C');
  if (unit_count < 3 || !has_evidence) return false;
  // Two ASCII letters also form a Han code unit, so those count only in a sample that is not UTF-8.
  // The sample may end inside a character.
  const bool is_utf8 = find_invalid_utf8(sample) >= sample.size() - 3;
  const std::size_t non_ascii_count =
      std::ranges::count_if(sample, [](unsigned char byte) { return byte >= 0x80; });
  const bool may_be_cjk = !is_utf8 && 8 * non_ascii_count >= sample.size();
  return std::ranges::any_of(std::array{false, true}, [&](bool is_big_endian) {
    if (is_utf32(sample, is_big_endian)) return true;
    const CodeUnitCounts counts = count_code_units(sample, is_big_endian);
    std::size_t plausible_count = counts.white_space + counts.alphabetic;
    if (may_be_cjk) plausible_count += counts.han_or_kana;
    if (counts.white_space == 0) {
      return (is_expected_utf8 || counts.cjk_stops > 0) && may_be_cjk &&
             plausible_count == unit_count;
    }
    if (!is_utf8) plausible_count += counts.hangul_or_surrogate;
    return 20 * plausible_count >= 19 * unit_count;
  });
}

bool appears_to_be_cjk_utf16(std::string_view sample, const Encoding& encoding) {
  // Fewer than half of all code units are frequent, so this many cannot be by accident.
  constexpr std::size_t conclusive_unit_count = 24;
  if (sample.empty() || sample.size() % 2 != 0) return false;
  for (const bool is_big_endian : {false, true}) {
    const std::vector<char16_t> units = find_frequent_units(sample, is_big_endian);
    if (units.empty()) continue;
    std::string text;
    std::string wide_text;
    Transcoder::decoder(encoding, true).append(sample, true, text);
    Transcoder::decoder(Encoding::from_name(is_big_endian ? "UTF-16BE" : "UTF-16LE", ""), true)
        .append(sample, true, wide_text);
    if (text == wide_text) return false;
    const bool is_unchanged = text == sample;
    if (units.size() >= conclusive_unit_count || (!is_unchanged && !is_plausible_text(text))) {
      return true;
    }
  }
  return false;
}

}  // namespace millrace
