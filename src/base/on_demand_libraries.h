#pragma once

#include <array>

namespace millrace {

struct OnDemandLibrary {
  const char* soname;
  const char* debian_package;
};

/// Every library that a SharedLibrary loads, except the database clients, which are never shipped.
/// The job bundle and the packages take them from here; packaging/packages.cmake parses the rows.
inline constexpr auto on_demand_libraries = std::to_array<OnDemandLibrary>({
    {"libarchive.so.13", "libarchive13"},
    {"libbz2.so.1.0", "libbz2-1.0"},
    {"libexpat.so.1", "libexpat1"},
    {"libisal.so.2", "libisal2"},
    {"liblzma.so.5", "liblzma5"},
    {"libmd4c.so.0", "libmd4c0"},
    {"libzip.so.4", "libzip4"},
    {"libzstd.so.1", "libzstd1"},
});

}  // namespace millrace
