#include <millrace/lists.h>

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>
#include <millrace/error.h>

namespace millrace {
namespace {

using namespace std::string_view_literals;

/// Returns the entries as "text/category text/category ", or the error message.
std::string parse_list(std::string_view bytes, std::string_view path = "list.txt",
                       const ListFormat& format = {}) {
  std::string entries;
  try {
    read_list(bytes, path, format, [&](const ListEntry& entry) {
      entries.append(entry.text).append("/").append(entry.category).append(" ");
    });
  } catch (const Error& error) {
    return error.what();
  }
  return entries;
}

testing::AssertionResult contains_text(const std::string& message, std::string_view substring) {
  return testing::AssertionResult(message.find(substring) != std::string::npos) << message;
}

TEST(Lists, IgnoreBomPaddingAndBlankLines) {
  EXPECT_EQ(parse_list("\uFEFFzorp\r\n\r\n\u3000蓝莓 \t fruit\r\n \u200B\r\t#quen"),
            "zorp/ 蓝莓/fruit #quen/ ");
  EXPECT_EQ(parse_list("word\n\"zorp\"\n"), "word/ \"zorp\"/ ");
  EXPECT_EQ(parse_list("Term\tCategory\nzorp\tspam\n"), "zorp/spam ");
}

TEST(Lists, DecodeByBomOrEncodingName) {
  EXPECT_EQ(parse_list("\xFF\xFEz\0\n\0"sv), "z/ ");
  EXPECT_EQ(parse_list("\xC0\xB6\xDD\xAE", "list.txt", {.encoding = "GBK"}), "蓝莓/ ");
  for (const auto bytes : {"\xC0\xB6\xDD\xAE"sv, "z\0\n\0"sv, "\uFFFD\uFFFD"sv}) {
    EXPECT_TRUE(contains_text(parse_list(bytes), "`list_encoding`"));
  }
}

TEST(Lists, ReadTablesAsSpreadsheetsSaveThem) {
  for (const char* table : {
           "zorp,spam\n\"a, \"\"b\"\"\",\n",
           "Term,Category\r\nzorp,spam\r\n,\r\n\"a, \"\"b\"\"\",\r\n",
           "\"term\";\"category\"\nzorp;spam\n\"a, \"\"b\"\"\";\n",
           "zorp;spam\n\"a, \"\"b\"\"\";\n",
           "Our list,,\n\n序号,分類,敏感詞\n1,spam,zorp\n2,,\"a, \"\"b\"\"\"\n",
       }) {
    EXPECT_EQ(parse_list(table, "LIST.CSV"), "zorp/spam a, \"b\"/ ") << table;
  }
  EXPECT_EQ(parse_list("Keywords\nzorp\nword\n", "list.csv"), "zorp/ word/ ");
}

TEST(Lists, RejectTablesWithUnknownTermColumn) {
  EXPECT_TRUE(contains_text(parse_list("zorp,blix,quen\n", "list.csv"), "`list_delimiter` ','"));
  EXPECT_TRUE(contains_text(parse_list("zorp\tblix\tquen\n"), "`list_delimiter` '\\t'"));
  EXPECT_TRUE(contains_text(parse_list("1,zorp\n2,blix\n3,quen\n", "list.csv"), "numbered"));
  EXPECT_EQ(parse_list("zorp,blix,quen\n", "list.csv", {.delimiters = ","}), "zorp/ blix/ quen/ ");
  EXPECT_EQ(parse_list("zorp\tblix\tquen\n", "list.txt", {.delimiters = "\t"}),
            "zorp/ blix/ quen/ ");
}

TEST(Lists, ReadATableSavedAsText) {
  for (const char* table :
       {"zorp;spam\nblix;spam\n", "id,term,category\n1,zorp,spam\n2,\"blix\",spam\n",
        "| Term | Category |\n|:--|---|\n| zorp | spam |\n| blix | spam |\n",
        "\"zorp\",\"spam\"\n\"blix\",\"spam\"\n"}) {
    EXPECT_EQ(parse_list(table), "zorp/spam blix/spam ") << table;
  }
}

TEST(Lists, RejectEmptyList) {
  for (const char* list : {"", "\uFEFF \r\n\n", "term,category\n"}) {
    EXPECT_TRUE(contains_text(parse_list(list, "list.csv"), "list.csv: the list has no terms"));
  }
}

TEST(Lists, RejectJoinedTermsButNotPhrasesWithCommas) {
  EXPECT_TRUE(contains_text(parse_list("Fruit\n蓝莓、苹果、云朵"), "list.txt:2"));
  EXPECT_TRUE(contains_text(parse_list("zorp, blix, quen"), "`list_delimiter` ','"));
  EXPECT_EQ(parse_list("zorp,\nblix,\nquen,\nflim"), "zorp/ blix/ quen/ flim/ ");
  EXPECT_TRUE(contains_text(parse_list("a\nb\nc\nd|e|f|g|h|i|j|k|l|m\n"), "`list_delimiter` '|'"));
  for (const char* list : {"a,b,c,", "a,b,c,,", "a,b,c,d,e=f", "a,b，c", "a,b,c，"}) {
    EXPECT_TRUE(contains_text(parse_list(list), "several terms joined by")) << list;
  }
  EXPECT_EQ(parse_list("zorp now, blix later\n,\n"), "zorp now, blix later/ ,/ ");
  EXPECT_EQ(parse_list("a, b, c", "list.txt", {.delimiters = "\n"}), "a, b, c/ ");
  EXPECT_EQ(parse_list("蓝莓、 zorp||\tx", "list.txt", {.delimiters = "、|"}), "蓝莓/x zorp/x ");
}

TEST(Lists, RejectJoinedTermsAfterSplitting) {
  const auto parse_with = [](std::string_view list, std::string_view delimiters) {
    return parse_list(list, "list.txt", {.delimiters = delimiters});
  };
  EXPECT_TRUE(contains_text(parse_with("a,b,c，d,e,f", ","), "`list_delimiter` ',，'"));
  EXPECT_TRUE(contains_text(parse_with("a,b、c、d", ","), "`list_delimiter` ',、'"));
  EXPECT_EQ(parse_with("a,b，c", ",，"), "a/ b/ c/ ");
  EXPECT_EQ(parse_with("a,b，c", ",\n"), "a/ b，c/ ");
  EXPECT_EQ(parse_with("a|b, c|d", "|"), "a/ b, c/ d/ ");
}

TEST(Lists, DistinguishHeaderFromCategoryWithColumnName) {
  EXPECT_EQ(parse_list("zorp,keyword\nblix,keyword\n", "list.csv"), "zorp/keyword blix/keyword ");
  EXPECT_EQ(parse_list("keyword,spam\nblix,spam\n", "list.csv"), "keyword/spam blix/spam ");
  EXPECT_EQ(parse_list("keyword,a,b\nc,d,e\n", "list.csv", {.delimiters = ","}),
            "keyword/ a/ b/ c/ d/ e/ ");
  for (const char* table :
       {"zorp,keyword\nblix,spam", "zorp,keyword\n555,phone\n556,phone", "keyword,spam\nblix,abuse",
        "keyword,spam\n555,phone", "keyword,spam\nblix", "keyword\nblix,spam"}) {
    EXPECT_TRUE(
        contains_text(parse_list(table, "list.csv"), "list.csv:1: this line may be a header"))
        << table;
  }
  for (const char* table : {"id,keyword\nA,zorp\nB,blix", "#,keyword\n1,zorp\n2,blix",
                            "site,keyword\na,zorp\na,blix", "keyword,reason\nzorp,a\nblix,b",
                            "keyword,who,why\nzorp,a,b\nblix,c,d", "keyword,\nzorp,\nblix,"}) {
    EXPECT_EQ(parse_list(table, "list.csv"), "zorp/ blix/ ") << table;
  }
}

TEST(Lists, UnquoteTheCellsOfATsvFile) {
  EXPECT_EQ(parse_list("zorp\tx\n\"a, \"\"b\"\"\"\tx\n", "list.tsv"), "zorp/x a, \"b\"/x ");
  EXPECT_EQ(parse_list("\"a\" b\tx\n", "list.tsv"), "\"a\" b/x ");
}

TEST(Lists, RejectSwappedColumns) {
  const std::string rows = "x,a\nx,b\ny,c\ny,d\nx,e\n";
  EXPECT_TRUE(contains_text(parse_list(rows, "list.csv"), "categories before its terms"));
  EXPECT_EQ(parse_list("category,term\n" + rows, "list.csv"), "a/x b/x c/y d/y e/x ");
  EXPECT_EQ(parse_list("a,x\na,y\na,z\nb,x\nb,y\n", "list.csv"), "a/x a/y a/z b/x b/y ");
}

TEST(Lists, PreferUtf8OnlyIfItIsUnambiguous) {
  for (const char* encoding : {"GBK", "Big5", "Shift_JIS", "Latin-1", "UTF-16LE"}) {
    const ListFormat format{.encoding = encoding};
    EXPECT_EQ(parse_list("蓝莓\n", "list.txt", format), "蓝莓/ ") << encoding;
    EXPECT_EQ(parse_list("zorpy\n", "list.txt", format), "zorpy/ ") << encoding;
    EXPECT_EQ(parse_list("черника\nсад", "list.txt", format), "черника/ сад/ ") << encoding;
    EXPECT_EQ(parse_list("\uFEFFcafé", "list.txt", format), "café/ ") << encoding;
  }
  EXPECT_EQ(parse_list("café", "list.txt", {.encoding = "Latin-1"}), "café/ ");
  EXPECT_EQ(parse_list("z\0\n\0"sv, "list.txt", {.encoding = "UTF-16LE"}), "z/ ");
  EXPECT_EQ(parse_list("\x1B$B$+$J\x1B(B", "list.txt", {.encoding = "ISO-2022-JP"}), "かな/ ");
  // The bytes of "é" are "茅" in GBK.
  EXPECT_TRUE(contains_text(parse_list("é\n", "list.txt", {.encoding = "GBK"}), "valid both"));
}

TEST(Lists, ReadJson) {
  EXPECT_EQ(parse_list(R"(["1. a, b", "\u84dd\u8393", "", null, 64])"), "1. a, b/ 蓝莓/ 64/ ");
  EXPECT_EQ(parse_list(R"([{"id": 1, "Word": "zorp", "type": "spam"}, {"term": ["a", "b"]}])"),
            "zorp/spam a/ b/ ");
  EXPECT_EQ(parse_list(R"({"spam": ["zorp"], "fruit": ["蓝莓"]})"), "zorp/spam 蓝莓/fruit ");
  EXPECT_EQ(parse_list(R"({"version": "2", "words": ["zorp"]})"), "zorp/ ");
  EXPECT_EQ(parse_list("// Terms\n```json\n[\"zorp\", \"blix\"]\n```\n"), "zorp/ blix/ ");
  EXPECT_EQ(parse_list("[蓝莓]\nzorp\n"), "[蓝莓]/ zorp/ ");
}

TEST(Lists, RejectJsonThatIsNotAListOfTerms) {
  for (const auto& [list, message] :
       {std::pair(R"(["zorp",])", "not valid JSON"),
        {"['zorp', 'blix']", "not valid JSON"},
        {R"(["zorp")", "not valid JSON"},
        {R"(["zorp", 6.40])", "element 2 is not a term"},
        {R"([["zorp", "spam"]])", "element 1 is not a term"},
        {R"([{"name": "zorp"}])", "element 1 is not a term"},
        {R"({"zorp": "spam"})", "\"zorp\" is not an array"},
        {R"(["zo\u0000rp"])", "NUL"},
        {"words = ['zorp', 'blix']", "not valid JSON"},
        {R"({"words": ["zorp"], "categories": {"spam": ["blix"]}})", "nested values"},
        {R"([{"term": "zorp", "variants": ["blix"]}])", "nested values"},
        {"[]", "no terms"}}) {
    EXPECT_TRUE(contains_text(parse_list(list, "list.json"), message)) << list;
  }
}

TEST(Lists, RemoveNumbersBulletsTerminatorsAndQuotes) {
  for (const char* list : {
           "1. zorp\n2. 蓝莓\n3. blix",
           "1.zorp\n2.蓝莓\n7.blix",
           "101.zorp\n102.蓝莓\n103.blix",
           "1、zorp；\n2、蓝莓；\n3、blix。",
           "（1）zorp\n（2）蓝莓\n（３）blix",
           "1) zorp\n2) 蓝莓\n3) blix",
           "1 zorp\n2 蓝莓\n3 blix",
           "1,zorp\n2,蓝莓\n3,blix",
           "一、zorp\n二、蓝莓\n三、blix",
           "a. zorp\nb. 蓝莓\nc. blix",
           "①zorp\n② 蓝莓\n③、blix",
           "1.\tzorp\n2.\t蓝莓\n3.\tblix",
           "•\tzorp\n•\t蓝莓\n•\tblix",
           "•zorp\n● 蓝莓\n\uF0B7 blix",
           "```\nzorp\n蓝莓\nblix\n```",
           "-zorp\n-蓝莓\n-blix",
           "# Terms\n\n- **zorp**\n  * `蓝莓`\n## More\n- [x] blix",
           "\"zorp\",\n“蓝莓”,\n'blix'",
       }) {
    EXPECT_EQ(parse_list(list), "zorp/ 蓝莓/ blix/ ") << list;
  }
  EXPECT_EQ(parse_list("1.zorp\n2.6.4\n3.18+\n4.7 up\n6.4"), "zorp/ 6.4/ 18+/ 7 up/ 6.4/ ");
  EXPECT_EQ(parse_list("a\nb\nc\nd\n- e\n- f\n- g"), "a/ b/ c/ d/ e/ f/ g/ ");
  EXPECT_EQ(parse_list("1、a、b。\n2、c、d。", "list.txt", {.delimiters = "、"}), "a/ b/ c/ d/ ");
  EXPECT_EQ(parse_list("1、2、3", "list.txt", {.delimiters = "、"}), "1/ 2/ 3/ ");
}

TEST(Lists, SkipComments) {
  EXPECT_EQ(parse_list("#\n# a, b\n#\nzorp  # c\n// d\n#tag\nC#\nwe are # 1\n#", "list.txt",
                       {.delimiters = ","}),
            "zorp/ #tag/ C#/ we are # 1/ #/ ");
  EXPECT_EQ(parse_list(" | Stop words.\n\nzorp   |  first\n  |blix\nquen\t| second\n"),
            "zorp/ quen/ ");
}

TEST(Lists, ReadLabelsAsCategories) {
  for (const std::string separator : {"=", " = ", "|", ":", "：", ",", "，", " - ", "=>", " "}) {
    EXPECT_EQ(parse_list("蓝莓" + separator + "1\n苹果" + separator + "2\nzorp" + separator + "3"),
              "蓝莓/1 苹果/2 zorp/3 ");
    EXPECT_EQ(parse_list("蓝莓" + separator + "水果\n苹果" + separator + "水果\nzorp"),
              "蓝莓/水果 苹果/水果 zorp/ ");
  }
  EXPECT_EQ(parse_list("1. 蓝莓（水果）\n2. apple (水果)"), "蓝莓/水果 apple/水果 ");
  EXPECT_EQ(parse_list("a 1\nb c 1\niphone 15 2\nd 0,2\ne 1\nf 2\ng h"),
            "a/1 b c/1 iphone 15/2 d/0,2 e/1 f/2 g h/ ");
}

TEST(Lists, RejectAmbiguousStructureWithARemedyThatWorks) {
  struct Case {
    std::string list;
    std::string header;
    std::string_view expected;
  };
  for (const auto& [list, header, expected] : {
           Case{"zorp=spam\nblix=abuse", "term=category", "zorp/spam blix/abuse "},
           {"spam:zorp\nspam:blix", "category:term", "zorp/spam blix/spam "},
           {"zorp|spam\nblix|abuse", "term|category", "zorp/spam blix/abuse "},
           {"iphone 15\npixel 8", "term category", "iphone/15 pixel/8 "},
           {"小米 14\n华为 60", "term category", "小米/14 华为/60 "},
       }) {
    EXPECT_TRUE(contains_text(parse_list(list), "header line '" + header + "'"));
    EXPECT_EQ(parse_list(header + "\n" + list), expected);
    std::string literal = list + "/ ";
    literal.replace(literal.find('\n'), 1, "/ ");
    EXPECT_EQ(parse_list(list, "list.txt", {.delimiters = "\n"}), literal);
  }
  EXPECT_TRUE(contains_text(parse_list("zorp 蓝莓 苹果 blix"), "`list_delimiter` ' '"));
  EXPECT_TRUE(contains_text(parse_list("蓝莓、苹果"), "`list_delimiter` '、'"));
  EXPECT_TRUE(contains_text(parse_list("水果：蓝莓、苹果、梨", "list.txt", {.delimiters = "、"}),
                            "`list_delimiter` '、：'"));
  EXPECT_TRUE(contains_text(parse_list("zorp*\n*blix*\nquen"), "terms are literal"));
}

TEST(Lists, RejectTextThatMostEntriesShare) {
  std::vector<std::string> lists = {"1.zorp\n2.blix\n4.quen\n6.foo\n8.bar",
                                    "1蓝莓\n2苹果\n3云朵\n4面包",
                                    "1zorp\n2blix\n3quen",
                                    "1.1 zorp\n1.2 blix\n2.1 foo",
                                    "- 1. zorp\n- 2. blix\n- 3. quen",
                                    "🚫 zorp\n❌ blix\n⛔ quen",
                                    "101 zorp\n205 blix\n307 quen",
                                    "     12 zorp\n      7 blix\n      7 quen",
                                    "3.a.com\n7.b.com\n9.c.com",
                                    "zorp\u00A0blix\u00A0quen"};
  for (const std::string_view notation :
       {"【T】", "《T》", "[T]", "%T%", "/T/", "<word>T</word>", "T-水果", "T#水果", "【水果】T",
        "水果-T", "|T|", ",T", "🚫 T"}) {
    for (const auto& terms : {std::array{"zorp", "blix", "quen"}, {"蓝莓", "苹果", "云朵"}}) {
      std::string& list = lists.emplace_back();
      for (const char* term : terms) {
        list += std::string(notation).replace(notation.find('T'), 1, term) + "\n";
      }
    }
  }
  lists.emplace_back("zorp [spam]\nblix [spam]\nquen [spam]");
  lists.insert(lists.end(), {"|蓝莓|", ",blix"});
  lists.emplace_back("zorp spam\nblix spam\nquen spam\nfoo spam");
  for (const std::string& list : lists) {
    EXPECT_TRUE(contains_text(parse_list(list), "`list_delimiter` '\\n'")) << list;
    EXPECT_TRUE(contains_text(parse_list(list), "`list_delimiter` '' after it")) << list;
    EXPECT_FALSE(parse_list(list, "list.txt", {.delimiters = "\n"}).contains("list.txt")) << list;
  }
}

TEST(Lists, RejectASharedLiteralOptionForAStructuredList) {
  const ListFormat format{.delimiters = "\n", .has_shared_delimiters = true};
  for (const char* list : {"1. zorp\n2. blix", "101 zorp\n205 blix", "zorp=spam\nblix=spam"}) {
    EXPECT_TRUE(contains_text(parse_list(list, "list.txt", format), "for all lists")) << list;
  }
  EXPECT_EQ(parse_list("a, b, c", "list.txt", format), "a, b, c/ ");
}

TEST(Lists, ReadLabelsOfAMinority) {
  EXPECT_EQ(parse_list("zorp=spam\nblix=spam\nquen\nfoo\nbar"),
            "zorp/spam blix/spam quen/ foo/ bar/ ");
  EXPECT_EQ(parse_list("zorp:spam\nblix:spam\nquen\nfoo\nbar"),
            "zorp/spam blix/spam quen/ foo/ bar/ ");
}

TEST(Lists, OfferOnlyHeadersThatCanSelectTheTerm) {
  const std::string message = parse_list("水果：蓝莓\n天气：云朵\n主食：面包");
  EXPECT_TRUE(contains_text(message, "'term：category' if the term is '水果'"));
  EXPECT_TRUE(contains_text(message, "'category：term' if the term is '蓝莓'"));
  const char* const nested = "水果：蓝莓、苹果\n主食：面包、米饭";
  for (const char* list : {"3、蓝莓\n7、苹果\n9、云朵\n15、面包", nested}) {
    EXPECT_TRUE(contains_text(parse_list(list), "list.txt:1"));
    EXPECT_FALSE(parse_list(list).contains("header")) << list;
  }
  EXPECT_TRUE(contains_text(parse_list(nested), "`list_delimiter` '、：'"));
  EXPECT_EQ(parse_list(nested, "list.txt", {.delimiters = "、："}),
            "水果/ 蓝莓/ 苹果/ 主食/ 面包/ 米饭/ ");
}

TEST(Lists, RejectTablesThatWouldLoseTerms) {
  for (const auto& [table, message] :
       {std::pair("category,term\nspam,zorp\nblix", "list.csv:3: 'blix'"),
        {"category,term\nspam,zorp\nblix,", "list.csv:3: 'blix'"},
        {"敏感词,分类,敏感词,分类\n蓝莓,a,苹果,b", "second term column"},
        {"keyword,关键词,category\nzorp,蓝莓,b", "second term column"},
        {"term,category,term 2\nzorp,a,blix", "second term column"}}) {
    EXPECT_TRUE(contains_text(parse_list(table, "list.csv"), message)) << table;
  }
  EXPECT_EQ(parse_list("id,term,category\n1,zorp,a\n2,,\n,,\n", "list.csv"), "zorp/a ");
}

TEST(Lists, KeepAllowedPhrasesWhole) {
  const ListFormat format{.is_allow_list = true};
  for (const std::string_view list :
       {"蓝莓 果酱\n草莓 果酱\n", "蓝莓：危害\n苹果：危害\n", "蓝莓（禁止）\n苹果（禁止）\n",
        "1-propanol\n2-butanol\n3-pentanol\n", "zorp # official fan club\n", "“蓝莓”\n“苹果”\n",
        "蓝莓。\n苹果。\n", "《蓝莓》\n《苹果》\n", "蓝莓 果酱 面包\n"}) {
    std::string expected;
    for (const char byte : list) expected += byte == '\n' ? "/ " : std::string(1, byte);
    EXPECT_EQ(parse_list(list, "list.txt", format), expected);
  }
  EXPECT_EQ(parse_list("# Titles\n1. Moby Dick\n2. zorp pie\tfood", "list.txt", format),
            "Moby Dick/ zorp pie/food ");
}

TEST(Lists, KeepTermsThatOnlyLookStructured) {
  for (const std::vector<std::string>& terms : std::vector<std::vector<std::string>>{
           {"6.4", "18+", "iphone 15", "a=b", "1. FC Zorp", "-1", "C++", "e. coli"},
           {"1.0", "2.0", "3.0"},
           {"163.com", "126.com", "51.la"},
           {"1 million", "2 million", "3 million"},
           {"iphone 14", "iphone 15", "iphone 16"},
           {"10:30", "11:30", "win $1,000"},
           {"http://example.org/?id=1", "http://example.org/?x=1", "https://example.com"},
           {"(010) 5550100", "(020) 5550101"},
           {"buy now", "call now", "act now", "join now"},
           {"--force", "--quiet", "f***", "s***"},
           {"word count", "zorp blix", "quen dorn"},
           {"#zorp", "#blix", "#quen"},
           {"@zorp_bot", "@blix_bot", "@quen_bot"},
           {"C#", "F#", "C++", "G++"},
           {"+1 555-0100", "+1 555-0101", "+86 10 5550100"},
           {"https://a.example.org/", "https://b.example.org/", "example.org/a/"},
           {"1@example.com", "2@example.com", "zorp@example.com"},
           {"4chan", "8kun", "3D", "0x1f", "9f86d0"},
           {"anti-zorp", "anti-blix", "it's", "zorp's"},
           {"free zorp", "free blix", "cheap zorp", "quen dorn"},
           {"🚫", "❌", "⛔"},
           {"a=b"},
           {"iphone 15"},
       }) {
    std::string list;
    std::string expected;
    for (const std::string& term : terms) {
      list += term + "\n";
      expected += term + "/ ";
    }
    EXPECT_EQ(parse_list(list), expected);
  }
}

TEST(Lists, RecoverTermsFromRandomCombinationsOfStructure) {
  std::vector<std::string> terms = {"zorp", "zorp blix", "蓝莓", "苹果", "6.4",  "18+",
                                    "C++",  "iphone 15", "T恤",  "it's", "#tag", "7 up"};
  const std::vector<std::string> markers = {"", "- ", "•", "N. ", "N、", "（N）", "N) "};
  const std::vector<std::string> separators = {"", "\t", "=", " | ", "：", ";"};
  std::mt19937 rng(1);
  for (int iteration = 0; iteration < 300; ++iteration) {
    std::ranges::shuffle(terms, rng);
    const std::string& marker = markers[rng() % markers.size()];
    const std::string& separator = separators[rng() % separators.size()];
    const char* const quote = rng() % 3 == 0 ? "\"" : "";
    std::string list = rng() % 2 == 0 ? "# Terms, reviewed\n" : "";
    std::string expected;
    for (std::size_t index = 0; index < terms.size(); ++index) {
      const std::string category = separator.empty() ? "" : rng() % 2 == 0 ? "spam" : "水果";
      std::string prefix = marker;
      if (prefix.contains('N')) prefix.replace(prefix.find('N'), 1, std::to_string(index + 1));
      list += prefix + quote + terms[index] + quote + separator + category + "\r\n";
      expected += terms[index] + "/" + category + " ";
    }
    ASSERT_EQ(parse_list(list), expected) << list;
  }
}

TEST(Lists, LimitCategoriesAndTheExcerptsInMessages) {
  EXPECT_EQ(parse_list("a\t" + std::string(4096, 'x')).size(), 4099);
  EXPECT_TRUE(contains_text(parse_list("a\t" + std::string(4097, 'x')), "list.txt:1: a category"));
  std::string list;
  for (int index = 0; index < 10'000; ++index) list += "蓝莓、";
  EXPECT_LT(parse_list(list).size(), 400);
}

}  // namespace
}  // namespace millrace
