#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/file_system.h"

namespace millrace {

/// Returns the status of `name` in the open `directory`, following links. Errors name
/// `display_name`.
std::optional<FileStatus> get_status_at(int directory, const char* name,
                                        const std::string& display_name);

/// Calls `on_entry` with the name and `d_type` of each entry but "." and "..". Returns false, with
/// errno set, if `directory` cannot be opened.
bool for_each_directory_entry(const std::string& directory,
                              const std::function<void(const char*, unsigned char)>& on_entry);

std::vector<DirectoryEntry> list_local_directory(const std::string& directory,
                                                 const ListingOptions& listing);

}  // namespace millrace
