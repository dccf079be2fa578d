#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace millrace::hadoop {

/// The executable or a shared library, as this process has it in memory.
struct LoadedObject {
  enum class Role { program, loader, library };

  bool contains(std::uintptr_t address) const { return base <= address && address < end; }

  Role role = Role::library;
  std::string path;
  std::vector<std::string> dependencies = {};  ///< The file names in its DT_NEEDED entries.
  std::uint64_t build = 0;  ///< The same in every process that loads this build of it.
  std::uintptr_t base = 0;
  std::uintptr_t end = 0;
};

/// Returns every object that this program needs to run on a machine with nothing installed.
std::vector<LoadedObject> get_loaded_objects();

/// Loads every library that a task may load on demand. One that is not installed is left out, and
/// fails only a task that needs it.
void load_on_demand_libraries();

/// Returns this library, followed by the loader and the libraries that this library depends on,
/// including those that it has loaded on demand.
/// The result starts with the program instead if the library was linked statically.
std::vector<LoadedObject> get_library_objects();

/// A code address that is valid in any process that loads the same build.
struct CodeAddress {
  /// `address` may be null.
  static CodeAddress of(std::uintptr_t address);

  /// Throws if this process has not loaded the same build.
  std::uintptr_t resolve() const;

  std::uint64_t build = 0;
  std::uint64_t offset = 0;
};

}  // namespace millrace::hadoop
