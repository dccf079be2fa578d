// Any MySQL option file is parsed or rejected with an Error.
#include "formats/database/mysql_settings.h"
#include "fuzz/fuzz.h"

namespace millrace::test {

void fuzz(FuzzInput input) {
  std::string text = input.one_of<std::string>({"", "[client]\n"});
  text += input.rest;
  MysqlOptions options;
  parse_mysql_options(text, "my.cnf", options, [](const std::string& path, bool /*is_directory*/) {
    require(!path.contains('\n'));
  });
  for (const auto& [name, value] : options) require(!name.contains('\n') && !name.contains('='));
}

}  // namespace millrace::test
