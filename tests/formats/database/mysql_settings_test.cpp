#include "formats/database/mysql_settings.h"

#include <gtest/gtest.h>

#include "support/fails_with.h"

namespace millrace::test {
namespace {

/// Records each include directive as an option.
MysqlOptions parse_option_text(std::string_view text) {
  MysqlOptions options;
  parse_mysql_options(text, "my.cnf", options, [&](const std::string& path, bool is_directory) {
    options[is_directory ? "!includedir" : "!include"] = path;
  });
  return options;
}

TEST(MysqlOptionFile, ReadsOnlyClientGroupsAndTheLastValueWins) {
  EXPECT_EQ(parse_option_text("\uFEFF# note\r\n[Client]\r\nuser=a\r\nport = 1\r\n; note\r\n"
                              "[mysqld]\nport=2\n[client-server] # note\nuser=b\n"
                              "!include /a b.cnf\n!includedir /c/"),
            (MysqlOptions{
                {"user", "b"}, {"port", "1"}, {"!include", "/a b.cnf"}, {"!includedir", "/c/"}}));
}

TEST(MysqlOptionFile, NormalizesNames) {
  EXPECT_EQ(parse_option_text("[client]\nskip-ssl\nloose_SSL_mode=REQUIRED\ntls-ca=a\npassword\n"
                              "tls_version=TLSv1.3\ncompress\nunix_socket=b"),
            (MysqlOptions{{"ssl", "0"},
                          {"ssl-mode", "REQUIRED"},
                          {"ssl-ca", "a"},
                          {"tls-version", "TLSv1.3"},
                          {"compress", "1"},
                          {"socket", "b"}}));
}

TEST(MysqlOptionFile, DecodesValues) {
  for (const auto& [text, expected] : MysqlOptions{{"a#b", "a#b"},
                                                   {"a=b # note", "a=b"},
                                                   {"\"a #b\" # note", "a #b"},
                                                   {"' a\"'", " a\""},
                                                   {R"(a\s\\\q\)", R"(a \\q\)"}}) {
    EXPECT_EQ(parse_option_text("[client]\npassword=" + text).at("password"), expected);
  }
}

TEST(MysqlOptionFile, RejectsAnOptionOutsideAGroup) {
  EXPECT_TRUE(fails_with([] { parse_option_text("\nssl-mode=REQUIRED"); }, "my.cnf:2: expected"));
  EXPECT_TRUE(fails_with([] { parse_option_text("[a]\n[client\nssl"); }, "my.cnf:2: expected"));
}

}  // namespace
}  // namespace millrace::test
