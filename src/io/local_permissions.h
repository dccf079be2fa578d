#pragma once

#include <string>

#include "io/file_system.h"

namespace millrace {

/// Returns the permissions for a copy of the local file or directory `original` that is created
/// below `destination`. They grant no access that the umask denies, or that a user lacks to the
/// original because of its mode, an access control list or a parent directory.
FilePermissions get_copy_permissions(const std::string& original, const std::string& destination);

/// Returns permissions with the owner's `mode` bits, for a copy of what has no permissions.
FilePermissions get_owner_permissions(unsigned mode);

/// Gives an open file or directory exactly `permissions`, and no access control list. If the group
/// cannot be set, the group and other users get only the access that both have in `permissions`.
void set_permissions(int descriptor, FilePermissions permissions);
void set_directory_permissions(const std::string& path, FilePermissions permissions);

}  // namespace millrace
