// The tokenizer of the WHATWG HTML standard, section 13.2.5, over chunks of UTF-8.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/unicode/ascii.h"
#include "formats/html/character_reference.h"
#include "formats/html/html_index.h"
#include "formats/html/html_tag.h"

namespace millrace {

/// The standard's states, less those that a bounded lookahead or HtmlAttributeReader replaces.
enum class HtmlState : std::uint8_t {
  data,
  rcdata,
  raw_text,
  whole_raw_text,  ///< Raw text that is delivered in one call.
  script,
  escaped_script,
  double_escaped_script,
  plain_text,
  cdata,
  comment,
  bogus_comment,  ///< Also a DOCTYPE, which ends at the same byte.
};

/// Tokens are views of the source: line ends and NUL are not normalized, and nothing is copied. A
/// sink has these functions, and gives the feedback that a tree builder would:
///
///     void on_text(std::string_view text);        // Its only white space is single spaces.
///     void on_spaces(std::string_view spaces);
///     void on_null();
///     void on_reference(std::string_view source, std::string_view text);
///     void on_raw_text(std::string_view text);    // In any state but `data` and `rcdata`.
///     HtmlState on_start_tag(const HtmlTag& tag); // Returns the state of the element's content.
///     void on_end_tag(const HtmlTag& tag);
///     void on_comment(std::string_view prefix);   // Or a DOCTYPE, by its first 9 bytes.
///     bool allows_cdata();
class HtmlTokenizer {
 public:
  explicit HtmlTokenizer(HtmlState state = HtmlState::data, std::string_view last_start_tag = {})
      : state_(state), last_start_tag_(last_start_tag) {}

  /// Returns the size consumed. The rest is an incomplete tag, reference or `whole_raw_text`, or a
  /// few bytes of lookahead, and must start the next chunk. With `is_last`, all is consumed.
  template <class Sink>
  std::size_t tokenize(std::string_view source, bool is_last, Sink& sink) {
    source_ = source;
    is_last_ = is_last;
    HtmlIndex index(source);
    std::size_t offset = 0;
    while (offset < source.size()) {
      const HtmlState state = state_;
      offset = run_state(offset, index, sink);
      if (state_ == state) break;
    }
    return offset;
  }

 private:
  static constexpr std::string_view cdata_start = "<![CDATA[";

  /// Covers `</`, the longest name of a raw text element, and a delimiter.
  static constexpr std::size_t lookahead_size = 12;

  /// Runs until the state changes or no more of the source can be consumed. Returns the offset.
  template <class Sink>
  std::size_t run_state(std::size_t offset, HtmlIndex& index, Sink& sink) {
    using enum HtmlState;
    if (state_ == data || state_ == rcdata) return read_text(offset, index, sink);
    if (state_ == comment) return skip_comment(offset);
    if (state_ == bogus_comment) {
      const std::size_t end = find_byte('>', offset);
      return end == source_.size() ? end : switch_state(data, end + 1);
    }
    const HtmlState state = state_;
    const std::size_t end = state == plain_text ? source_.size()
                            : state == cdata    ? find_cdata_end(offset)
                                                : find_raw_text_end(offset);
    if (state_ == whole_raw_text && !is_last_) return offset;
    if (end != offset) sink.on_raw_text(get_source(offset, end));
    return state == cdata && state_ == data ? end + 3 : end;
  }

  template <class Sink>
  std::size_t read_text(std::size_t offset, HtmlIndex& index, Sink& sink) {
    const HtmlState state = state_;
    while (true) {
      const std::size_t stop = index.find_next(&HtmlBitmaps::text_stops, offset);
      if (stop != offset) sink.on_text(get_source(offset, stop));
      if (stop == source_.size()) return stop;
      const char byte = source_[stop];
      if (byte == '<') {
        offset = state == HtmlState::data ? read_markup(stop, index, sink)
                                          : read_rcdata_markup(stop, sink);
        if (offset == stop || state_ != state) return offset;
      } else if (byte == '&') {
        offset = read_reference(stop, sink);
        if (offset == stop) return offset;
      } else if (byte == '\0') {
        sink.on_null();
        offset = stop + 1;
      } else {
        offset = index.find_next(&HtmlBitmaps::non_spaces, stop);
        sink.on_spaces(get_source(stop, offset));
      }
    }
  }

  template <class Sink>
  std::size_t read_reference(std::size_t offset, Sink& sink) {
    const std::string_view rest = source_.substr(offset);
    if (!is_last_ && is_reference_incomplete(rest)) return offset;
    const CharacterReference reference = decode_reference(rest, false);
    if (reference.source_size == 0) return emit_byte(offset, sink);
    sink.on_reference(rest.substr(0, reference.source_size), reference.get_text());
    return offset + reference.source_size;
  }

