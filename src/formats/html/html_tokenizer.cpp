#include "formats/html/html_tokenizer.h"

namespace millrace {

std::size_t HtmlTokenizer::skip_comment(std::size_t offset) {
  for (;; ++offset) {
    offset = find_byte('-', offset);
    if (offset == source_.size() || lacks_lookahead(offset)) return offset;
    for (const std::string_view end : {"-->", "--!>"}) {
      if (source_.substr(offset).starts_with(end)) {
        return switch_state(HtmlState::data, offset + end.size());
      }
    }
  }
}

std::size_t HtmlTokenizer::find_cdata_end(std::size_t offset) {
  for (;; ++offset) {
    offset = find_byte(']', offset);
    if (offset == source_.size() || lacks_lookahead(offset)) return offset;
    if (source_.substr(offset).starts_with("]]>")) return switch_state(HtmlState::data, offset);
  }
}

std::size_t HtmlTokenizer::find_raw_text_end(std::size_t offset) {
  using enum HtmlState;
  const bool is_escaped = state_ == escaped_script || state_ == double_escaped_script;
  for (;; ++offset) {
    offset = is_escaped ? std::min(source_.find_first_of("<-", offset), source_.size())
                        : find_byte('<', offset);
    if (offset == source_.size() || lacks_lookahead(offset)) return offset;
    const std::string_view rest = source_.substr(offset);
    if (state_ == double_escaped_script) {
      if (starts_tag(offset, "</", "script")) return switch_state(escaped_script, offset + 1);
    } else if (starts_tag(offset, "</", last_start_tag_)) {
      return switch_state(data, offset);
    }
    // The dashes of `<!--` may also be those of `-->`.
    if (state_ == script && rest.starts_with("<!--"))
      return switch_state(escaped_script, offset + 2);
    if (is_escaped && rest.starts_with("-->")) return switch_state(script, offset + 3);
    if (state_ == escaped_script && starts_tag(offset, "<", "script")) {
      return switch_state(double_escaped_script, offset + 1);
    }
  }
}

bool HtmlTokenizer::starts_tag(std::size_t offset, std::string_view opener,
                               std::string_view name) const {
  const std::string_view rest = source_.substr(offset);
  const char delimiter = get_byte(offset + opener.size() + name.size());
  return (is_html_space(delimiter) || delimiter == '/' || delimiter == '>') && !name.empty() &&
         rest.starts_with(opener) &&
         equal_ignoring_case(rest.substr(opener.size(), name.size()), name);
}

}  // namespace millrace
