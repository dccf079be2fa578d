#include "engine/task/task.h"

#include <new>

#include "base/messages.h"
#include "base/unicode/utf8.h"

namespace millrace {

std::optional<std::string> Task::describe_failed_key() const {
  if (!failed_key) return std::nullopt;
  // A NUL in the key would end the message before its cause.
  return str_format("on the key '{}'", escape_control_characters(*failed_key, "\t"));
}

void rethrow_with_context(std::string_view context) {
  try {
    throw;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::job_code && error.kind() != Error::Kind::limit) throw;
    fail(error.kind(), "{}: {}", context, error.what());
  } catch (const std::bad_alloc&) {
    fail(Error::Kind::limit, "{}: the system is out of memory; try a smaller `memory`", context);
  } catch (const std::exception& error) {
    fail(Error::Kind::job_code, "{}: {}", context, error.what());
  } catch (...) {
    fail(Error::Kind::job_code, "{}: it threw something that is not a std::exception", context);
  }
}

}  // namespace millrace