  template <class Sink>
  [[gnu::always_inline]] std::size_t read_markup(std::size_t offset, HtmlIndex& index, Sink& sink) {
    const bool is_end_tag = get_byte(offset + 1) == '/';
    const std::size_t name_offset = offset + 1 + (is_end_tag ? 1 : 0);
    if (!is_ascii_letter(get_byte(name_offset))) [[unlikely]] {
      return read_declaration(offset, sink);
    }
    const std::size_t name_end = index.find_next(&HtmlBitmaps::name_ends, offset + 2);
    std::size_t end = index.find_next(&HtmlBitmaps::tag_ends, offset);
    if (end != source_.size() && index.is_ambiguous_tag_end(end)) [[unlikely]] {
      end = name_end + HtmlAttributeReader(source_.substr(name_end)).find_tag_end();
    }
    if (end == source_.size()) [[unlikely]] {
      return is_last_ ? end : offset;
    }
    const HtmlTag tag{get_source(name_offset, name_end), load_name_prefix(name_offset, name_end),
                      get_source(name_end, end)};
    if (is_end_tag) {
      sink.on_end_tag(tag);
    } else if (const HtmlState state = sink.on_start_tag(tag); state != HtmlState::data) {
      state_ = state;
      last_start_tag_ = tag.name;
    }
    return end + 1;
  }

  /// Reads a `<` that starts no tag.
  template <class Sink>
  std::size_t read_declaration(std::size_t offset, Sink& sink) {
    if (lacks_lookahead(offset)) return offset;
    const std::string_view prefix = source_.substr(offset, cdata_start.size());
    if (prefix == cdata_start && sink.allows_cdata()) {
      return switch_state(HtmlState::cdata, offset + prefix.size());
    }
    if (prefix.size() == 1 || prefix == "</" || !std::string_view("!?/").contains(prefix[1])) {
      return emit_byte(offset, sink);
    }
    sink.on_comment(prefix);
    if (!prefix.starts_with("<!--")) return switch_state(HtmlState::bogus_comment, offset + 2);
    if (prefix.starts_with("<!-->")) return offset + 5;
    if (prefix.starts_with("<!--->")) return offset + 6;
    return switch_state(HtmlState::comment, offset + 4);
  }

  template <class Sink>
  std::size_t read_rcdata_markup(std::size_t offset, Sink& sink) {
    if (lacks_lookahead(offset)) return offset;
    return starts_tag(offset, "</", last_start_tag_) ? switch_state(HtmlState::data, offset)
                                                     : emit_byte(offset, sink);
  }

  template <class Sink>
  std::size_t emit_byte(std::size_t offset, Sink& sink) {
    sink.on_text(get_source(offset, offset + 1));
    return offset + 1;
  }

  std::size_t skip_comment(std::size_t offset);

  /// These return where the text ends or its lookahead starts, and update the state.
  std::size_t find_cdata_end(std::size_t offset);
  std::size_t find_raw_text_end(std::size_t offset);

  /// Whether the source has `opener`, `name` and a delimiter at `offset`.
  bool starts_tag(std::size_t offset, std::string_view opener, std::string_view name) const;

  std::uint64_t load_name_prefix(std::size_t begin, std::size_t end) const {
    const std::size_t size = std::min<std::size_t>(end - begin, 8);
    std::uint64_t bytes = 0;
    if (begin + 8 <= source_.size()) [[likely]] {
      std::memcpy(&bytes, source_.data() + begin, 8);
    } else {
      std::memcpy(&bytes, source_.data() + begin, size);
    }
    return bytes & (UINT64_MAX >> (64 - 8 * size));
  }

  std::size_t switch_state(HtmlState state, std::size_t offset) {
    state_ = state;
    return offset;
  }

  bool lacks_lookahead(std::size_t offset) const {
    return !is_last_ && source_.size() - offset < lookahead_size;
  }

  std::size_t find_byte(char byte, std::size_t offset) const {
    return std::min(source_.find(byte, offset), source_.size());
  }

  char get_byte(std::size_t offset) const {
    return offset < source_.size() ? source_[offset] : '\0';
  }

  std::string_view get_source(std::size_t begin, std::size_t end) const {
    return {source_.data() + begin, end - begin};
  }

  HtmlState state_;
  std::string last_start_tag_;

  std::string_view source_;  ///< The current chunk.
  bool is_last_ = false;
};

}  // namespace millrace
