#include "io/charset/decoding_stream.h"

#include <atomic>
#include <random>
#include <thread>

#include <gtest/gtest.h>

#include "support/fails_with.h"

namespace millrace::test {
namespace {

using namespace std::string_literals;

Decoding make_decoding(std::string_view name, bool replace = false) {
  return {.encoding = Encoding::from_name(name, "`encoding`"), .replace_bad_bytes = replace};
}

std::string decode(std::string_view bytes, std::string_view name) {
  return decode_text(bytes, "a.txt", make_decoding(name));
}

std::string encode(std::string_view text, std::string_view name) {
  std::string bytes;
  EXPECT_TRUE(Transcoder::encoder(make_decoding(name).encoding).append(text, true, bytes).ok);
  return bytes;
}

std::string read_all(ByteStream& stream) {
  std::string text(4 * mib, '\0');
  text.resize(stream.read_fully(text.data(), text.size()));
  return text;
}

TEST(Decoding, ReadsNamedEncodings) {
  EXPECT_EQ(decode("\xC0\xB6\xDD\xAE", "gbk"), "蓝莓");
  EXPECT_EQ(decode("\x81\x40", "gb2312"), "丂");
  EXPECT_EQ(decode("\xA4\xA4\xA4\xE5", "Big5"), "中文");
  EXPECT_EQ(decode("caf\xE9", "latin-1"), "café");
  EXPECT_EQ(decode("", "UTF-16"), "");
  EXPECT_TRUE(fails_with([] { decode("", "klingon"); }, "`encoding`: unknown encoding"));
}

TEST(Decoding, RoundTripsCharactersThatIcuMapsDifferently) {
  for (const auto& [name, bytes, text] : std::to_array<std::array<std::string_view, 3>>({
           {"gbk", "\xFE\x9E z\xA8\xBF\xAA\xA1", "䴙 zǹ\uE000"},
           {"big5", "\x8C\x43\x88\x40\x9D\xEF", "龦㇀嘅"},
           {"Shift_JIS", "\x1A\x1C\x7F\x82\xA0", "\x1A\x1C\x7Fあ"},
           {"cp850", "\x1A\x1C\x7F", "\x1A\x1C\x7F"},
           {"latin1", "\x92\x81", "’\u0081"},
       })) {
    EXPECT_EQ(decode(bytes, name), text) << name;
    EXPECT_EQ(encode(text, name), bytes) << name;
  }
}

TEST(Decoding, AnIbmNameSelectsIbmsCodePage) {
  EXPECT_EQ(decode("\x5C", "cp949"), "\\");
  EXPECT_EQ(decode("\x5C", "ibm-949"), "₩");
}

TEST(Decoding, ABomOverridesTheNameAndOnlyOneIsDropped) {
  EXPECT_EQ(decode("\xEF\xBB\xBF\xEF\xBB\xBF词", "gbk"), "\uFEFF词");
  EXPECT_EQ(decode("\xFF\xFEz\0"s, "gbk"), "z");
  EXPECT_EQ(decode("\xFE\xFF\0z"s, "UTF-16"), "z");
  EXPECT_EQ(decode("\xFF\xFE\0\0z\0\0\0"s, ""), "z");
  EXPECT_TRUE(fails_with([] { decode("z\0"s, "UTF-16"); }, "a.txt has no byte order mark"));
}

TEST(Decoding, ReportsTheLineAndOffsetOfBadBytes) {
  EXPECT_TRUE(fails_with([] { decode("a\r\nb\n\xC0\n", "gbk"); },
                         "a.txt: line 3, byte offset 5: invalid gbk (0xC0); name"));
  EXPECT_TRUE(fails_with([] { decode("a\n\xFF", ""); }, "line 2, byte offset 2: invalid UTF-8"));
  EXPECT_TRUE(fails_with([] { decode("\xFF\xFEz\0z"s, ""); }, "line 1, byte offset 4"));
  EXPECT_TRUE(fails_with([] { decode(std::string(300000, '\n') + "\xC0", "gbk"); },
                         "line 300001, byte offset 300000"));
}

TEST(Decoding, ReplacesAndCountsBadBytes) {
  DecodingStream stream(stream_memory("a\xC0\n\xFF\x80z\xC0"), "a.txt", make_decoding("gbk", true));
  EXPECT_EQ(read_all(stream), "a\uFFFD\n\uFFFD€z\uFFFD");
  EXPECT_EQ(stream.get_replacement_count(), 3);
}

TEST(Decoding, AnEncoderRejectsUnmappableCharacters) {
  std::string bytes;
  EXPECT_FALSE(Transcoder::encoder(make_decoding("latin1").encoding).append("词", true, bytes).ok);
}

TEST(Decoding, TheDoubleByteTableAgreesWithIcuOnAnyBytes) {
  std::mt19937 rng(1);
  for (const char* name : {"GBK", "GB18030", "Big5", "Big5-HKSCS", "EUC-KR", "EUC-JP"}) {
    const Encoding encoding = make_decoding(name).encoding;
    ASSERT_NE(encoding.double_byte_table(), nullptr) << name;
    std::string bytes(20000, 'a');
    for (unsigned code = 0x8000; code <= 0xFFFF; ++code) {
      bytes += {static_cast<char>(code >> 8), static_cast<char>(code), ' '};
    }
    for (int i = 0; i < 200000; ++i) bytes += static_cast<char>(i % 9 == 0 ? ' ' : rng());
    for (const bool replace : {true, false}) {
      std::string expected;
      std::string actual;
      const auto icu_result = Transcoder::decoder(encoding, replace).append(bytes, true, expected);
      const auto table_result =
          Transcoder::decoder(encoding, replace)
              .append_with_table(*encoding.double_byte_table(), bytes, actual);
      EXPECT_TRUE(actual == expected) << name;
      EXPECT_EQ(std::tie(table_result.ok, table_result.consumed_size, table_result.replaced,
                         table_result.bad_bytes),
                std::tie(icu_result.ok, icu_result.consumed_size, icu_result.replaced,
                         icu_result.bad_bytes))
          << name;
    }
  }
}

TEST(Decoding, ParallelDecodingGivesTheSameText) {
  std::mt19937 rng(1);
  for (const char* name : {"GB18030", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-7", "UTF-8"}) {
    static constexpr std::array parts{"a", "词", "𠮷", "é", "7", " ", "\n"};
    std::string text;
    // The middle third has no restart point for a multibyte decoder.
    for (int i = 0; i < 300000; ++i) text += parts[rng() % (i / 100000 == 1 ? 5 : 7)];
    const std::string bytes = encode(text, name);
    DecodingStream stream(stream_memory(bytes), "a.txt", make_decoding(name));
    const auto decode_ahead = [&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::yield()) stream.decode_ahead(3);
    };
    const std::jthread first(decode_ahead);
    const std::jthread second(decode_ahead);
    EXPECT_TRUE(read_all(stream) == text) << name;
  }
}

}  // namespace
}  // namespace millrace::test
