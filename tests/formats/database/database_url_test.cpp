#include "formats/database/database_url.h"

#include <gtest/gtest.h>

#include "support/fails_with.h"

namespace millrace::test {
namespace {

TEST(DatabaseUrl, ParsesEveryComponent) {
  const auto url =
      DatabaseUrl::parse("postgresql://ann:p%40ss@[::1]:5433,b/my%20db?sslmode=require");
  EXPECT_EQ(url.system, DatabaseUrl::System::postgresql);
  EXPECT_EQ(url.user, "ann");
  EXPECT_EQ(url.password, "p@ss");
  EXPECT_EQ(url.host, "::1,b");
  EXPECT_EQ(url.port, "5433,");
  EXPECT_EQ(url.database, "my db");
  EXPECT_EQ(url.parameters, (decltype(url.parameters){{"sslmode", "require"}}));
  EXPECT_EQ(url.display_name, "postgresql://ann@[::1]:5433,b/my%20db");
}

TEST(DatabaseUrl, KeepsUnescapedPasswordsWhole) {
  for (const std::string password : {"a@b", "a/b", "a?b=c", "12?x", "a:b#c", "100%", "a@b/c?d"}) {
    const auto url = DatabaseUrl::parse("mysql://ann:" + password + "@localhost:1/db?socket=/a@b");
    EXPECT_EQ(url.password, password);
    EXPECT_EQ(url.display_name, "mysql://ann@localhost:1/db");
  }
}

TEST(DatabaseUrl, ParsesJdbcUrls) {
  const auto url = DatabaseUrl::parse("jdbc:mysql://localhost:3306/db?user=ann@x&password=a@b");
  EXPECT_EQ(url.user, "ann@x");
  EXPECT_EQ(url.password, "a@b");
  EXPECT_EQ(url.display_name, "mysql://localhost:3306/db");
}

TEST(DatabaseUrl, TheRestOfASqliteUrlIsAPath) {
  EXPECT_EQ(DatabaseUrl::parse("sqlite:a?b%20.db").database, "a?b%20.db");
  EXPECT_EQ(DatabaseUrl::parse("sqlite:///data/a.db").database, "/data/a.db");
}

TEST(DatabaseUrl, ErrorsDoNotContainThePassword) {
  for (const char* url :
       {"oracle://ann:secret@localhost", "host=a password=secret",
        "sqlite:", "mysql://ann:secret/db", "mysql://localhost/db?password=a&secret",
        "mysql://localhost/db;password=secret", "mysql://localhost/db?user=ann;password=secret"}) {
    const auto parse = [&] { DatabaseUrl::parse(url); };
    EXPECT_TRUE(fails_with(parse, "`db`: ")) << url;
    EXPECT_FALSE(fails_with(parse, "secret")) << url;
  }
}

}  // namespace
}  // namespace millrace::test
