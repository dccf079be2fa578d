#include "formats/unsupported_formats.h"

#include <algorithm>
#include <array>
#include <functional>
#include <initializer_list>
#include <span>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"
#include "formats/archive/archive_detection.h"
#include "formats/wide_text.h"
#include "io/charset/decoding_stream.h"
#include "io/compression/compression.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view magic;
  std::string_view format_name;
};

constexpr std::string_view office_name = "Microsoft Office";
constexpr std::string_view open_document_name = "OpenDocument or EPUB";
constexpr std::string_view office_manifest_name = "[Content_Types].xml";

constexpr auto document_signatures = std::to_array<Signature>({
    {"%PDF-1.", "PDF"},
    {"%PDF-2.", "PDF"},
    {"{\\rtf", "RTF"},
    {"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", "legacy Microsoft Office"},
    {"SQLite format 3\0"sv, "SQLite"},
});

/// Data that has no decompressor here.
constexpr auto compression_signatures = std::to_array<Signature>({
    {"\x04\x22\x4D\x18", "LZ4"},
    {"\x02\x21\x4C\x18", "LZ4"},
    {"\xFF\x06\0\0sNaPpY"sv, "Snappy"},
    {"\x82SNAPPY\0"sv, "Snappy"},
    {"\x89LZO\0"sv, "LZO"},
    {"LZIP\x01", "lzip"},
    {"]\0\0"sv, "LZMA"},
    {"\x1F\x9D", "Unix compress"},
});

/// Like all the `detect_` functions, returns the format's name or an empty view.
std::string_view detect_by_signature(std::span<const Signature> signatures,
                                     std::string_view prefix) {
  for (const auto& [magic, format_name] : signatures) {
    if (prefix.starts_with(magic)) return format_name;
  }
  return "";
}

bool has_any_suffix(std::string_view path, std::initializer_list<std::string_view> suffixes) {
  return std::ranges::any_of(
      suffixes, [&](std::string_view suffix) { return ends_with_ignoring_case(path, suffix); });
}

/// Unpacking one of these would leave its words divided by markup.
std::string_view detect_zipped_document(std::string_view path, std::string_view prefix) {
  if (!prefix.starts_with("PK\x03\x04")) return "";
  if (has_any_suffix(path, {".docx", ".xlsx", ".pptx"}) || prefix.contains(office_manifest_name)) {
    return office_name;
  }
  const bool has_media_type = prefix.substr(0, 128).contains("mimetypeapplication/");
  return has_media_type || has_any_suffix(path, {".odt", ".ods", ".odp", ".epub"})
             ? open_document_name
             : "";
}

/// Whether `prefix` starts with a MIME header block whose type is multipart/related.
bool is_mhtml(std::string_view prefix) {
  const auto starts_with_ignoring_case = [](std::string_view text, std::string_view start) {
    return equal_ignoring_case(text.substr(0, start.size()), start);
  };
  if (std::ranges::none_of(std::array{"From:"sv, "MIME-Version:"sv, "Content-"sv, "Message-ID:"sv,
                                      "Date:"sv, "Subject:"sv},
                           std::bind_front(starts_with_ignoring_case, prefix))) {
    return false;
  }
  const std::string_view headers =
      prefix.substr(0, std::min(prefix.find("\n\n"), prefix.find("\n\r\n")));
  constexpr std::string_view name = "content-type:";
  for (std::size_t begin = 0; begin < headers.size();
       begin = std::min(headers.find('\n', begin), headers.size()) + 1) {
    if (!starts_with_ignoring_case(headers.substr(begin), name)) continue;
    const std::size_t value = headers.find_first_not_of(" \t\r\n", begin + name.size());
    return value != headers.npos &&
           starts_with_ignoring_case(headers.substr(value), "multipart/related");
  }
  return false;
}

/// Whether a byte in the first `size` of `prefix` cannot occur in text or in a Hive row.
bool has_binary_byte(std::string_view prefix, std::size_t size) {
  return std::ranges::any_of(prefix.substr(0, size), [](unsigned char byte) {
    return byte == 0 || (byte > 3 && byte < '\t') || (byte > '\r' && byte < 0x1A);
  });
}

