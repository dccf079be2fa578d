#include "text/pattern/pattern.h"

#include <algorithm>
#include <utility>

#include <millrace/phrases.h>

#include "base/messages.h"
#include "text/pattern/word_boundaries.h"

namespace millrace::patterns {
namespace {

constexpr std::size_t max_regex_memory = std::size_t{64} << 20;

/// Increases `memory_size` until the program fits, and charges the result.
Regex compile_regex(const std::string& expression, std::size_t& memory_size,
                    phrases::MemoryAccount& memory) {
  while (memory_size <= max_regex_memory) {
    memory.charge(memory_size);
    Regex regex(expression, memory_size);
    const std::size_t required_size = regex.get_required_memory();
    if (required_size <= memory_size) return regex;
    memory.release(std::exchange(memory_size, required_size));
  }
  fail(Error::Kind::input,
       "the pattern needs more than {} MiB; lower its repetition counts, or divide it into several",
       max_regex_memory >> 20);
}

/// Returns whether only spaces and tabs separate the line break at `offset` from another.
bool borders_blank_line(std::string_view text, std::size_t offset) {
  constexpr std::size_t max_distance = 256;
  const std::size_t before_size = std::min(offset, max_distance);
  const std::string_view before = text.substr(offset - before_size, before_size);
  const std::string_view after = text.substr(offset + 1, max_distance);
  const std::size_t previous = before.find_last_not_of(" \t");
  const std::size_t next = after.find_first_not_of(" \t");
  return (previous != std::string_view::npos && before[previous] == '\n') ||
         (next != std::string_view::npos && after[next] == '\n');
}

}  // namespace

Pattern::Pattern(const Node& root, std::size_t min_memory, phrases::MemoryAccount& memory)
    : max_size_(get_max_size(root)),
      has_word_assertion_(has_word_assertion(root)),
      regex_memory_(min_memory),
      regex_(compile_regex(format_regex(root), regex_memory_, memory)),
      partial_match_expression_(format_partial_match_regex(root)) {
  const ByteSet alphabet = get_alphabet(root);
  for (std::size_t byte = 0; byte < alphabet_.size(); ++byte) alphabet_[byte] = alphabet[byte];
  // RE2 keeps the expression and its syntax tree outside its own budget.
  memory.charge(sizeof(Pattern) + 8 * partial_match_expression_.size());
  if (max_size_ >= Phrases::reach) memory.charge(regex_memory_);
}

std::size_t Pattern::extend_backward(std::string_view text, std::size_t offset,
                                     std::size_t limit) const {
  while (offset > limit && alphabet_[static_cast<std::uint8_t>(text[offset - 1])]) --offset;
  return offset;
}

std::size_t Pattern::extend_forward(std::string_view text, std::size_t offset,
                                    std::size_t limit) const {
  while (offset < limit && alphabet_[static_cast<std::uint8_t>(text[offset])]) ++offset;
  return offset;
}

/// Returns the first line break in `span` that borders a blank line, or `span.end`.
std::size_t Pattern::find_paragraph_end(std::string_view text, Span span) const {
  if (!alphabet_['\n']) return span.end;
  const std::string_view prefix = text.substr(0, span.end);
  std::size_t offset = prefix.find('\n', span.begin);
  while (offset < span.end && !borders_blank_line(text, offset)) {
    offset = prefix.find('\n', offset + 1);
  }
  return std::min(offset, span.end);
}

void Pattern::find_matches(std::string_view text, Span span, const MatchCallback& on_match) const {
  while (span.begin < span.end) {
    const std::size_t end = find_paragraph_end(text, span);
    if (span.begin < end && !find_in_paragraph(text, {span.begin, end}, on_match)) return;
    span.begin = end + 1;
  }
}

bool Pattern::find_in_paragraph(std::string_view text, Span span,
                                const MatchCallback& on_match) const {
  const EnclosedWords words(text, span, has_word_assertion_);
  for (span = words.span(); span.begin < span.end;) {
    const std::optional<Span> match = regex_.find(words.text(), span);
    if (!match) break;
    span.begin = match->end;
    if (words.is_inside_character(match->begin)) continue;
    if (!on_match({words.to_source(match->begin), words.to_source(match->end)})) return false;
  }
  return true;
}

bool Pattern::matches_whole(std::string_view text, Span span) const {
  const EnclosedWords words(text, span, has_word_assertion_);
  return regex_.matches_whole(words.text(), words.span());
}

std::optional<std::size_t> Pattern::find_partial_match(std::string_view text, Span starts,
                                                       std::size_t end) const {
  if (end - starts.end >= max_size_ || extend_forward(text, starts.end, end) != end) {
    return std::nullopt;
  }
  for (std::size_t paragraph_end = 0;
       (paragraph_end = find_paragraph_end(text, {starts.begin, end})) != end;) {
    starts.begin = paragraph_end + 1;
    if (starts.begin >= starts.end) return std::nullopt;
  }
  std::call_once(partial_match_once_, [this] {
    partial_match_regex_.emplace(partial_match_expression_, regex_memory_);
  });
  // The program is a few times the size of `regex_`, for which 512 bytes per instruction were
  // reserved, so it compiles. It always matches, if only the empty suffix.
  const Span match = partial_match_regex_->find(text.substr(0, end), {starts.begin, end}).value();
  return match.begin < starts.end ? std::optional(match.begin) : std::nullopt;
}

}  // namespace millrace::patterns
