#pragma once

namespace millrace {

/// A library that few jobs need. It is loaded on first use and never unloaded, since linking it
/// would slow down every start. List it in on_demand_libraries.h, so that it is shipped.
class SharedLibrary {
 public:
  /// `package` is the Debian package that the error names if `file` is missing.
  SharedLibrary(const char* file, const char* package);

  void* find_symbol(const char* name) const;

 private:
  void* handle_;
};

/// Declares a member that points to the function of the same name in the member `library`.
#define MILLRACE_IMPORT_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(library.find_symbol(#name))

}  // namespace millrace
