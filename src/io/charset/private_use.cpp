#include "io/charset/private_use.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include <unicode/utf8.h>

namespace millrace {
namespace {

/// The code points that GB18030-2005 gives to the same bytes.
constexpr auto gbk_runs = std::to_array<PrivateUseRun>({
    {0xE76C, u"€"},
    {0xE7C7, u"ḿǹ"},
    {0xE7E7, u"〾⿰⿱⿲⿳⿴⿵⿶⿷⿸⿹⿺⿻"},
    {0xE815, u"⺁"},
    {0xE819, u"⺄㑳㑇⺈⺋"},
    {0xE81F, u"㖞㘚㘎⺌⺗㥮㤘"},
    {0xE827, u"㧏㧟㩳㧐"},
    {0xE82D, u"㭎㱮㳠⺧"},
    {0xE833, u"⺪䁖䅟⺮䌷⺳⺶⺷"},
    {0xE83C, u"䎱䎬⺻䏝䓖䙡䙌"},
    {0xE844, u"䜣䜩䝼䞍⻊䥇䥺䥽䦂䦃䦅䦆䦟䦛䦷䦶"},
    {0xE856, u"䲣䲟䲠䲡䱷䲢䴓䴔䴕䴖䴗䴘䴙䶮"},
});

/// The code points of HKSCS-2004.
constexpr auto hkscs_runs = std::to_array<PrivateUseRun>({
    {0xF303, u"㇀㇁㇂㇃㇄"}, {0xF309, u"㇅"},        {0xF30C, u"㇆㇇"},      {0xF310, u"㇈"},
    {0xF312, u"㇉㇊㇋㇌"},   {0xF317, u"㇍㇎"},      {0xF325, u"Ê", 0x0304}, {0xF327, u"Ê", 0x030C},
    {0xF344, u"ê", 0x0304},  {0xF346, u"ê", 0x030C}, {0xF34A, u"⏚⏛"},        {0xF57A, u"龦"},
    {0xF5A4, u"龧"},         {0xF5AB, u"龨"},        {0xF5CC, u"龩"},        {0xF5CE, u"龪"},
    {0xF5D0, u"龫"},         {0xF5D5, u"龬"},        {0xF5EC, u"龭龮"},      {0xF5EF, u"龯"},
    {0xF602, u"龲"},         {0xF61C, u"龳"},        {0xF7E5, u"㇏"},        {0xF7EB, u"龰"},
    {0xF7ED, u"龱"},
});

const PrivateUseRun* find_run(PrivateUseMap map, char32_t code_point) {
  const auto next = std::ranges::upper_bound(map, code_point, {}, &PrivateUseRun::first);
  if (next == map.begin()) return nullptr;
  return code_point - next[-1].first < next[-1].characters.size() ? &next[-1] : nullptr;
}

void append_code_point(char32_t code_point, std::string& out) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes.data(), size, code_point);
  out.append(bytes.data(), size);
}

}  // namespace

constinit const PrivateUseMap gbk_private_use = gbk_runs;
constinit const PrivateUseMap hkscs_private_use = hkscs_runs;

void replace_private_use(PrivateUseMap map, std::string& text, std::size_t offset) {
  if (map.empty()) return;
  std::string replaced;
  std::size_t copied_end = offset;
  for (std::size_t i = offset; i < text.size();) {
    // U+E000 to U+FFFF start with 0xEE or 0xEF.
    if ((text[i] & 0xFE) != 0xEE) {
      ++i;
      continue;
    }
    const std::size_t start = i;
    UChar32 code_point = 0;
    U8_NEXT_UNSAFE(text.data(), i, code_point);
    const PrivateUseRun* const run = find_run(map, code_point);
    if (run == nullptr) continue;
    replaced.append(text, copied_end, start - copied_end);
    append_code_point(run->characters[code_point - run->first], replaced);
    if (run->combining_mark != 0) append_code_point(run->combining_mark, replaced);
    copied_end = i;
  }
  text.replace(offset, copied_end - offset, replaced);
}

char16_t find_private_use(PrivateUseMap map, char32_t character) {
  for (const PrivateUseRun& run : map) {
    const std::size_t index = run.characters.find(static_cast<char16_t>(character));
    if (index != std::u16string_view::npos && character <= 0xFFFF && run.combining_mark == 0) {
      return static_cast<char16_t>(run.first + index);
    }
  }
  return 0;
}

}  // namespace millrace
