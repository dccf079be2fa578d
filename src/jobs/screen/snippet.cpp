#include "jobs/screen/snippet.h"

#include <millrace/detail/any_byte.h>

#include "jobs/excerpt.h"

namespace millrace::jobs {
namespace {

bool is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

/// White space other than the space itself.
constexpr auto is_control_space = [](auto byte) { return (byte >= '\t') & (byte <= '\r'); };

/// Whether all the white space is single spaces.
bool has_normalized_spaces(std::string_view text) {
  const auto requires_normalizing = [](auto byte, auto previous) {
    return is_control_space(byte) | ((byte == ' ') & (previous == ' '));
  };
  return text.empty() || (is_control_space(text[0]) == 0 &&
                          !detail::any_byte(requires_normalizing, text.substr(1), text.data()));
}

std::string_view get_first_line(std::string_view text) {
  text = text.substr(0, text.find('\n'));
  return text.substr(0, text.find('\r'));
}

std::string_view get_first_characters(std::string_view text, std::size_t count) {
  std::size_t size = 0;
  while (size < text.size() && (!starts_character(text[size]) || count-- != 0)) ++size;
  return text.substr(0, size);
}

std::string_view get_last_characters(std::string_view text, std::size_t count) {
  std::size_t start = text.size();
  while (start != 0 && count != 0) count -= starts_character(text[--start]) ? 1 : 0;
  return text.substr(start);
}

}  // namespace

void Snippet::assign(const Lines& block, const Hit& hit) {
  const std::string_view before(block.before().data(), block.data() + hit.begin);
  const std::string_view match(block.data() + hit.begin, block.data() + hit.end);
  const std::string_view after(block.data() + hit.end, block.after().end());
  text.clear();

  const bool marks_truncation = side_length != 0;
  std::string_view left = get_last_line(get_suffix(before, get_max_side_bytes()));
  if (side_length) left = get_last_characters(left, *side_length);
  if (marks_truncation && left.size() < before.size() &&
      !is_line_end(before[before.size() - left.size() - 1])) {
    text += ellipsis;
  }
  append_normalized(left);

  match_begin = text.size();
  if (match.size() <= max_match_bytes) {
    append_normalized(match);
  } else {
    append_normalized(truncate_utf8(match, max_match_bytes / 2));
    text += ellipsis;
    append_normalized(get_suffix(match, max_match_bytes / 2));
  }
  match_end = text.size();

  std::string_view right = get_first_line(truncate_utf8(after, get_max_side_bytes()));
  if (side_length) right = get_first_characters(right, *side_length);
  append_normalized(right);
  if (text.size() > match_end && text.back() == ' ') text.pop_back();
  if (marks_truncation && right.size() < after.size() && !is_line_end(after[right.size()])) {
    text += ellipsis;
  }
}

void Snippet::append_normalized(std::string_view part) {
  bool after_space = text.empty() || text.back() == ' ';
  if (has_normalized_spaces(part)) {
    text += part.substr(after_space && part.starts_with(' ') ? 1 : 0);
    return;
  }
  const std::size_t start = text.size();
  text.resize(start + part.size());
  char* out = text.data() + start;
  for (const char byte : part) {
    const bool is_space = byte == ' ' || is_control_space(byte) != 0;
    *out = is_space ? ' ' : byte;
    out += static_cast<int>(!(is_space && after_space));
    after_space = is_space;
  }
  text.resize(out - text.data());
}

}  // namespace millrace::jobs
