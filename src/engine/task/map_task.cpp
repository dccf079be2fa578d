#include "engine/task/map_task.h"

#include <algorithm>
#include <utility>

#include "base/messages.h"
#include "engine/task/counter_names.h"
#include "engine/task/task.h"
#include "engine/task/task_output.h"

namespace millrace {
namespace {

/// Calls `action`, which runs job code. If it throws, the error names the task and `phase`.
template <class Action>
auto call_map_code(std::size_t task_id, std::string_view phase, const Action& action) {
  try {
    return action();
  } catch (...) {
    rethrow_with_context(str_format("map task {} failed {}", task_id, phase));
  }
}

/// A flag that belongs to no document would leave its text in the clean copies.
void reject_stray_flag(const JobState& job, const Task& task) {
  if (!task.is_document_flagged || !job.make_document_router) return;
  fail(Error::Kind::job_code, "flag_document() may be called only in map() of the first mapper");
}

class ChainedMapperSink final : public detail::Sink {
 public:
  ChainedMapperSink(detail::MapperInstance& mapper, std::size_t task_id)
      : Sink(Form::pairs), mapper_(mapper), task_id_(task_id) {}

  void write_batch(std::string_view pairs) override {
    call_map_code(task_id_, "in the next job", [&] { mapper_.map_pairs(pairs); });
  }

 private:
  detail::MapperInstance& mapper_;
  std::size_t task_id_;
};

}  // namespace

const detail::MapperSpec& mapper_for(const JobState& job, const Split& split) {
  const auto& mappers = job.spec.stages.front().mappers;
  return mappers[mappers.size() == 1 ? 0 : split.front().file->operand_index];
}

bool may_batch_files(const detail::JobSpec& job) {
  return std::ranges::all_of(job.stages.front().mappers, &detail::MapperSpec::shares_splits);
}

void run_map_task(JobState& job, const detail::MapperSpec& spec, std::size_t task_id,
                  SplitReader& input, Block& block, detail::Sink& sink) {
  Task task(job, task_id);
  TaskOutput output(sink);
  const auto mapper = call_map_code(task_id, "in setup", [&] { return spec.start(task, output); });
  const BlockLimits limits{
      .margin = call_map_code(task_id, "in margin", [&] { return mapper->margin(); }),
      .max_record_size = job.budget.record_limit()};
  const Cut cut = [&](std::string_view text) {
    return call_map_code(task_id, "in cut", [&] { return mapper->cut(text); });
  };
  const auto router = job.make_document_router ? job.make_document_router() : nullptr;
  reject_stray_flag(job, task);
  const DocumentCallback map = [&](const Lines& text, const EditTranslator& /*translate*/) {
    try {
      mapper->map(text);
      output.check();
    } catch (...) {
      rethrow_with_context(
          str_format("map task {} failed in {}, {} byte offset {}", task_id, text.document().name(),
                     spec.takes_blocks ? "in the block at" : "on the line at", mapper->offset));
    }
    const bool is_flagged = std::exchange(task.is_document_flagged, false);
    if (router) router->add_text(block, is_flagged);
  };

  std::uint64_t& record_count = task.counter(counters::map_input_records);
  std::uint64_t& document_count = task.counter(counters::documents_read);
  std::uint64_t& bytes_read = task.counter(counters::bytes_read);
  const TextMode mode = spec.takes_raw_bytes ? TextMode::raw : TextMode::validated;
  while (input.read_block(block, limits, cut, mode)) {
    if (router) router->begin_block(block);
    const BlockStats stats = block.parser->parse(block, map);
    if (router) router->end_block(block);
    if (const std::uint64_t count = stats.replacement_count + block.replacement_count) {
      task.counter(counters::bad_bytes_replaced) += count;
    }
    if (stats.missing_field_count != 0) {
      task.counter(counters::records_without_field) += stats.missing_field_count;
    }
    record_count += stats.record_count;
    document_count += stats.document_count;
    bytes_read += block.stored_size;
    job.bytes_read.fetch_add(block.stored_size, std::memory_order_relaxed);
  }
  for (const auto& [name, count] : input.take_counters()) task.counter(name) += count;
  for (const std::string& warning : input.take_warnings()) {
    task.send({detail::TaskMessage::Kind::warning, {}, warning});
  }
  call_map_code(task_id, "at its end", [&] {
    mapper->finish();
    output.check();
  });
  reject_stray_flag(job, task);
  task.counter(counters::map_output_records) += output.record_count;
  task.commit();
}

void run_chained_map_task(JobState& job, const detail::Stage& stage, std::size_t task_id,
                          const std::function<void(detail::Sink&)>& produce, detail::Sink& sink) {
  Task task(job, task_id);
  TaskOutput output(sink);
  const auto mapper = call_map_code(task_id, "in the next job's setup",
                                    [&] { return stage.mappers.front().start(task, output); });
  ChainedMapperSink mapper_sink(*mapper, task_id);
  produce(mapper_sink);
  call_map_code(task_id, "at the next job's end", [&] {
    mapper->finish();
    output.check();
  });
  reject_stray_flag(job, task);
  task.commit();
}

}  // namespace millrace
