#include "formats/xml/xml_parser.h"

#include <expat.h>

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

#include <millrace/utf8.h>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "base/shared_library.h"
#include "formats/html/html_renderer.h"

namespace millrace {
namespace {

struct ExpatLibrary {
  SharedLibrary library{"libexpat.so.1", "libexpat1"};
  MILLRACE_IMPORT_FUNCTION(XML_ErrorString);
  MILLRACE_IMPORT_FUNCTION(XML_GetBuffer);
  MILLRACE_IMPORT_FUNCTION(XML_GetCurrentByteCount);
  MILLRACE_IMPORT_FUNCTION(XML_GetCurrentByteIndex);
  MILLRACE_IMPORT_FUNCTION(XML_GetCurrentColumnNumber);
  MILLRACE_IMPORT_FUNCTION(XML_GetCurrentLineNumber);
  MILLRACE_IMPORT_FUNCTION(XML_GetErrorCode);
  MILLRACE_IMPORT_FUNCTION(XML_GetInputContext);
  MILLRACE_IMPORT_FUNCTION(XML_Parse);
  MILLRACE_IMPORT_FUNCTION(XML_ParseBuffer);
  MILLRACE_IMPORT_FUNCTION(XML_ParserCreate_MM);
  MILLRACE_IMPORT_FUNCTION(XML_ParserFree);
  MILLRACE_IMPORT_FUNCTION(XML_SetCdataSectionHandler);
  MILLRACE_IMPORT_FUNCTION(XML_SetCharacterDataHandler);
  MILLRACE_IMPORT_FUNCTION(XML_SetElementHandler);
  MILLRACE_IMPORT_FUNCTION(XML_SetEntityDeclHandler);
  MILLRACE_IMPORT_FUNCTION(XML_SetExternalEntityRefHandler);
  MILLRACE_IMPORT_FUNCTION(XML_SetExternalEntityRefHandlerArg);
  MILLRACE_IMPORT_FUNCTION(XML_SetSkippedEntityHandler);
  MILLRACE_IMPORT_FUNCTION(XML_SetStartDoctypeDeclHandler);
  MILLRACE_IMPORT_FUNCTION(XML_SetUserData);
  MILLRACE_IMPORT_FUNCTION(XML_StopParser);
  MILLRACE_IMPORT_FUNCTION(XML_UseForeignDTD);
};

const ExpatLibrary& get_expat() {
  static const ExpatLibrary expat;
  return expat;
}

/// Expat's allocation functions have no user argument, so they charge this parser.
thread_local XmlParser* active_xml_parser = nullptr;

class ActiveParserScope {
 public:
  explicit ActiveParserScope(XmlParser* parser)
      : previous_(std::exchange(active_xml_parser, parser)) {}
  ~ActiveParserScope() { active_xml_parser = previous_; }

 private:
  XmlParser* previous_;
};

/// The result is valid both in character data and in an attribute value.
std::string escape_xml_text(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (byte == '&') {
      escaped += "&amp;";
    } else if (byte == '<') {
      escaped += "&lt;";
    } else if (std::string_view(">]\"'\t\r\n").contains(byte)) {
      escaped += str_format("&#{};", static_cast<int>(byte));
    } else {
      escaped += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    }
  }
  return escaped;
}

/// Text that could form "]]>" with its neighbours is written between two CDATA sections.
std::string escape_cdata_text(std::string_view text) {
  const bool is_safe = !text.empty() && std::ranges::none_of(text, [](unsigned char byte) {
    return byte == ']' || byte == '>' || byte < ' ';
  });
  return is_safe ? std::string(text) : "]]>" + escape_xml_text(text) + "<![CDATA[";
}

const Escaper xml_text_escaper = escape_xml_text;
const Escaper cdata_escaper = escape_cdata_text;

/// Returns the text of the HTML character reference `&name;`, or nothing if there is none.
std::optional<std::string> decode_html_entity(std::string_view name) {
  // The brackets preserve white space.
  std::string text;
  render_html(str_format("[&{};]", name), false, text, nullptr);
  const std::size_t begin = text.find('[') + 1;
  text = text.substr(begin, text.rfind(']') - begin);
  if (text.size() > 1 && text.ends_with(';')) return std::nullopt;
  return text;
}

}  // namespace

