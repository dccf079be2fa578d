#include "runner/hadoop/hadoop_stage.h"

#include <chrono>
#include <thread>

#include "base/messages.h"
#include "base/stopwatch.h"

namespace millrace::hadoop {
namespace {

using Kind = Error::Kind;

constexpr RpcClient::OnError connection_lost{Kind::output, "lost the connection to the Hadoop job"};

void log_warning(const Options& options, const std::string& message) {
  if (options.on_warning) options.on_warning(message);
}

/// Returns the job's id.
std::string submit(RpcClient& rpc, const HadoopStage& stage, const Options& options,
                   Report& report) {
  Frame reply = rpc.call(Frame::of("submit", stage.name, stage.index, stage.input, stage.output,
                                   stage.reducers, stage.input_paths),
                         {Kind::usage, "Hadoop refused the job"});
  std::string id(reply.read_string());
  if (stage.has_local_runner) {
    log_warning(options,
                str_format("running {} on this machine, as mapreduce.framework.name is local", id));
  } else {
    report.tracking_url = reply.read_string();
    log_warning(options, str_format("submitted {}; track it at {}", id, report.tracking_url));
  }
  return id;
}

/// Returns the state that the job ends in.
std::string wait_for_completion(RpcClient& rpc, const HadoopStage& stage, const Options& options,
                                Report& report) {
  const Stopwatch total_time;
  for (Stopwatch since_poll;; since_poll = {}) {
    Frame reply = rpc.call(Frame::of("poll"), connection_lost);
    const std::string_view state = reply.read_string();
    const std::uint64_t mapped = reply.read_number();
    const std::uint64_t reduced = reply.read_number();
    while (reply.has_more()) {
      const std::string_view attempt = reply.read_string();
      log_warning(options, str_format("{} failed: {}", attempt, reply.read_string()));
    }
    if (state != "PREP" && state != "RUNNING") return std::string(state);

    // Hadoop gives only thousandths, so each phase is shown as its share of the input.
    const bool is_mapping = stage.index == 0 && mapped < 1000;
    if (options.on_progress) {
      options.on_progress({is_mapping ? Progress::Phase::map : Progress::Phase::reduce,
                           stage.input_bytes * (is_mapping ? mapped : reduced) / 1000,
                           stage.input_bytes});
    }
    // Poll every 200 ms for the first 60 s, then every 800 ms to limit RPC load.
    std::this_thread::sleep_for(std::chrono::milliseconds(total_time.seconds() < 60 ? 200 : 800));
    (is_mapping ? report.map_seconds : report.reduce_seconds) += since_poll.seconds();
  }
}

[[noreturn]] void throw_failure(RpcClient& rpc, const std::string& id) {
  Frame reply = rpc.call(Frame::of("failure"), connection_lost);
  const std::string_view reason = reply.read_string();
  const Kind kind = reply.has_more() ? static_cast<Kind>(reply.read_number()) : Kind::job_code;
  if (reason.empty()) fail(kind, "{} failed; its logs say why", id);
  fail(kind, "{} failed: {}", id, reason);
}

}  // namespace

void run_hadoop_stage(RpcClient& rpc, const HadoopStage& stage, const Options& options,
                      Report& report) {
  const std::string id = submit(rpc, stage, options, report);
  const std::string state = wait_for_completion(rpc, stage, options, report);
  if (state == "KILLED") fail(Kind::interrupted, "{} was killed", id);
  if (state != "SUCCEEDED") throw_failure(rpc, id);

  // Programs act on counters, as `screen` does for its exit status, so missing ones are an error.
  Frame reply = rpc.call(Frame::of("counters"), {Kind::output, "cannot get the job's counters"});
  while (reply.has_more()) {
    std::uint64_t& total = report.counters[std::string(reply.read_string())];
    total += reply.read_number();
  }
}

}  // namespace millrace::hadoop
