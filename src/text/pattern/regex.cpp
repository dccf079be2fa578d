#include "text/pattern/regex.h"

#include <cstdint>

#include <millrace/utf8.h>
#include <re2/re2.h>

#include "base/messages.h"

namespace millrace::patterns {
using re2::StringPiece;

Regex::Regex(std::string_view expression, std::size_t max_memory) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(static_cast<std::int64_t>(max_memory));
  regex_ = std::make_shared<const RE2>(StringPiece(expression.data(), expression.size()), options);
  if (regex_->ok() || regex_->error_code() == RE2::ErrorPatternTooLarge) return;
  const bool is_unsupported =
      regex_->error_code() == RE2::ErrorBadPerlOp || regex_->error_code() == RE2::ErrorBadEscape;
  fail(Error::Kind::input, "the pattern is invalid ({}); {}",
       escape_control_characters(regex_->error()),
       is_unsupported
           ? "RE2's syntax has no lookaround or backreference, and writes \\u4e00 as \\x{4e00}"
           : "correct it, or escape a literal character with a backslash");
}

std::size_t Regex::get_required_memory() const {
  // Each DFA gets a third of the budget, and needs work queues and at least 20 states. The program
  // itself takes about 16 bytes of the budget per instruction.
  constexpr std::size_t bytes_per_instruction = 512;
  const std::int64_t instruction_count =
      regex_->ok() ? regex_->ProgramSize() : regex_->options().max_mem() / 16;
  return bytes_per_instruction * static_cast<std::size_t>(instruction_count);
}

std::optional<Span> Regex::find(std::string_view text, Span span) const {
  StringPiece match;
  if (!regex_->Match({text.data(), text.size()}, span.begin, span.end, RE2::UNANCHORED, &match,
                     1)) {
    return std::nullopt;
  }
  const auto begin = static_cast<std::size_t>(match.data() - text.data());
  return Span{begin, begin + match.size()};
}

bool Regex::matches_whole(std::string_view text, Span span) const {
  return regex_->Match({text.data(), text.size()}, span.begin, span.end, RE2::ANCHOR_BOTH, nullptr,
                       0);
}

}  // namespace millrace::patterns
