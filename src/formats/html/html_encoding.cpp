#include "formats/html/html_encoding.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include <millrace/error.h>

#include "base/numbers.h"
#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"
#include "formats/html/html_tokenizer.h"
#include "io/charset/decoding_stream.h"
#include "io/charset/utf8_detection.h"

namespace millrace {
namespace {

/// Returns the value of `name=value` in `text`, without its quotes.
std::string_view find_parameter(std::string_view text, std::string_view name) {
  const auto skip_spaces = [&] {
    text.remove_prefix(std::min(text.find_first_not_of(html_spaces), text.size()));
  };
  while (const auto match = std::ranges::search(text, name, {}, ascii_lower)) {
    text = {match.end(), text.end()};
    skip_spaces();
    if (!text.starts_with('=')) continue;
    text.remove_prefix(1);
    skip_spaces();
    if (text.starts_with('"') || text.starts_with('\'')) text.remove_prefix(1);
    return text.substr(0, text.find_first_of(" \t\n\f\r;\"'"));
  }
  return {};
}

/// A tokenizer's sink that keeps the first label of a `<meta>` element.
struct CharsetFinder {
  void on_text(std::string_view /*text*/) {}
  void on_spaces(std::string_view /*spaces*/) {}
  void on_null() {}
  void on_reference(std::string_view /*source*/, std::string_view /*text*/) {}
  void on_raw_text(std::string_view /*text*/) {}
  void on_end_tag(const HtmlTag& /*tag*/) {}
  void on_comment(std::string_view /*prefix*/) {}
  bool allows_cdata() const { return false; }

  HtmlState on_start_tag(const HtmlTag& tag) {
    if (label.empty() && equal_ignoring_case(tag.name, "meta")) {
      if (const auto charset = tag.find_attribute("charset")) {
        label = *charset;
      } else if (equal_ignoring_case(tag.find_attribute("http-equiv").value_or(""),
                                     "content-type")) {
        label = find_parameter(tag.find_attribute("content").value_or(""), "charset");
      }
    }
    return HtmlState::data;
  }

  std::string_view label;
};

std::string_view find_encoding_label(std::string_view prefix) {
  CharsetFinder finder;
  HtmlTokenizer tokenizer;
  // The standard requires the declaration within 1024 bytes, but browsers accept a later one.
  const std::size_t offset = tokenizer.tokenize(prefix.substr(0, kib), false, finder);
  if (finder.label.empty()) tokenizer.tokenize(prefix.substr(offset), true, finder);
  if (finder.label.empty() && prefix.starts_with("<?xml")) {
    finder.label = find_parameter(prefix.substr(0, prefix.find('>')), "encoding");
  }
  return finder.label;
}

enum class ByteLayout { other, latin, gbk, big5 };

struct DeclaredEncoding {
  Encoding encoding;
  ByteLayout layout = ByteLayout::other;
};

std::string decode_leniently(std::string_view bytes, const Encoding& encoding) {
  return decode_text(bytes, "", {.encoding = encoding, .replace_bad_bytes = true});
}

/// Applies the WHATWG Encoding Standard where it differs from `Encoding::from_name`.
std::optional<DeclaredEncoding> resolve_label(const std::string& label) {
  Encoding encoding;
  try {
    encoding = Encoding::from_name(label == "x-user-defined" ? "windows-1252" : label, "");
  } catch (const Error&) {
    return std::nullopt;
  }
  // The declaration was readable as ASCII, so the page cannot be in UTF-16.
  if (encoding.is_utf8() || encoding.is_utf16() || encoding.requires_bom()) {
    return DeclaredEncoding{};
  }
  constexpr std::string_view ascii_sample = "<meta a='+AGE-'>";
  if (decode_leniently(ascii_sample, encoding) != ascii_sample) return std::nullopt;
  const std::string sample = decode_leniently("\xD6\xD0", encoding);
  if (sample == "中") return DeclaredEncoding{Encoding::from_name("GB18030", ""), ByteLayout::gbk};
  if (decode_leniently("\xA4\xA4", encoding) == "中") {
    return DeclaredEncoding{encoding, ByteLayout::big5};
  }
  if (label == "ascii" || label == "us-ascii" || label == "ansi_x3.4-1968") {
    return DeclaredEncoding{Encoding::from_name("windows-1252", ""), ByteLayout::latin};
  }
  return DeclaredEncoding{encoding,
                          sample.starts_with("Ö") ? ByteLayout::latin : ByteLayout::other};
}

/// Accented letters are mostly isolated, unlike the bytes of Chinese or Cyrillic text.
bool may_be_latin(std::string_view bytes) {
  constexpr std::size_t min_long_run_size = 4;
  std::size_t high_byte_count = 0;
  std::size_t long_run_byte_count = 0;
  std::size_t run_size = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i > 0 && bytes[i] == bytes[i - 1]) continue;  // As in a row of no-break spaces.
    run_size = static_cast<unsigned char>(bytes[i]) < 0x80 ? 0 : run_size + 1;
    high_byte_count += run_size > 0 ? 1 : 0;
    if (run_size == min_long_run_size) long_run_byte_count += run_size;
    if (run_size > min_long_run_size) ++long_run_byte_count;
  }
  return 3 * long_run_byte_count <= high_byte_count;
}

