// For check.py. Each request is `STATE LAST_START_TAG CHUNK_SIZE SIZE`, a line end and the input.
// Each response is one line of tokens: a letter, then fields in hexadecimal.
#include <iostream>
#include <map>
#include <string>

#include "formats/html/attribute_text.h"
#include "formats/html/html_tokenizer.h"

namespace millrace::test {
namespace {

struct TokenPrinter {
  static void print_hex(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    for (const unsigned char byte : text) std::cout << digits[byte / 16] << digits[byte % 16];
  }

  static void print_token(char kind, std::string_view text) {
    std::cout << ' ' << kind;
    print_hex(text);
  }

  void on_text(std::string_view text) { print_token('T', text); }
  void on_spaces(std::string_view spaces) { print_token('T', spaces); }
  void on_null() { print_token('T', {"\0", 1}); }
  void on_reference(std::string_view /*source*/, std::string_view text) { print_token('T', text); }
  void on_raw_text(std::string_view text) { print_token('T', text); }
  void on_end_tag(const HtmlTag& tag) { print_token('E', tag.name); }
  void on_comment(std::string_view prefix) { print_token('C', prefix); }
  bool allows_cdata() const { return false; }

  HtmlState on_start_tag(const HtmlTag& tag) {
    print_token(tag.is_self_closing() ? 'V' : 'S', tag.name);
    HtmlAttributeReader reader(tag.attributes);
    while (const auto attribute = reader.read_attribute()) {
      std::cout << ',';
      print_hex(attribute->name);
      std::cout << ',';
      decode_attribute_value(attribute->value, false,
                             [](auto /*source*/, std::string_view text) { print_hex(text); });
    }
    return HtmlState::data;
  }
};

void answer_requests() {
  using enum HtmlState;
  const std::map<std::string, HtmlState> states{{"Data", data},        {"RCDATA", rcdata},
                                                {"RAWTEXT", raw_text}, {"Script", script},
                                                {"CDATA", cdata},      {"PLAINTEXT", plain_text}};
  std::string state;
  std::string last_start_tag;
  std::size_t chunk_size = 0;
  for (std::size_t size = 0; std::cin >> state >> last_start_tag >> chunk_size >> size;) {
    std::string input(size, '\0');
    std::cin.ignore().read(input.data(), static_cast<std::streamsize>(size));
    HtmlTokenizer tokenizer(states.at(state), last_start_tag == "-" ? "" : last_start_tag);
    TokenPrinter printer;
    for (std::size_t begin = 0, end = 0; end < size;) {
      end = std::min(end + chunk_size, size);
      begin += tokenizer.tokenize(input.substr(begin, end - begin), end == size, printer);
    }
    std::cout << '\n';
  }
}

}  // namespace
}  // namespace millrace::test

int main() {
  millrace::test::answer_requests();
}
