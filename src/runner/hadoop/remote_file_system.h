#pragma once

#include <memory>

#include "io/file_system.h"
#include "runner/hadoop/rpc_client.h"

namespace millrace::hadoop {

/// Hadoop's file systems, through the adapter, so that listing, splits and decoding are the same
/// code as in a local run. Temporary files and standard output stay on this machine.
///
/// Only a task can `create`, by a bare name, in the directory that Hadoop commits. Only the
/// submitter can remove. Nothing else can be changed. `rpc` must outlive the result and its
/// files. A status says that a path is unreadable only if `checks_access`, as that takes a request.
std::unique_ptr<FileSystem> remote_file_system(RpcClient& rpc, bool checks_access = false);

}  // namespace millrace::hadoop
