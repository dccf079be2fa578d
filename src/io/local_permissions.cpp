#include "io/local_permissions.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "io/local_file.h"

namespace millrace {
namespace {

/// umask(2) reads the value only by changing it, which would race with other threads.
unsigned read_umask() {
  constexpr std::string_view label = "\nUmask:";
  std::array<char, 256> status{};
  try {
    local_file_system().open("/proc/self/status")->read_at(0, status.data(), status.size() - 1);
  } catch (const Error&) {
    return S_IRWXG | S_IRWXO;  // /proc is not mounted.
  }
  const std::size_t offset = std::string_view(status.data()).find(label);
  if (offset == std::string_view::npos) return S_IRWXG | S_IRWXO;
  return std::strtoul(status.data() + offset + label.size(), nullptr, 8);
}

/// An access control list can deny what the mode bits appear to grant.
bool has_access_control_list(const std::string& path) {
  return ::getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
}

FileStatus get_effective_status(const std::string& path) {
  auto status = local_file_system().get_status(path);
  if (!status) fail_system_call(Error::Kind::input, "read", path, ENOENT);
  if (has_access_control_list(path)) status->permissions.mode &= S_IRWXU;
  return *status;
}

}  // namespace

FilePermissions get_copy_permissions(const std::string& original, const std::string& destination) {
  std::string path = local_file_system().resolve(original);
  const std::string destination_path = local_file_system().resolve(destination);
  const FileStatus status = get_effective_status(path);
  const bool is_directory = status.type == FileStatus::Type::directory;
  FilePermissions copy = status.permissions;
  if (!is_directory) copy.mode &= 0666;
  // A directory that also contains the destination restricts the copy in the same way.
  for (path.resize(path.rfind('/')); !destination_path.starts_with(path + '/');
       path.resize(path.rfind('/'))) {
    const FilePermissions parent = get_effective_status(path).permissions;
    const bool admits_group = (parent.mode & S_IXGRP) != 0;
    if (admits_group && (parent.mode & S_IXOTH) != 0) continue;
    copy.mode &= admits_group && parent.group_id == copy.group_id ? S_IRWXU | S_IRWXG : S_IRWXU;
  }
  copy.mode = (copy.mode & ~read_umask()) | (is_directory ? S_IRWXU : S_IRUSR);
  return copy;
}

FilePermissions get_owner_permissions(unsigned mode) {
  return {mode & S_IRWXU, ::getegid()};
}

void set_permissions(int descriptor, FilePermissions permissions) {
  ::fremovexattr(descriptor, "system.posix_acl_access");  // Inherited from the directory, if any.
  const bool has_group = ::fchown(descriptor, -1, permissions.group_id) == 0;
  const unsigned other_access = permissions.mode & permissions.mode >> 3 & 07;
  // File systems without modes, such as FAT, reject the call.
  ::fchmod(descriptor,
           has_group ? permissions.mode : (permissions.mode & 0700) | other_access * 011);
}

void set_directory_permissions(const std::string& path, FilePermissions permissions) {
  const int descriptor =
      open_or_fail(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW, Error::Kind::output, "create");
  const LocalFile directory(descriptor, path);
  set_permissions(descriptor, permissions);
}

}  // namespace millrace
