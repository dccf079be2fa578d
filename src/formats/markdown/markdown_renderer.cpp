// Converts md4c's events to HTML for the HTML renderer, which then treats embedded HTML as a
// browser would.
#include "formats/markdown/markdown_renderer.h"

#include <md4c.h>

#include <algorithm>
#include <array>
#include <exception>
#include <functional>
#include <new>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/shared_library.h"
#include "base/unicode/ascii.h"
#include "base/workers.h"
#include "formats/html/html_renderer.h"
#include "formats/markdown/front_matter.h"
#include "formats/markdown/mapped_html.h"

namespace millrace {
namespace {

struct Md4cLibrary {
  SharedLibrary library{"libmd4c.so.0", "libmd4c0"};
  MILLRACE_IMPORT_FUNCTION(md_parse);
};

/// md4c pads each row of a table to the header's width, so its work can be quadratic.
constexpr std::size_t max_blocks_per_byte = 16;

bool is_ascii_punctuation(char byte) {
  return byte > ' ' && byte < 0x7F && !is_ascii_letter(byte) && (byte < '0' || byte > '9');
}

/// GitHub shows the text after these tags, which prose about HTML often leaves unclosed.
bool is_filtered_tag(std::string_view html) {
  static constexpr auto names =
      std::to_array<std::string_view>({"iframe", "noembed", "noframes", "noscript", "plaintext",
                                       "script", "style", "template", "textarea", "title", "xmp"});
  const std::string_view name = html.substr(1, html.find_first_of(" \t\r\n/>") - 1);
  return html.starts_with('<') &&
         std::ranges::any_of(names, std::bind_front(equal_ignoring_case, name));
}

/// A space would end a link's target, and a quote or parenthesis its title.
const Escaper link_syntax_escaper = [](std::string_view text) {
  std::string escaped;
  for (const char byte : markdown_escaper(text)) {
    if (std::string_view("\"'()").contains(byte)) escaped += '\\';
    escaped += byte == ' ' ? std::string_view("&#32;") : std::string_view(&byte, 1);
  }
  return escaped;
};

/// Appends `syntax`, which md4c did not report as text, as a link target. That covers targets,
/// titles and definitions, for which md4c gives no offsets, and whatever else it drops.
void append_link_syntax(std::string_view syntax, MappedHtml& html) {
  const bool has_word = std::ranges::any_of(syntax, [](char byte) {
    return is_ascii_letter(byte) || static_cast<unsigned char>(byte) >= 0x80;
  });
  if (!has_word && syntax.find_first_of("(:") == syntax.npos) return;
  html.append_generated("<a href=\" ");
  while (!syntax.empty()) {
    const std::size_t size = std::min(syntax.find_first_of("\\\"'[]()<>|; \t\r\n"), syntax.size());
    html.append_verbatim(syntax.substr(0, size), &link_syntax_escaper);
    syntax.remove_prefix(size);
    if (syntax.starts_with(";base64,")) {
      syntax.remove_prefix(std::min(syntax.find_first_of(")> \t\r\n"), syntax.size()));
    } else if (syntax.size() > 1 && syntax[0] == '\\' && is_ascii_punctuation(syntax[1])) {
      html.append_backslash_escape(syntax.substr(0, 2));
      syntax.remove_prefix(2);
    } else if (syntax.starts_with(';')) {
      html.append_verbatim(syntax.substr(0, 1), &markdown_escaper);
      syntax.remove_prefix(1);
    } else if (!syntax.empty()) {
      // A delimiter has no segment, so that no mask can change it.
      html.append_generated(syntax[0] == '"' ? "&quot;" : syntax.substr(0, 1));
      syntax.remove_prefix(1);
    }
  }
  html.append_generated("\">");
}

class MarkdownConverter {
 public:
  /// Converts `body`, which is the end of `source`.
  MarkdownConverter(std::string_view source, std::string_view body,
                    const MarkdownSettings& settings)
      : body_(body),
        settings_(settings),
        content_(source, settings.has_map),
        links_(source, settings.has_map) {}

  void render(std::string& text, SourceMap& map) {
    static const Md4cLibrary md4c;
    const MD_PARSER parser{
        .abi_version = 0,
        .flags = MD_DIALECT_GITHUB,
        .enter_block = dispatch<&MarkdownConverter::enter_block, MD_BLOCKTYPE, void*>,
        .leave_block = dispatch<&MarkdownConverter::leave_block, MD_BLOCKTYPE, void*>,
        .enter_span = dispatch<&MarkdownConverter::enter_span, MD_SPANTYPE, void*>,
        .leave_span = dispatch<&MarkdownConverter::leave_span, MD_SPANTYPE, void*>,
        .text = dispatch<&MarkdownConverter::add_text, MD_TEXTTYPE, const char*, MD_SIZE>,
        .debug_log = nullptr,
        .syntax = nullptr};
    const int status = md4c.md_parse(body_.data(), body_.size(), &parser, this);
    if (error_) std::rethrow_exception(error_);
    if (status != 0) throw std::bad_alloc();
    skip_syntax(body_.size());
    content_.render(settings_.is_exhaustive, text, map);
    links_.render(settings_.is_exhaustive, text, map);
  }

