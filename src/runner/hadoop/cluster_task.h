#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/numbers.h"
#include "engine/output/destination.h"
#include "engine/task/job_state.h"
#include "runner/hadoop/rpc_client.h"

namespace millrace::hadoop {

inline constexpr RpcClient::OnError adapter_failed{Error::Kind::output, "Hadoop failed the task"};

/// The reply to "task".
struct Assignment {
  explicit Assignment(Frame reply)
      : is_map(reply.read_string() == "map"),
        stage_index(reply.read_number()),
        task_id(reply.read_number()),
        memory(reply.read_number() * mib),
        temp_dir(reply.read_string()) {}

  bool is_map;
  std::size_t stage_index;
  unsigned task_id;
  std::uint64_t memory;
  std::string temp_dir;
};

/// Runs this task's pipeline, from its input to the next shuffle or to `results`.
void run_cluster_task(RpcClient& rpc, const Assignment& assignment, JobState& job,
                      Destination& results);

}  // namespace millrace::hadoop