std::optional<std::string_view> XmlAttributes::find(std::string_view local_name) const {
  for (std::size_t index = 0; has_index(index); ++index) {
    if (get_local_name(get_name(index)) == local_name && !is_namespace_declaration(index)) {
      return get_value(index);
    }
  }
  return std::nullopt;
}

struct XmlParser::Callbacks {
  struct alignas(std::max_align_t) AllocationHeader {
    std::size_t size;
  };

  static void* reallocate(void* memory, std::size_t size) {
    XmlParser& parser = *active_xml_parser;
    auto* header = memory == nullptr ? nullptr : static_cast<AllocationHeader*>(memory) - 1;
    const std::size_t other_size = parser.allocated_size_ - (header ? header->size : 0);
    size += sizeof *header;
    if (other_size + size > parser.options_.max_record_size + 8 * chunk_size) return nullptr;
    header = static_cast<AllocationHeader*>(std::realloc(header, size));
    if (header == nullptr) return nullptr;
    header->size = size;
    parser.allocated_size_ = other_size + size;
    return header + 1;
  }

  static void* allocate(std::size_t size) { return reallocate(nullptr, size); }

  static void deallocate(void* memory) {
    if (memory == nullptr) return;
    auto* const header = static_cast<AllocationHeader*>(memory) - 1;
    active_xml_parser->allocated_size_ -= header->size;
    std::free(header);
  }

  /// An exception must not unwind Expat's frames, so `check_status` rethrows it.
  static void call_handler(void* user_data, const auto& handler) {
    XmlParser& parser = *static_cast<XmlParser*>(user_data);
    if (parser.handler_error_) return;
    try {
      handler(parser);
    } catch (...) {
      parser.handler_error_ = std::current_exception();
      get_expat().XML_StopParser(parser.parser_, XML_FALSE);
    }
  }

  static void on_start(void* user_data, const char* name, const char** attributes) {
    call_handler(user_data, [&](XmlParser& parser) {
      if (++parser.depth_ > max_depth) {
        fail(Error::Kind::limit,
             "{}: elements are nested more than {} deep; skip the file with `exclude`",
             parser.describe_location(), max_depth);
      }
      parser.attribute_cursor_ = {};
      parser.start_element(name, XmlAttributes(attributes));
    });
  }

  static void on_end(void* user_data, const char* name) {
    call_handler(user_data, [&](XmlParser& parser) {
      parser.end_element(name);
      --parser.depth_;
    });
  }

  static void on_text(void* user_data, const char* text, int size) {
    call_handler(user_data, [&](XmlParser& parser) {
      parser.add_text({text, static_cast<std::size_t>(size)});
    });
  }

  template <bool is_start>
  static void on_cdata(void* user_data) {
    static_cast<XmlParser*>(user_data)->is_in_cdata_ = is_start;
  }

  static void reject_doctype(void* user_data, const char*, const char*, const char*, int) {
    call_handler(user_data, [](XmlParser& parser) {
      fail(Error::Kind::input, "{}: the file is corrupt: its format does not allow a DOCTYPE",
           parser.describe_location());
    });
  }

  static void on_entity_declaration(void* user_data, const char* name, int is_parameter,
                                    const char* value, int size, const char*, const char*,
                                    const char*, const char*) {
    call_handler(user_data, [&](XmlParser& parser) {
      // Expat expands entities recursively, so this also bounds its stack.
      if (++parser.entity_count_ > max_entity_count) {
        fail(Error::Kind::limit,
             "{}: more than {} entities are declared; expand them with xmllint --noent",
             parser.describe_location(), max_entity_count);
      }
      if (parser.options_.is_edited && is_parameter == 0 && value != nullptr &&
          std::string_view(value, size).contains('<')) {
        fail(Error::Kind::input,
             "{}: cannot mask the file, because the entity &{}; contains markup; expand it with "
             "xmllint --noent",
             parser.describe_location(), escape_control_characters(name));
      }
    });
  }