std::string_view detect_document(std::string_view path, std::string_view prefix) {
  // The magic number of these is also a word.
  for (const auto& [magic, format_name] : {Signature{"PAR1", "Parquet"},
                                           {"PARE", "Parquet"},
                                           {"ORC", "ORC"},
                                           {"Obj\x01", "Avro"},
                                           {"SEQ\x06", "SequenceFile"}}) {
    if (prefix.starts_with(magic) && has_binary_byte(prefix, 256)) return format_name;
  }
  if (prefix.starts_with("Obj\x01") && prefix.contains("avro.")) return "Avro";
  if (prefix.starts_with(utf8_byte_order_mark)) prefix.remove_prefix(utf8_byte_order_mark.size());
  prefix.remove_prefix(std::min(prefix.find_first_not_of(" \t\r\n"), prefix.size()));
  if (const auto name = detect_by_signature(document_signatures, prefix); !name.empty())
    return name;
  // PDF readers accept other bytes before the signature.
  if (has_any_suffix(path, {".pdf"}) && prefix.substr(0, kib).contains("%PDF")) return "PDF";
  return has_any_suffix(path, {".mht", ".mhtml"}) || is_mhtml(prefix) ? "MHTML" : "";
}

/// Whether `bytes` decompress to their end, or to at least `size` bytes.
bool can_decompress(const Compression& compression, std::string_view bytes, std::size_t size) {
  try {
    std::string sample(size, '\0');
    decompress(compression, stream_memory(bytes), "", {.memory = compression.min_read_memory})
        ->read_fully(sample.data(), size);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// A zlib header (RFC 1950) is two bytes that text can start with too, so this decompresses a
/// sample. Other bytes, such as a line end, may follow the compressed data.
bool is_zlib(const Compression& zlib, std::string_view prefix) {
  if (prefix.size() < 8) return false;
  const unsigned header =
      static_cast<unsigned char>(prefix[0]) << 8 | static_cast<unsigned char>(prefix[1]);
  if ((header & 0x8F20) != 0x0800 || header % 31 != 0) return false;
  // Only control bytes, which text lacks, justify the many attempts.
  const std::size_t max_trailing_size = has_binary_byte(prefix, 256) ? 64 : 2;
  for (std::size_t size = 0; size <= std::min(max_trailing_size, prefix.size() - 8); ++size) {
    if (can_decompress(zlib, prefix.substr(0, prefix.size() - size), 4 * kib)) return true;
  }
  return false;
}

void check_not_compressed(const InputSource& source, std::string_view prefix, bool follows_hadoop) {
  static const Compression& zlib = Compression::from_name("deflate", "");
  const Compression* compression = Compression::from_signature(prefix);
  if (compression == nullptr && !follows_hadoop && is_zlib(zlib, prefix)) compression = &zlib;
  if (compression == nullptr) return;
  if (source.get_uncompressed_path() != source.path) {
    fail(Error::Kind::input, "{} is compressed twice; decompress it once, to a file named *{}{}",
         source.path, compression->suffix, source.get_exclusion_hint());
  }
  fail(Error::Kind::input,
       "{} holds {} data, not text; decompress it, or read it from a file named *{}{}", source.path,
       compression->name, compression->suffix, source.get_exclusion_hint());
}

bool is_misread_wide_text(const InputSource& source, std::string_view prefix,
                          const Encoding& encoding) {
  const std::string_view sample = prefix.substr(0, kib);
  const bool may_decode_anything =
      !encoding.is_utf8() ||
      (source.replaces_bad_bytes() && find_invalid_utf8(sample) < std::min(sample.size(), kib - 3));
  if (source.is_exhaustive() && encoding.bom().empty() && may_decode_anything &&
      appears_to_be_cjk_utf16(sample, encoding)) {
    return true;
  }
  if (encoding.is_utf8()) return appears_to_be_wide_text(sample, source.replaces_bad_bytes());
  if (!encoding.bom().empty() || !appears_to_be_wide_text(sample, false)) return false;
  if (!encoding.is_utf16() && !sample.contains('\0')) return true;
  // The correct encoding removes the NUL bytes. The wrong byte order does too, but it turns each
  // space into U+2000, LF into U+0A00, U+3002 into U+0230 and U+FF0C into U+0CFF.
  std::array<char, 4 * kib> buffer;
  DecodingStream decoder(stream_memory(sample), std::string(source.path),
                         {.encoding = encoding, .replace_bad_bytes = true});
  const std::string_view text(buffer.data(), decoder.read_fully(buffer.data(), buffer.size()));
  const bool keeps_nul_bytes =
      4 * std::ranges::count(text, '\0') > std::ranges::count(sample, '\0');
  const bool is_byte_swapped = text.find_first_of(" \n") == std::string_view::npos &&
                               (text.contains("\u2000") || text.contains("\u0A00") ||
                                text.contains("\u0230") || text.contains("\u0CFF"));
  return keeps_nul_bytes || is_byte_swapped || appears_to_be_wide_text(text, false);
}

[[noreturn]] void fail_on_document(const InputSource& source, std::string_view name) {
  std::string remedy = "convert it to text, for example with `pre`";
  if (name == "PDF") {
    // Globs are case-sensitive, and scanners write the suffix in upper case.
    remedy = str_format("{} set `pre` 'pdftotext \"$1\" -' and `pre_glob` '{}'",
                        source.path.contains("!/") ? "unpack the archive, and" : "to read it,",
                        source.path.ends_with(".PDF") ? "*.{pdf,PDF}" : "*.pdf");
  } else if (name == office_name && source.options->listing != InputOptions::Listing::hadoop) {
    remedy =
        "a Word or Excel file is read if it is named *.docx or *.xlsx, and any other must be "
        "converted to text";
  }
  fail(Error::Kind::input, "{} is in {} format, not text; {}{}", source.path, name, remedy,
       source.get_exclusion_hint());
}

void check_not_archive(const InputSource& source, std::string_view prefix, bool follows_hadoop) {
  const std::string_view name = detect_archive(prefix);
  if (name.empty()) return;
  const bool is_readable = !follows_hadoop && (name == "zip" || name == "tar");
  fail(Error::Kind::input, "{} is an archive ({}), not text; unpack it and name the directory{}{}",
       source.path, name, is_readable ? ", or set `input_format` archive" : "",
       source.get_exclusion_hint());
}

}  // namespace

void check_zip_is_not_document(const InputSource& archive, std::string_view name,
                               const std::function<std::string_view()>& get_prefix) {
  if (name == office_manifest_name) fail_on_document(archive, office_name);
  if (name == "mimetype" && get_prefix().starts_with("application/")) {
    fail_on_document(archive, open_document_name);
  }
}

void check_format_is_supported(const InputSource& source, std::string_view prefix,
                               const Encoding& encoding) {
  const bool follows_hadoop = source.options->listing == InputOptions::Listing::hadoop;
  const std::string_view path = source.get_uncompressed_path();
  std::string_view name = detect_zipped_document(path, prefix);
  if (name.empty() && !follows_hadoop) name = detect_document(path, prefix);
  if (!name.empty()) fail_on_document(source, name);
  if (encoding.bom().empty()) check_not_archive(source, prefix, follows_hadoop);
  // Hadoop reads any bytes as text, and this combination of options asks for the same.
  if (follows_hadoop && source.replaces_bad_bytes()) return;
  check_not_compressed(source, prefix, follows_hadoop);
  if (follows_hadoop) return;

  name = has_any_suffix(path, {".br"}) && find_invalid_utf8(prefix.substr(0, kib)) < kib - 4
             ? "Brotli"
             : detect_by_signature(compression_signatures, prefix);
  if (!name.empty()) {
    fail(Error::Kind::input, "{} holds {} data, not text; decompress it{}", source.path, name,
         source.get_exclusion_hint());
  }
  if (is_misread_wide_text(source, prefix, encoding)) {
    fail(Error::Kind::input,
         "{}: input appears to be UTF-16 or UTF-32 without a byte order mark; set its `encoding` "
         "(for example UTF-16LE), in a separate run if other files differ",
         source.path);
  }
}

}  // namespace millrace
