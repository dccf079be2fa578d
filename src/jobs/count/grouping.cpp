#include "jobs/count/grouping.h"

#include <millrace/utf8.h>

#include "base/messages.h"

namespace millrace::jobs {

void GroupedTermExtractor::encode_group(const Document& document) {
  if (!groups_by_file_ && document.kept_values.empty()) {
    fail(Error::Kind::input,
         "{}: `group_by` requires records, but this input has none; name the text of JSON or table "
         "records with `field`, or use `group_by_file`",
         escape_control_characters(document.path));
  }
  prefix_.clear();
  Codec<std::string_view>::encode(groups_by_file_ ? document.path : document.kept_values.back(),
                                  prefix_, false);
}

}  // namespace millrace::jobs