  static void skip_entity(XmlParser& parser, std::string_view reference) {
    if (parser.options_.is_exhaustive) {
      fail(Error::Kind::input,
           "{}: the text of the entity {} is not in this file, and external entities are never "
           "read; replace the reference with its text",
           parser.describe_location(), escape_control_characters(reference));
    }
    parser.add_text(" ");
  }

  static void on_undeclared_entity(void* user_data, const char* name, int is_parameter) {
    if (is_parameter != 0) return;
    call_handler(user_data, [&](XmlParser& parser) {
      if (const auto text = decode_html_entity(name)) return parser.add_text(*text);
      skip_entity(parser, str_format("&{};", name));
    });
  }

  static int on_external_entity(XML_Parser user_data, const char*, const char*, const char*,
                                const char*) {
    call_handler(user_data,
                 [](XmlParser& parser) { skip_entity(parser, parser.get_event_source()); });
    return XML_STATUS_OK;
  }
};

XmlParser::XmlParser(XmlOptions options) : options_(std::move(options)) {
  static constexpr XML_Memory_Handling_Suite allocator{Callbacks::allocate, Callbacks::reallocate,
                                                       Callbacks::deallocate};
  const ExpatLibrary& expat = get_expat();
  const ActiveParserScope scope(this);
  parser_ = expat.XML_ParserCreate_MM("UTF-8", &allocator, nullptr);
  if (parser_ == nullptr) throw std::bad_alloc();
  expat.XML_SetUserData(parser_, this);
  expat.XML_SetElementHandler(parser_, Callbacks::on_start, Callbacks::on_end);
  expat.XML_SetCharacterDataHandler(parser_, Callbacks::on_text);
  expat.XML_SetCdataSectionHandler(parser_, Callbacks::on_cdata<true>, Callbacks::on_cdata<false>);
  if (!options_.allows_doctype) {
    expat.XML_SetStartDoctypeDeclHandler(parser_, Callbacks::reject_doctype);
    return;
  }
  expat.XML_SetEntityDeclHandler(parser_, Callbacks::on_entity_declaration);
  expat.XML_SetExternalEntityRefHandler(parser_, Callbacks::on_external_entity);
  expat.XML_SetExternalEntityRefHandlerArg(parser_, this);
  // Feeds use HTML's entities without declaring them, which is an error unless a DTD is assumed.
  expat.XML_UseForeignDTD(parser_, XML_TRUE);
  expat.XML_SetSkippedEntityHandler(parser_, Callbacks::on_undeclared_entity);
}

XmlParser::~XmlParser() {
  const ActiveParserScope scope(this);
  get_expat().XML_ParserFree(parser_);
}

void XmlParser::parse(std::string_view chunk, bool is_last) {
  const ActiveParserScope scope(this);
  check_status(get_expat().XML_Parse(parser_, chunk.data(), static_cast<int>(chunk.size()),
                                     is_last) == XML_STATUS_OK);
}

bool XmlParser::parse_chunk(ByteStream& stream) {
  const ActiveParserScope scope(this);
  void* const buffer = get_expat().XML_GetBuffer(parser_, chunk_size);
  check_status(buffer != nullptr);
  const std::size_t size = stream.read_fully(static_cast<char*>(buffer), chunk_size);
  const bool is_last = size < chunk_size;
  check_status(get_expat().XML_ParseBuffer(parser_, static_cast<int>(size), is_last) ==
               XML_STATUS_OK);
  return !is_last;
}

std::uint64_t XmlParser::get_event_begin() const {
  return options_.start_offset + get_expat().XML_GetCurrentByteIndex(parser_);
}

std::uint64_t XmlParser::get_event_end() const {
  return get_event_begin() + get_expat().XML_GetCurrentByteCount(parser_);
}

