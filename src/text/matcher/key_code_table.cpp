#include "text/matcher/key_code_table.h"

#include <array>

#include "base/unicode/characters.h"
#include "base/unicode/fold.h"

namespace millrace::phrases {
namespace {

using unicode::Kind;

// Caches a pure function, for strict and for loose matching. Only the pages for characters in use
// become resident.
std::array<std::array<std::uint32_t, 0x110000>, 2> code_cache;

/// Returns the code that the SIMD kernel computes from three UTF-8 bytes: the low bits of the first
/// two, followed by the third.
std::uint32_t compute_han_code(char32_t han) {
  return (han >> 6 & 0xFF) | (0x80 | (han & 0x3F)) << 8;
}

/// Computes the code from the canonical decomposition, so that it does not depend on whether the
/// character composes with its neighbours.
std::uint32_t compute_folded_code(char32_t folded) {
  const Kind kind = unicode::get_properties(folded).kind;
  if (kind == Kind::han) return 2U << 16 | compute_han_code(folded);
  if (kind != Kind::word && kind != Kind::unspaced) return 0;
  std::uint32_t bytes = 0;
  std::uint32_t size = 0;
  for (const char32_t part : unicode::decompose_character(folded)) {
    const unicode::Properties& properties = unicode::get_properties(part);
    const bool is_hangul_vowel = part >= 0x1161 && part <= 0x1175;
    if (properties.is_accent || properties.combining_class != 0) continue;
    if (properties.may_compose && !is_hangul_vowel) continue;
    bytes |= (part < 0x80 ? part : (part & 0x7F) | 0x80) << 8 * size++;
  }
  return size << 16 | bytes;
}

}  // namespace

KeyCodeTable::KeyCodeTable(Phrases::Matching matching)
    : codes_(code_cache[static_cast<std::size_t>(matching)].data()),
      loose_(matching == Phrases::Matching::loose) {}

KeyCode KeyCodeTable::compute_and_cache(KeyCodeTable table, char32_t character) {
  std::uint32_t bits = 0;
  unicode::for_each_folded(character, [&](char32_t folded) {
    bits |= compute_folded_code(table.loose_ ? unicode::fold_loose(folded) : folded);
  });
  if (bits != 0 && unicode::get_properties(character).folded_size > 1)
    bits = KeyCode::expansion << 16;
  bits |= 1U << 24;
  std::atomic_ref(table.codes_[character]).store(bits, std::memory_order_relaxed);
  return {bits};
}

}  // namespace millrace::phrases
