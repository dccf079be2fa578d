#include "runner/hadoop/frame.h"

#include <gtest/gtest.h>

#include "support/fails_with.h"

namespace millrace::hadoop {
namespace {

using namespace std::string_literals;
using test::fails_with;

TEST(Frame, IsWhatJavasDataOutputWrites) {
  EXPECT_EQ(Frame::of("ab", 7).encoded(), "\0\0\0\2\0\0\0\2ab\0\0\0\0017"s);
}

TEST(Frame, RoundTripsAnyFields) {
  const std::string binary = "\0\xFF\n"s + std::string(70'000, 'x');
  const std::vector<std::string> hosts = {"", "node"};
  Frame frame = Frame::decode(std::string(Frame::of(binary, UINT64_MAX, hosts).encoded()));
  EXPECT_EQ(frame.read_string(), binary);
  EXPECT_EQ(frame.read_number(), UINT64_MAX);
  EXPECT_EQ(frame.read_strings(), hosts);
  EXPECT_FALSE(frame.has_more());
  EXPECT_TRUE(fails_with([&] { frame.read_string(); }, "malformed"));
}

TEST(Frame, RejectsTruncationAndTrailingBytes) {
  const std::string whole(Frame::of("read", 1, "").encoded());
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_TRUE(fails_with([&] { Frame::decode(whole.substr(0, size)); }, "malformed")) << size;
  }
  EXPECT_TRUE(fails_with([&] { Frame::decode(whole + "x"); }, "malformed"));
}

TEST(Frame, RejectsInvalidNumbers) {
  for (const char* text : {"", "-1", "1x", "18446744073709551616"}) {
    EXPECT_TRUE(fails_with([&] { Frame::of(text).read_number(); }, "malformed")) << text;
  }
}

}  // namespace
}  // namespace millrace::hadoop