/// About 40% of Big5's characters have a second byte below 0x7F. After the first bytes of its most
/// common ones, 0xA1 to 0xA7, GBK leaves such pairs unassigned.
bool may_be_double_byte(std::string_view bytes, ByteLayout layout) {
  std::size_t pair_count = 0;
  std::size_t low_trail_count = 0;
  std::size_t unassigned_count = 0;
  for (std::size_t i = 0; i + 1 < bytes.size(); ++i) {
    const auto lead = static_cast<unsigned char>(bytes[i]);
    if (lead <= 0x80) continue;
    const auto trail = static_cast<unsigned char>(bytes[++i]);
    ++pair_count;
    if (trail < 0x40 || trail >= 0x7F) continue;
    ++low_trail_count;
    if (lead >= 0xA1 && lead <= 0xA7) ++unassigned_count;
  }
  return layout == ByteLayout::gbk ? 20 * unassigned_count <= pair_count
                                   : pair_count < 16 || 20 * low_trail_count > pair_count;
}

/// Returns `prefix` without a last character that its end may have cut.
std::string_view trim_incomplete_character(std::string_view prefix) {
  const std::size_t size = find_invalid_utf8(prefix);
  const bool is_cut = size < prefix.size() && prefix.size() - size < 4 && prefix.size() > kib;
  return is_cut ? prefix.substr(0, size) : prefix;
}

}  // namespace

std::optional<std::string> verify_encoding_label(std::string_view written_label,
                                                 std::string_view prefix) {
  std::string label;
  for (const char byte : written_label) {
    if (!is_html_space(byte)) label += ascii_lower(byte);
  }
  if (label.empty()) return std::nullopt;
  // The pages of a site share one label, and resolving it opens several converters.
  thread_local std::string cached_label;
  thread_local std::optional<DeclaredEncoding> declared;
  if (label != cached_label) {
    declared = resolve_label(label);
    cached_label = std::move(label);
  }
  if (!declared) return std::nullopt;

  const auto& [encoding, layout] = *declared;
  const std::string_view text = trim_incomplete_character(prefix);
  if (encoding.is_utf8()) return find_invalid_utf8(text) == text.npos ? encoding.name() : "";
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  if (!is_ascii && detect_utf8(text, encoding) == Utf8Detection::utf8) return Encoding().name();
  const bool is_plausible =
      layout == ByteLayout::other ||
      (layout == ByteLayout::latin ? may_be_latin(prefix) : may_be_double_byte(prefix, layout));
  return is_plausible ? encoding.name() : "";
}

std::string find_html_encoding(std::string_view prefix) {
  return verify_encoding_label(find_encoding_label(prefix), prefix).value_or("");
}

}  // namespace millrace
