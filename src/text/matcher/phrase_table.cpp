#include "text/matcher/phrase_table.h"

#include <algorithm>
#include <new>
#include <utility>

#include "base/messages.h"
#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "base/unicode/fold.h"
#include "base/unicode/utf8.h"

namespace millrace::phrases {
namespace {

using unicode::Kind;

constexpr unsigned initial_slot_bits = 8;
constexpr std::size_t max_chained_per_key = 8;

}  // namespace

PhraseTable::PhraseTable(KeyCodeTable code_table)
    : code_table_(code_table), slots_(1U << initial_slot_bits), shift_(32 - initial_slot_bits) {}

std::uint32_t PhraseTable::add(std::string_view original_text, std::uint32_t term,
                               MemoryAccount& memory) {
  fold(original_text);
  Phrase& phrase = write_record(term);
  const std::uint32_t hash = phrase.key_size == 0
                                 ? hash_symbol(unicode::decode_character(folded_.data()))
                                 : hash_key(phrase.key());
  Slot& slot = slots_[find_slot(hash)];
  Phrase* representative = nullptr;
  std::size_t same_key_count = 0;
  for (std::uint32_t phrase_id = slot.phrase_id; phrase_id != 0;
       phrase_id = get_phrase(phrase_id).next) {
    Phrase& other = records_.as<Phrase>()[phrase_id];
    if (other.key() != phrase.key()) continue;
    if (other.get_identity() == phrase.get_identity()) return other.term;
    representative = &other;
    ++same_key_count;
  }
  if (const auto duplicate = variant_ids_.find(next_phrase_id_); duplicate != variant_ids_.end()) {
    return get_phrase(*duplicate).term;
  }

  const std::size_t units =
      1 + (phrase.size + phrase.key_size + sizeof(Phrase) - 1) / sizeof(Phrase);
  memory.charge(units * sizeof(Phrase) + sizeof(std::uint32_t));  // With its entry in `sorted_`.
  const std::uint32_t phrase_id = std::exchange(next_phrase_id_, next_phrase_id_ + units);
  if (same_key_count == max_chained_per_key) {
    memory.charge(MemoryAccount::node_overhead);
    variant_ids_.insert(phrase_id);
    phrase.next = get_id(*representative);
    representative->has_variants = true;
    representative->has_fast_path = false;
    return term;
  }
  memory.ensure_capacity(phrase_ids_);
  phrase.next = slot.phrase_id;
  slot = {hash, phrase_id};
  phrase_ids_.push_back(phrase_id);
  if (2 * phrase_ids_.size() > slots_.size()) grow_slots(memory);
  return term;
}

void PhraseTable::fold(std::string_view original_text) {
  if (find_invalid_utf8(original_text) != std::string_view::npos) {
    fail(Error::Kind::input, "a term is not UTF-8");
  }
  unnormalized_.clear();
  unicode::append_folded(original_text, unnormalized_);
  folded_.clear();
  for (const char* cursor = unnormalized_.data();
       cursor != unnormalized_.data() + unnormalized_.size();) {
    const char32_t character = unicode::next_character(cursor);
    const Kind kind = unicode::get_properties(character).kind;
    if (kind == Kind::barrier) {
      fail(Error::Kind::input, "a term contains NUL or U+FFFD, which no text matches");
    }
    if (!folded_.empty() && unicode::is_redundant_dot(folded_.back(), character)) continue;
    if (kind != Kind::space && kind != Kind::line_break) {
      unicode::append_character(unicode::to_ascii_punctuation(character), folded_);
    } else if (!folded_.empty() && folded_.back() != ' ') {
      folded_ += ' ';
    }
  }
  if (folded_.ends_with(' ')) folded_.pop_back();
  if (folded_.empty()) fail(Error::Kind::input, "a term has no visible character");
  if (folded_.size() > Phrases::max_term_size) {
    fail(Error::Kind::input, "a term is longer than {} bytes; list a shorter part of it",
         Phrases::max_term_size);
  }
}

/// Writes the record of `folded_` at `next_phrase_id_`, without advancing that id.
Phrase& PhraseTable::write_record(std::uint32_t term) {
  const std::size_t required_size =
      (next_phrase_id_ + std::size_t{2}) * sizeof(Phrase) + 2 * folded_.size();
  if (required_size > records_.size()) records_.reserve(2 * required_size);
  Phrase& phrase = *::new (records_.as<Phrase>() + next_phrase_id_) Phrase{};
  char* const text = reinterpret_cast<char*>(&phrase + 1);
  char* const key = std::ranges::copy(folded_, text).out;
  const unicode::Properties& first = unicode::get_properties(unicode::decode_character(text));
  char32_t character = 0;
  for (const char* cursor = text; cursor != key;) {
    const auto offset = static_cast<std::uint16_t>(cursor - text);
    character = unicode::next_character(cursor);
    const KeyCode code = code_table_.get_code(character);
    if (phrase.key_size == 0 && code.size() != 0) phrase.anchor = offset;
    std::memcpy(key + phrase.key_size, &code.bits, sizeof code.bits);
    phrase.key_size += code.size();
  }
  phrase.term = term;
  phrase.size = static_cast<std::uint16_t>(folded_.size());
  phrase.starts_word = first.kind == Kind::word;
  phrase.ends_word = unicode::get_properties(character).kind == Kind::word;
  phrase.has_fast_path = phrase.anchor == 0 && phrase.key_size != 0 && !first.attaches;
  return phrase;
}

void PhraseTable::grow_slots(MemoryAccount& memory) {
  memory.charge(2 * slots_.size() * sizeof(Slot));
  const std::vector<Slot> old_slots = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  --shift_;
  for (const Slot& slot : old_slots) {
    if (slot.phrase_id != 0) slots_[find_slot(slot.hash)] = slot;
  }
  memory.release(old_slots.size() * sizeof(Slot));
}

/// Hashes the loose form, because ≠ may be written as = followed by a combining stroke.
std::uint32_t PhraseTable::hash_symbol(char32_t folded) {
  return (unicode::fold_loose(folded) + 1) * 0x9E3779B9;
}

std::span<const std::uint32_t> PhraseTable::find_by_key_prefix(std::string_view prefix) const {
  std::call_once(sorted_once_, [this] {
    sorted_ = phrase_ids_;
    std::ranges::sort(sorted_, {},
                      [this](std::uint32_t phrase_id) { return get_phrase(phrase_id).key(); });
  });
  return std::ranges::equal_range(sorted_, prefix, {}, [&](std::uint32_t phrase_id) {
    return get_phrase(phrase_id).key().substr(0, prefix.size());
  });
}

}  // namespace millrace::phrases
