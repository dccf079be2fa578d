#include "formats/json/json_tokens.h"

#include <array>
#include <random>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "support/simd_targets.h"

namespace millrace::test {
namespace {

std::size_t find_comma_naively(std::string_view json) {
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t offset = 0; offset < json.size(); ++offset) {
    const char byte = json[offset];
    if (byte == '"') {
      is_in_string = !is_in_string;
    } else if (is_in_string) {
      if (byte == '\\') ++offset;
    } else if (byte == '[' || byte == '{') {
      ++depth;
    } else if (((byte == ']' || byte == '}') && depth-- == 0) || (byte == ',' && depth == 0)) {
      return offset;
    }
  }
  return json.size();
}

TEST(JsonTokens, FindsTheSameDelimiterAsAByteLoop) {
  static constexpr std::array parts{"\"", "\\\"", "\\\\", "[", "{", "]", "}", ",", "词 and text"};
  for_each_simd_target([] {
    std::mt19937 random(1);
    for (int count = 0; count < 3000; ++count) {
      std::string json = "[[\"";
      for (std::size_t size = random() % 80; size > 0; --size) {
        json += parts.at(random() % parts.size());
      }
      ASSERT_EQ(find_json_delimiter(json, 0, ',', ','), find_comma_naively(json)) << json;
    }
  });
}

}  // namespace
}  // namespace millrace::test
