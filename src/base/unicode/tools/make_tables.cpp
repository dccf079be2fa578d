// A build step that queries ICU for every character and writes the tables of characters.h.

#include <cstdint>
#include <exception>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <unicode/errorcode.h>
#include <unicode/normalizer2.h>
#include <unicode/translit.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>

#include "base/unicode/characters.h"

namespace millrace::unicode {
namespace {

using Row = std::vector<std::int32_t>;

/// Pairs of a lower-case letter and the Latin letter that it, or else its upper case, resembles.
/// Unicode's confusables data is unsuitable: it distinguishes case, and matching folds case first.
constexpr std::u32string_view confusables =
    U"аaвbеeкkмmнhоoрpсcтtуyхxѕsіiјjԁdһhӏlԛqԝwүyѵvԍg"  // Cyrillic
    U"αaβbγyεeζzηnιiκkμmνvοoρpτtυuχxωwϳj"              // Greek
    U"øođdħhıiłlŧtƀbƶzǥgɨiɑaɡg";                       // Latin, without a decomposition

/// The separators between the parts of a transliterated name, which loose matching maps to a
/// period.
constexpr std::u32string_view name_dots = U"\u00B7\u2022\u2027\u2219\u22C5\u2E31\u30FB";

/// Unicode's Equivalent_Unified_Ideograph for the block CJK Radicals Supplement, in code point
/// order, with a space for none. ICU does not have this property. NFKC already maps the Kangxi
/// radicals.
constexpr UChar32 first_radical = 0x2E80;
constexpr std::u32string_view radical_ideographs =
    U" 厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑彐忄心扌攵 旡日月歺母"
    U"民氵氺灬爫爫丬牛犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹"
    U"艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠"
    U"饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟";

/// Returns the ideograph that is equivalent to the radical `c`, or `c` if there is none.
UChar32 to_ideograph(UChar32 c) {
  const auto index = static_cast<std::size_t>(c - first_radical);
  if (index >= radical_ideographs.size() || radical_ideographs[index] == ' ') return c;
  return static_cast<UChar32>(radical_ideographs[index]);
}

bool is_typographic(UChar32 c) {
  return static_cast<UChar32>(to_ascii_punctuation(c)) != c;
}

class Status : public icu::ErrorCode {
  void handleFailure() const override { throw std::runtime_error(errorName()); }
};

Row to_code_points(const icu::UnicodeString& text) {
  Row characters;
  for (std::int32_t index = 0; index < text.length(); index = text.moveIndex32(index, 1)) {
    characters.push_back(text.char32At(index));
  }
  return characters;
}

class Icu {
 public:
  Icu() { status_.assertSuccess(); }

  Row fold(UChar32 c) { return to_code_points(fold_->normalize(icu::UnicodeString(c), status_)); }
  bool is_accent(UChar32 c) const { return accents_.contains(c) != 0; }
  bool attaches(UChar32 c) const { return fold_->hasBoundaryBefore(c) == 0; }

  bool may_compose(UChar32 c) {
    return attaches(c) && fold_->quickCheck(icu::UnicodeString(c), status_) != UNORM_YES;
  }

  Kind get_kind(UChar32 c) {
    if (c == 0 || c == 0xFFFD) return Kind::barrier;
    if (fold(c).empty()) return Kind::invisible;
    if (line_breaks_.contains(c) != 0) return Kind::line_break;
    if (u_isUWhiteSpace(c) != 0) return Kind::space;
    if (to_ideograph(c) != c) return Kind::han;
    if (symbols_.contains(c) != 0 || is_typographic(c)) return Kind::symbol;
    if (han_.contains(c) != 0) return Kind::han;
    return words_.contains(c) != 0 ? Kind::word : Kind::unspaced;
  }

  UChar32 simplify(UChar32 c) const {
    if (han_.contains(c) == 0 || u_isdefined(c) == 0) return c;
    icu::UnicodeString text(c);
    simplify_->transliterate(text);
    return text.countChar32() == 1 ? text.char32At(0) : c;
  }

  UChar32 fold_loose(UChar32 c) {
    if (is_typographic(c)) return static_cast<UChar32>(to_ascii_punctuation(c));
    if (name_dots.contains(static_cast<char32_t>(c))) return '.';
    // A few simplified forms simplify further.
    c = simplify(simplify(remove_accents(to_ideograph(c))));
    for (std::size_t index = 0; index < confusables.size(); index += 2) {
      if (static_cast<UChar32>(confusables[index]) == c) {
        return static_cast<UChar32>(confusables[index + 1]);
      }
    }
    return c;
  }

 private:
  UChar32 remove_accents(UChar32 c) {
    const Row parts = to_code_points(decompose_->normalize(icu::UnicodeString(c), status_));
    return parts.size() > 1 && is_accent(parts.back()) ? parts.front() : c;
  }

  icu::UnicodeSet make_set(const char16_t* pattern) { return {pattern, status_}; }

