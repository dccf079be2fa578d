#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <millrace/options.h>
#include <millrace/report.h>

#include "runner/hadoop/rpc_client.h"

namespace millrace::hadoop {

/// One Hadoop job. A millrace job needs one for each shuffle.
struct HadoopStage {
  std::string name;
  std::size_t index = 0;
  std::string input;  ///< The local file of map tasks, or the previous stage's output.
  std::string output = {};
  unsigned reducers = 0;
  std::vector<std::string> input_paths;
  std::uint64_t input_bytes = 0;
  bool has_local_runner = false;
};

/// Submits `stage`, reports its progress, and adds its counters and times to `report`. If it fails,
/// throws the error of the task that caused the failure.
void run_hadoop_stage(RpcClient& rpc, const HadoopStage& stage, const Options& options,
                      Report& report);

}  // namespace millrace::hadoop