 private:
  /// An exception must not unwind through md4c, which stops on a negative result.
  template <auto handler, class... Args>
  static int dispatch(Args... args, void* user_data) {
    auto& converter = *static_cast<MarkdownConverter*>(user_data);
    try {
      if (!converter.error_) (converter.*handler)(args...);
    } catch (...) {
      converter.error_ = std::current_exception();
    }
    return converter.error_ ? -1 : 0;
  }

  void enter_block(MD_BLOCKTYPE type, void* /*detail*/) {
    check_stop(settings_.stop);
    if (++block_count_ > max_blocks_per_byte * body_.size() + mib) {
      fail(Error::Kind::limit,
           "{}: the table before byte offset {} has more than {} cells for each byte of the file; "
           "remove its unused columns",
           settings_.path, text_end_, max_blocks_per_byte);
    }
    add_block_boundary();
    is_in_html_block_ = type == MD_BLOCK_HTML;
    if (type == MD_BLOCK_CODE) content_.append_generated("<pre>");
  }

  void leave_block(MD_BLOCKTYPE type, void* /*detail*/) {
    if (type == MD_BLOCK_CODE) content_.append_generated("</pre>");
    add_block_boundary();
  }

  void add_block_boundary() {
    if (std::exchange(has_block_text_, false)) content_.append_generated("<hr>");
  }

  void enter_span(MD_SPANTYPE type, void* /*detail*/) {
    if (type == MD_SPAN_A) is_at_link_start_ = true;
    is_in_code_span_ = type == MD_SPAN_CODE;
    if (type == MD_SPAN_IMG) content_.append_generated("<img><template>");
  }

  void leave_span(MD_SPANTYPE type, void* /*detail*/) {
    is_at_link_start_ = is_in_code_span_ = false;
    if (type == MD_SPAN_IMG) content_.append_generated("</template>");
  }

  void add_text(MD_TEXTTYPE type, const char* data, MD_SIZE size) {
    has_block_text_ = true;
    const std::string_view text(data, size);
    if (type == MD_TEXT_BR) return content_.append_generated("<br>");
    if (type == MD_TEXT_NULLCHAR) return content_.append_generated("\uFFFD");
    if (std::less()(data, body_.data()) || !std::less()(data, body_.data() + body_.size())) {
      // md4c's own line ends and indentation. In a code span, it gives a line end as a space.
      return content_.append_generated(is_in_code_span_ ? "\n" : text);
    }
    const std::size_t offset = data - body_.data();
    if (type == MD_TEXT_NORMAL) return add_normal_text(offset, text);
    consume_text(offset, size);
    if (type == MD_TEXT_ENTITY) {
      content_.append_verbatim(text, &markdown_escaper);
    } else if (type != MD_TEXT_HTML) {
      content_.append_escaped(text, nullptr);
    } else if (is_in_html_block_ || !is_filtered_tag(text)) {
      content_.append_verbatim(text, &html_escaper);
    } else {
      content_.append_generated("<span");
      content_.append_verbatim(text.substr(std::min(text.find_first_of(" \t/>"), text.size())),
                               &html_escaper);
    }
  }

  void add_normal_text(std::size_t offset, std::string_view text) {
    const std::string_view syntax = get_syntax_before(offset);
    if (text.size() == 1 && syntax.ends_with('\\') && is_ascii_punctuation(text[0])) {
      consume_text(offset - 1, 2);
      return content_.append_backslash_escape(body_.substr(offset - 1, 2));
    }
    const bool is_autolink = is_at_link_start_ && !syntax.contains('[');
    consume_text(offset, text.size());
    if (is_autolink && settings_.is_exhaustive && text.contains('%')) {
      content_.append_generated("\uFFFD");  // Ends any phrase.
      return append_link_syntax(text, links_);
    }
    // Between angle brackets, a backslash is no escape.
    content_.append_escaped(text,
                            is_autolink && syntax.ends_with('<') ? nullptr : &markdown_escaper);
  }

  void consume_text(std::size_t offset, std::size_t size) {
    skip_syntax(offset);
    text_end_ = offset + size;
    is_at_link_start_ = false;
  }

  void skip_syntax(std::size_t end) {
    if (settings_.is_exhaustive) append_link_syntax(get_syntax_before(end), links_);
  }

  std::string_view get_syntax_before(std::size_t offset) const {
    return body_.substr(text_end_, offset - std::min(offset, text_end_));
  }

  std::string_view body_;
  const MarkdownSettings& settings_;
  MappedHtml content_;
  MappedHtml links_;
  std::exception_ptr error_;
  std::size_t text_end_ = 0;  ///< Of the last text that md4c reported.
  std::size_t block_count_ = 0;
  bool has_block_text_ = false;
  bool is_in_html_block_ = false;
  bool is_in_code_span_ = false;
  bool is_at_link_start_ = false;
};

}  // namespace

MappedText::Content render_markdown(std::string_view markdown, const MarkdownSettings& settings) {
  MappedText::Content content;
  const std::size_t front_matter_size = measure_front_matter(markdown);
  MappedHtml front_matter(markdown, settings.has_map);
  append_front_matter(markdown.substr(0, front_matter_size), settings.is_exhaustive, front_matter);
  front_matter.render(settings.is_exhaustive, content.text, content.map);
  MarkdownConverter(markdown, markdown.substr(front_matter_size), settings)
      .render(content.text, content.map);
  return content;
}

}  // namespace millrace
