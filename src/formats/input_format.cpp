#include "formats/input_format.h"

#include <algorithm>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "io/compression/compression.h"

namespace millrace {
namespace {

using Fields = InputFormat::Fields;
using Format = InputOptions::Format;

constexpr std::array input_formats{
    &plain_text_format, &database_format, &json_format, &csv_format,  &tsv_format,    &html_format,
    &markdown_format,   &xml_format,      &docx_format, &xlsx_format, &archive_format};

static_assert(input_formats[plain_text_format_index] == &plain_text_format);
static_assert(input_formats[database_format_index] == &database_format);

bool has_format_suffix(const InputSource& source, const InputFormat& format) {
  const std::string_view path = source.get_uncompressed_path();
  return std::ranges::any_of(format.suffixes, [&](std::string_view suffix) {
    return !suffix.empty() && ends_with_ignoring_case(path, suffix);
  });
}

const InputFormat& select_format(const InputSource& source, Origin origin) {
  const InputOptions& options = *source.options;
  const InputFormat& by_suffix =
      origin == Origin::preprocessor ? plain_text_format : find_format_by_suffix(source);
  if (origin == Origin::member ? is_format_implicit(options)
                               : options.input_format == Format::by_suffix) {
    return by_suffix;
  }
  const InputFormat& named = **std::ranges::find(input_formats, std::optional(options.input_format),
                                                 &InputFormat::option_value);
  // A text format applies to the members of an archive. A binary one may itself be a zip.
  const bool applies_to_members = !named.is_binary && &named != &plain_text_format;
  return &by_suffix == &archive_format && applies_to_members ? archive_format : named;
}

}  // namespace

const InputFormat& find_format_by_suffix(const InputSource& source) {
  const InputOptions& options = *source.options;
  if (options.field.empty() && options.listing == InputOptions::Listing::hadoop)
    return plain_text_format;
  for (const InputFormat* format : input_formats) {
    if (format->fields == Fields::required && options.field.empty()) continue;
    if (has_format_suffix(source, *format)) return *format;
  }
  return plain_text_format;
}

std::span<const InputFormat* const> get_input_formats() {
  return input_formats;
}

bool is_format_implicit(const InputOptions& options) {
  return options.input_format == Format::by_suffix || options.input_format == Format::archive;
}

bool is_read_as_archive(const InputSource& source, Origin origin) {
  return &select_format(source, origin) == &archive_format;
}

std::uint8_t choose_input_format(const InputSource& source, Origin origin) {
  const InputOptions& options = *source.options;
  const InputFormat& format = select_format(source, origin);
  // This throws for an unsupported codec.
  if (origin != Origin::preprocessor) Compression::from_path(source.path);
  if (!options.field.empty() && format.fields == Fields::none) {
    fail(Error::Kind::usage,
         "`field` requires records, but {} is not named .jsonl, .json, .csv or .tsv; name its "
         "format with `input_format`, or read it in a separate run without `field`{}",
         source.path, source.get_exclusion_hint());
  }
  const bool keeps_columns =
      !options.keep_field.empty() &&
      (has_format_suffix(source, csv_format) || has_format_suffix(source, tsv_format));
  const bool has_record_options = !options.id_field.empty() || !options.quotes || keeps_columns;
  if (options.field.empty() && (format.fields == Fields::required ||
                                (format.fields == Fields::none && has_record_options))) {
    fail(Error::Kind::usage,
         "{}: to read it as records, name each field that holds text with `field`{}", source.path,
         source.get_exclusion_hint());
  }
  return static_cast<std::uint8_t>(std::ranges::find(input_formats, &format) -
                                   input_formats.begin());
}

}  // namespace millrace
