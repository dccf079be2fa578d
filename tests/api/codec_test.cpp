#include <cmath>
#include <limits>
#include <vector>

#include <gtest/gtest.h>
#include <millrace/codec.h>

#include "support/reference.h"

struct Reading {
  std::string location;
  double value = 0;
  auto operator<=>(const Reading&) const = default;
};

template <>
struct millrace::Codec<Reading> : Fields<&Reading::location, &Reading::value> {};

namespace millrace::test {
namespace {

template <class T>
std::string encoded(const T& value) {
  Buffer out;
  Codec<T>::encode(value, out, true);
  return std::string(out.view());
}

template <class T>
std::string printed(const T& value) {
  Buffer out;
  Codec<T>::print(value, out);
  return std::string(out.view());
}

template <class T>
void expect_order_preserved(const std::vector<T>& values) {
  Strings bytes;
  for (const T& value : values) bytes.push_back(encoded(value));
  Decoder decoder;
  for (std::size_t a = 0; a < values.size(); ++a) {
    ASSERT_TRUE(decoder.read<T>(bytes[a]) == values[a]) << printed(values[a]);
    for (std::size_t b = 0; b < values.size(); ++b) {
      ASSERT_EQ(bytes[a] < bytes[b], values[a] < values[b]) << printed(values[a]);
    }
  }
}

template <class T>
std::vector<T> integers_at_every_boundary() {
  std::vector<T> values;
  for (int bit = 0; bit < 64; ++bit) {
    for (const std::uint64_t near : {std::uint64_t{1} << bit, std::uint64_t{120}}) {
      for (const std::uint64_t number : {near - 1, near, near + 1}) {
        values.insert(values.end(), {static_cast<T>(number), static_cast<T>(-number)});
      }
    }
  }
  return values;
}

TEST(Codec, IntegersKeepTheirOrder) {
  expect_order_preserved(integers_at_every_boundary<std::int64_t>());
  expect_order_preserved(integers_at_every_boundary<std::uint64_t>());
  expect_order_preserved(integers_at_every_boundary<std::int32_t>());
  expect_order_preserved(integers_at_every_boundary<std::uint8_t>());
  expect_order_preserved<bool>({false, true});
}

TEST(Codec, DoublesKeepTheirOrder) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  expect_order_preserved<double>(
      {-infinity, -1e300, -1.5, -5e-324, 0, 5e-324, 0.1, 2, 1e300, infinity});
  EXPECT_EQ(encoded(std::nan("1")), encoded(-std::nan("2")));
  EXPECT_GT(encoded(std::nan("")), encoded(infinity));
}

TEST(Codec, TuplesSortByEachPartInTurn) {
  const Strings texts = {"",         {"\0", 1},   "\1",    "\2",   "a",
                         {"a\0", 2}, {"a\0b", 3}, "a\1\1", "\xFF", std::string(20, '\1')};
  std::vector<std::tuple<std::string_view, int, std::pair<std::string_view, std::string_view>>> all;
  for (const auto& first : texts) {
    for (const int number : {-300, 0}) {
      for (const auto& last : texts) all.push_back({first, number, {last, first}});
    }
  }
  expect_order_preserved(all);
}

TEST(Codec, EscapedBytesAnywhereInALongString) {
  std::vector<Reading> readings;
  for (std::size_t offset = 0; offset < 20; ++offset) {
    for (const char byte : {'\0', '\1', '\2', '\x81'}) {
      readings.push_back({std::string(20, 'm').replace(offset, 1, 1, byte), 0});
    }
  }
  expect_order_preserved(readings);
}

TEST(Codec, AStructNeedsOnlyItsMembersListed) {
  expect_order_preserved<Reading>({{"a", 2}, {"a", -1}, {"ab", -5}, {"", 0}});
  EXPECT_EQ(printed(Reading{"mill", 0.25}), "mill\t0.25");
}

TEST(Codec, HashesAreHadoops) {
  EXPECT_EQ(Codec<std::string>::hash(""), 1U);
  EXPECT_EQ(Codec<std::string>::hash("hello"), 127791473U);
  EXPECT_EQ(Codec<std::string>::hash("山"), 1316U);
  EXPECT_EQ(Codec<int>::hash(-7), 0xFFFFFFF9U);
  EXPECT_EQ(Codec<std::int64_t>::hash((std::int64_t{1} << 32) + 5), 5U);
}

TEST(Codec, NumbersPrintPlainly) {
  EXPECT_EQ(printed(std::numeric_limits<std::int64_t>::min()), "-9223372036854775808");
  EXPECT_EQ(printed(std::numeric_limits<std::uint64_t>::max()), "18446744073709551615");
  EXPECT_EQ(printed(100000.0), "100000");
  EXPECT_EQ(printed(-0.00012345678901234567), "-0.00012345678901234567");
  EXPECT_EQ(printed(1e300), "1e+300");
}

}  // namespace
}  // namespace millrace::test