SourcePosition XmlParser::get_event_position() const {
  const std::uint64_t line_index = get_expat().XML_GetCurrentLineNumber(parser_) - 1;
  const std::uint64_t column_index = get_expat().XML_GetCurrentColumnNumber(parser_);
  const SourcePosition start = options_.start_position;
  return {start.line + line_index, column_index + (line_index == 0 ? start.column : 1)};
}

void XmlParser::append_text(std::string_view text, MappedString& out) const {
  if (!options_.maps_source) {
    out.text += text;
    return;
  }
  const std::string_view source = get_event_source();
  out.append(text, {.source_offset = get_event_begin(),
                    .source_size = source.size(),
                    .is_verbatim = source == text,
                    .escaper = is_in_cdata_ ? &cdata_escaper : &xml_text_escaper,
                    .position = options_.maps_positions ? get_event_position() : SourcePosition()});
}

void XmlParser::append_attribute(const XmlAttributes& attributes, std::size_t index,
                                 MappedString& out) {
  const std::string_view value = attributes.get_value(index);
  if (!options_.maps_source) {
    out.text += value;
    return;
  }
  // In a start tag, a quote outside a value can only open one.
  const std::string_view tag = get_event_source();
  auto& [next_index, offset, position] = attribute_cursor_;
  const std::size_t previous_offset = offset;
  std::size_t begin = 0;
  for (; next_index <= index; ++next_index) {
    const std::size_t quote = tag.find_first_of("\"'", offset);
    if (quote == tag.npos) {  // The value comes from the DTD.
      out.text += value;
      return;
    }
    begin = quote + 1;
    offset = tag.find(tag[quote], begin) + 1;
  }
  const std::string_view source = tag.substr(begin, offset - 1 - begin);
  SourceSegment segment{.source_offset = get_event_begin() + begin,
                        .source_size = source.size(),
                        .is_verbatim = source == value,
                        .escaper = &xml_text_escaper};
  if (options_.maps_positions) {
    segment.position = advance_position(position ? *position : get_event_position(),
                                        tag.substr(previous_offset, begin - previous_offset));
    position = advance_position(segment.position, tag.substr(begin, offset - begin));
  }
  // Expat drops undeclared entities from a value without reporting them.
  if (segment.is_verbatim || !options_.allows_doctype || entity_count_ > 0) {
    return out.append(value, segment);
  }
  std::string decoded;
  render_html(source, false, decoded, nullptr);
  out.append(decoded, segment);
}

std::string_view XmlParser::get_event_source() const {
  int offset = 0;
  int size = 0;
  const char* const buffer = get_expat().XML_GetInputContext(parser_, &offset, &size);
  if (buffer == nullptr) return {};
  return {buffer + offset, static_cast<std::size_t>(get_expat().XML_GetCurrentByteCount(parser_))};
}

std::string XmlParser::describe_location() const {
  const SourcePosition position = get_event_position();
  return str_format("{}:{}:{}", options_.location, position.line, position.column);
}

void XmlParser::check_status(bool is_ok) {
  if (handler_error_) std::rethrow_exception(handler_error_);
  if (is_ok) return;
  const XML_Error code = get_expat().XML_GetErrorCode(parser_);
  if (code == XML_ERROR_NO_MEMORY) fail_as_too_large("a tag, a comment or the table of names");
  if (code == XML_ERROR_AMPLIFICATION_LIMIT_BREACH) {
    fail(Error::Kind::limit,
         "{}: entities expand the file more than 100 times; skip it with `exclude`",
         describe_location());
  }
  const bool is_truncated = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN ||
                            code == XML_ERROR_PARTIAL_CHAR ||
                            code == XML_ERROR_UNCLOSED_CDATA_SECTION;
  fail(Error::Kind::input, "{}: the XML is {}: {}; repair the file, or export it again",
       describe_location(), is_truncated ? "truncated" : "malformed",
       is_truncated ? "it ends before its root element does" : get_expat().XML_ErrorString(code));
}

void XmlParser::fail_as_too_large(std::string_view subject) const {
  fail(Error::Kind::limit, "{}: {} is too large for {}", describe_location(), subject,
       describe_record_limit(options_.max_record_size));
}

}  // namespace millrace
