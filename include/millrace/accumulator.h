#pragma once

#include <string>
#include <string_view>

#include <millrace/buffer.h>
#include <millrace/codec.h>
#include <millrace/context.h>
#include <millrace/options.h>

namespace millrace {

/// A typed summary beside a job's results, for what counters cannot hold. Tasks add partial values
/// of type Partial, and the program that runs the job merges them, locally and on a cluster.
///
///     constexpr Accumulator<std::string> longest_lines("longest lines");
///     longest_lines.add(context, line);         // in a task
///     longest_lines.merge_into(options, total); // before `run`; calls total.merge(line)
template <Encodable Partial>
class Accumulator {
 public:
  /// `name` is unique within a job, and must outlive this object.
  explicit constexpr Accumulator(std::string_view name) : name_(name) {}

  /// Sends a copy of `partial`. It is discarded if the program has not called `merge_into`.
  void add(TaskContext& context, const Partial& partial) const {
    Buffer encoded;
    Codec<Partial>::encode(partial, encoded, true);
    context.services_->send({detail::TaskMessage::Kind::accumulator, name_, encoded.view()});
  }

  /// Makes a run with `options` call `total.merge(partial)` for each partial value: one call at a
  /// time, from any thread, in unspecified order. `total` must outlive the run.
  template <class Total>
  void merge_into(ExecutionOptions& options, Total& total) const {
    options.accumulators[std::string(name_)] = [&total](std::string_view encoded) {
      total.merge(Decoder().read<Partial>(encoded));
    };
  }

 private:
  std::string_view name_;
};

}  // namespace millrace
