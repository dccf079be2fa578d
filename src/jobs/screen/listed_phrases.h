#pragma once

#include <millrace/context.h>
#include <millrace/phrases.h>

namespace millrace::jobs {

/// Returns the job's terms, patterns and allowed phrases. The first call of a process reads the
/// lists, reserves their memory and sends their warnings.
const Phrases& get_listed_phrases(TaskContext& context);

}  // namespace millrace::jobs
