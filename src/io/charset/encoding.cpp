#include "io/charset/encoding.h"

#include <array>
#include <map>
#include <mutex>
#include <utility>

#include <unicode/ucnv.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"
#include "io/charset/double_byte_table.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;

using NamePair = std::pair<const char*, const char*>;

/// Labels from the WHATWG Encoding Standard and Python that ICU lacks or reads differently.
constexpr auto label_aliases = std::to_array<NamePair>({
    {"cn-big5", "Big5-HKSCS"},
    {"hkscs", "Big5-HKSCS"},
    {"ms950", "windows-950"},
    {"windows-950", "windows-950"},
    {"x-windows-950", "windows-950"},
    {"dos-874", "windows-874"},
    {"uhc", "windows-949"},
    {"ks_x_1001", "windows-949"},
    {"koi", "KOI8-R"},
    {"koi8-ru", "KOI8-U"},
    {"logical", "ISO-8859-8"},
    {"visual", "ISO-8859-8"},
    {"x-mac-ukrainian", "x-mac-cyrillic"},
    {"unicodeFEFF", "UTF-16LE"},
    {"unicodeFFFE", "UTF-16BE"},
    {"UTF-8-sig", "UTF-8"},
    {"cp65001", "UTF-8"},
});

/// The encoding that files with a label, or with any ICU alias of it, are really written in: a
/// superset, or the Windows code page where ICU would select IBM's of the same number.
constexpr auto actual_encodings = std::to_array<NamePair>({
    {"GB2312", "GB18030"},
    {"GB_2312-80", "GB18030"},
    {"Big5", "Big5-HKSCS"},
    {"cp950", "windows-950"},
    {"cp949", "windows-949"},
    {"EUC-KR", "windows-949"},
    {"cp874", "windows-874"},
    {"ISO-8859-11", "windows-874"},
    {"ISO-8859-1", "windows-1252"},
    {"ISO-8859-9", "windows-1254"},
});

/// Returns ICU's canonical name for `label`, or `label` if there is none. As in `ucnv_open`, an
/// unknown label is retried without an "x-" prefix.
std::string_view get_canonical_name(const char* label) {
  UErrorCode status = U_ZERO_ERROR;
  if (const char* const name = ucnv_getAlias(label, 0, &status)) return name;
  return std::string_view(label).starts_with("x-") ? get_canonical_name(label + 2) : label;
}

bool is_same_converter(const char* label, const char* other_label) {
  return get_canonical_name(label) == get_canonical_name(other_label);
}

std::string get_converter_name(const std::string& name) {
  for (const auto& [label, converter] : label_aliases) {
    if (ucnv_compareNames(name.c_str(), label) == 0) return converter;
  }
  const bool names_ibm = equal_ignoring_case(name.substr(0, 3), "ibm") ||
                         equal_ignoring_case(name.substr(0, 5), "x-ibm");
  for (const auto& [label, converter] : actual_encodings) {
    if (!names_ibm && is_same_converter(name.c_str(), label)) return converter;
  }
  return name;
}

/// Returns the end offset of the last UTF-16 code unit that is not a high surrogate.
std::size_t find_last_utf16_restart(std::string_view bytes, std::size_t high_byte) {
  std::size_t end = bytes.size() / 2 * 2;
  while (end > 0 && (bytes[end - 2 + high_byte] & 0xFC) == 0xD8) end -= 2;
  return end;
}

char16_t decode_byte(UConverter* converter, char byte) {
  std::array<char16_t, 4> text{};
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUChars(converter, text.data(), text.size(), &byte, 1, &status);
  return text[0];
}

}  // namespace

struct Encoding::LazyTable {
  std::once_flag initialized;
  std::unique_ptr<DoubleByteTable> table;
};

Encoding Encoding::from_name(std::string_view name, std::string_view option) {
  Encoding encoding;
  if (name.empty()) return encoding;
  encoding.name_ = name;
  encoding.converter_ = get_converter_name(encoding.name_);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(encoding.converter_.c_str(), &status));
  if (U_FAILURE(status) != 0) {
    fail(Error::Kind::usage,
         "{}: unknown encoding \"{}\"; try UTF-8, GBK, GB18030, Big5, UTF-16LE or Latin-1", option,
         escape_control_characters(name));
  }
  encoding.family_ = [&] {
    switch (ucnv_getType(converter.getAlias())) {
      case UCNV_UTF8:
        return Family::utf8;
      case UCNV_UTF16_LittleEndian:
        return Family::utf16le;
      case UCNV_UTF16_BigEndian:
        return Family::utf16be;
      case UCNV_UTF16:
      case UCNV_UTF32:
        return Family::requires_bom;
      case UCNV_SBCS:
      case UCNV_LATIN_1:
      case UCNV_US_ASCII:
        return Family::single_byte;
      case UCNV_MBCS:
        return Family::multibyte;
      default:
        return Family::other;
    }
  }();
  encoding.rotates_controls_ = decode_byte(converter.getAlias(), '\x1A') == u'\x1C';
  if (encoding.family_ == Family::multibyte) {
    const char* const converter_name = encoding.converter_.c_str();
    if (is_same_converter(converter_name, "GBK")) encoding.private_use_ = gbk_private_use;
    if (is_same_converter(converter_name, "Big5-HKSCS")) encoding.private_use_ = hkscs_private_use;
    encoding.decodes_invalid_lead_byte_ =
        is_private_use(decode_byte(converter.getAlias(), invalid_lead_byte));
    // A table takes milliseconds to build, and each input file may declare its encoding.
    static std::mutex tables_mutex;
    static std::map<std::string, std::shared_ptr<LazyTable>> tables;
    const std::scoped_lock lock(tables_mutex);
    std::shared_ptr<LazyTable>& table = tables[ucnv_getName(converter.getAlias(), &status)];
    if (!table) table = std::make_shared<LazyTable>();
    encoding.table_ = table;
  }
  return encoding;
}

std::optional<Encoding> Encoding::from_bom(std::string_view bytes) {
  // UTF-32LE precedes UTF-16LE, whose byte order mark is a prefix of its own.
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 6> boms{{
      {utf8_byte_order_mark, ""},
      {"\xFF\xFE\0\0"sv, "UTF-32LE"},
      {"\0\0\xFE\xFF"sv, "UTF-32BE"},
      {"\xFF\xFE", "UTF-16LE"},
      {"\xFE\xFF", "UTF-16BE"},
      {"\x84\x31\x95\x33", "GB18030"},
  }};
  for (const auto& [bom, name] : boms) {
    if (!bytes.starts_with(bom)) continue;
    Encoding encoding = from_name(name, "byte order mark");
    encoding.bom_ = bom;
    return encoding;
  }
  return std::nullopt;
}

std::size_t Encoding::find_last_restart(std::string_view bytes) const {
  switch (family_) {
    case Family::single_byte:
      return bytes.size();
    case Family::utf16le:
      return find_last_utf16_restart(bytes, 1);
    case Family::utf16be:
      return find_last_utf16_restart(bytes, 0);
    case Family::multibyte:
      return bytes.find_last_of(sync_bytes) + 1;
    default:
      return 0;
  }
}

const DoubleByteTable* Encoding::double_byte_table() const {
  if (!table_) return nullptr;
  std::call_once(table_->initialized, [&] {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUConverterPointer converter(ucnv_open(converter_.c_str(), &status));
    if (U_SUCCESS(status) != 0) table_->table = DoubleByteTable::build(converter.getAlias());
  });
  return table_->table.get();
}

}  // namespace millrace
