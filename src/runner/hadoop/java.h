#pragma once

#include <string>

#include "runner/hadoop/workspace.h"

namespace millrace::hadoop {

/// Starts the adapter in `workspace` as a client of the user's Hadoop, with `socket_fd` as its
/// standard input. The first call on a machine compiles the adapter.
///
/// If `class_path` is empty this runs `hadoop jar`, so Java and its options are those of any
/// other Hadoop command, including the settings in hadoop-env.sh. Otherwise it runs `java`
/// directly.
void start_client_jvm(const std::string& class_path, int socket_fd, Workspace& workspace);

/// Throws a usage error if the output of the workspace's last subprocess, which has failed, shows
/// that its Java is older than Hadoop's class files require.
void check_class_file_version(const Workspace& workspace);

}  // namespace millrace::hadoop