  Status status_;
  const icu::Normalizer2* fold_ = icu::Normalizer2::getNFKCCasefoldInstance(status_);
  const icu::Normalizer2* decompose_ = icu::Normalizer2::getNFDInstance(status_);
  std::unique_ptr<icu::Transliterator> simplify_{
      icu::Transliterator::createInstance("Traditional-Simplified", UTRANS_FORWARD, status_)};
  icu::UnicodeSet line_breaks_ = make_set(uR"([\u000A-\u000D\u0085\u2028\u2029])");
  icu::UnicodeSet symbols_ = make_set(u"[[:P:][:S:][:Cc:][:Extended_Pictographic:]]");
  // Planes 2 and 3 are reserved for ideographs, including those newer than ICU's tables.
  icu::UnicodeSet han_ = make_set(uR"([[:sc=Han:]\U00020000-\U0003FFFF])");
  icu::UnicodeSet accents_ = make_set(
      uR"([[[:M:]&[\u0300-\u036F\u1AB0-\u1AFF\u1DC0-\u1DFF\u20D0-\u20FF\uFE20-\uFE2F)"
      uR"(\u0591-\u05C7\uFB1E)"                    // Hebrew
      uR"(\u0610-\u06FF\u08CA-\u08FF]]\u0640])");  // Arabic, and tatweel
  // Korean has spaces, but joins its particles to the word before them.
  icu::UnicodeSet words_ =
      make_set(
          u"[[:L:][:Nd:][:M:]-[:scx=Han:]-[:scx=Hiragana:]-[:scx=Katakana:]-[:scx=Bopomofo:]"
          u"-[:sc=Hangul:]-[:sc=Yi:]-[:sc=Tibetan:]-[:Line_Break=Complex_Context:]]")
          .addAll(accents_);
};

/// Stores distinct rows contiguously.
class Pool {
 public:
  /// Returns the offset of `row`.
  std::int32_t add(const Row& row) {
    const auto [found, is_new] = starts_.try_emplace(row, values_.size());
    if (is_new) values_.insert(values_.end(), row.begin(), row.end());
    return found->second;
  }

  /// Returns the index of `row`. All rows of the pool must have the same size.
  std::int32_t add_and_get_index(const Row& row) {
    return add(row) / static_cast<std::int32_t>(row.size());
  }

  const Row& values() const { return values_; }

 private:
  std::map<Row, std::int32_t> starts_;
  Row values_;
};

constexpr std::size_t kind_field = 5;
constexpr std::size_t field_count = 9;

/// Returns the fields of Properties, in declaration order.
Row compute_properties(UChar32 c, Icu& icu, Pool& expansions) {
  const Row folded = icu.fold(c);
  return {folded.size() == 1 ? folded[0] - c : expansions.add(folded),
          icu.simplify(c) - c,
          icu.fold_loose(c) - c,
          static_cast<std::int32_t>(folded.size()),
          folded.empty() ? 0 : u_getCombiningClass(folded.back()),
          static_cast<std::int32_t>(icu.get_kind(c)),
          static_cast<std::int32_t>(icu.is_accent(c)),
          static_cast<std::int32_t>(icu.attaches(c)),
          static_cast<std::int32_t>(icu.may_compose(c))};
}

bool is_variant(const Row& fields) {
  const std::int32_t folded = fields[0];
  const std::int32_t loose = fields[2];
  const std::int32_t folded_size = fields[3];
  return folded_size > 1 || (folded_size == 1 && (folded != 0 || loose != 0));
}

void write_numbers(std::ostream& out, std::string_view declaration, const Row& values) {
  out << "const " << declaration << "[] = {\n";
  for (std::size_t i = 0; i < values.size(); ++i) out << values[i] << (i % 16 == 15 ? ",\n" : ",");
  out << "};\n";
}

void write_properties(std::ostream& out, const Row& fields) {
  out << "const Properties properties[] = {\n";
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t field = i % field_count;
    out << (field == 0 ? "{" : "") << (field == kind_field ? "Kind" : "") << '(' << fields[i] << ')'
        << (field == field_count - 1 ? "},\n" : ",");
  }
  out << "};\n";
}

void write_tables(std::ostream& out) {
  Icu icu;
  Pool expansions;
  Pool fields;
  Pool entries;
  Row blocks;
  Row block;
  Row variants;
  for (UChar32 c = 0; c <= UCHAR_MAX_VALUE; ++c) {
    const Row row = compute_properties(c, icu, expansions);
    if (is_variant(row)) variants.push_back(c);
    block.push_back(fields.add_and_get_index(row));
    if (block.size() > table::block_mask) {
      blocks.push_back(entries.add_and_get_index(block));
      block.clear();
    }
  }
  out << "#include \"base/unicode/characters.h\"\nnamespace millrace::unicode::table {\n";
  write_numbers(out, "std::uint16_t blocks", blocks);
  write_numbers(out, "std::uint16_t entries", entries.values());
  write_numbers(out, "char32_t expansions", expansions.values());
  write_numbers(out, "char32_t variants", variants);
  out << "const std::size_t variant_count = " << variants.size() << ";\n";
  write_properties(out, fields.values());
  out << "}\n";
}

}  // namespace
}  // namespace millrace::unicode

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("expected the name of the file to write");
    std::ofstream out;
    out.exceptions(std::ios::failbit | std::ios::badbit);
    out.open(argv[1]);
    millrace::unicode::write_tables(out);
    out.close();
  } catch (const std::exception& error) {
    std::cerr << "cannot make the Unicode tables: " << error.what() << '\n';
    return 1;
  }
}
