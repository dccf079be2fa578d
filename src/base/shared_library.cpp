#include "base/shared_library.h"

#include <dlfcn.h>

#include "base/messages.h"

namespace millrace {

SharedLibrary::SharedLibrary(const char* file, const char* package)
    : handle_(::dlopen(file, RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    fail(Error::Kind::input, "this job needs a library: {}; on Debian, install {}", ::dlerror(),
         package);
  }
}

void* SharedLibrary::find_symbol(const char* name) const {
  void* const symbol = ::dlsym(handle_, name);
  if (symbol == nullptr) fail(Error::Kind::input, "a library is too old: {}", ::dlerror());
  return symbol;
}

}  // namespace millrace
