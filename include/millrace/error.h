#pragma once

#include <stdexcept>
#include <string>

#include <millrace/detail/export.h>

namespace millrace {

/// Why a job could not run or finish. The message names the cause, its position and the remedy.
///
/// Errors and warnings name an option in backquotes, by its long flag with underscores for hyphens:
/// `skip_unreadable`. Command prints that as --skip-unreadable.
class MILLRACE_API Error : public std::runtime_error {
 public:
  enum class Kind {
    usage,        ///< An option or setting is wrong.
    input,        ///< An input is missing, unreadable or corrupt.
    output,       ///< The output or a spill file cannot be written.
    limit,        ///< A record or the job does not fit a stated limit.
    job_code,     ///< A mapper, combiner, partitioner or reducer threw.
    interrupted,  ///< The caller asked the job to stop.
    closed_pipe,  ///< The reader of standard output closed the pipe.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const noexcept { return kind_; }

 private:
  Kind kind_;
};

}  // namespace millrace
