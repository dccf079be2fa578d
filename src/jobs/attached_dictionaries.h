#pragma once

#include <string_view>

#include <millrace/context.h>
#include <millrace/text.h>

namespace millrace::jobs {

/// Returns `WordRule::unicode` with the dictionaries that were attached under `key`. Reserves their
/// memory and sends their warnings.
WordRule make_unicode_word_rule(TaskContext& context, std::string_view key);

}  // namespace millrace::jobs
