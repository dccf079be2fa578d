#include "engine/task/job_state.h"

#include "base/messages.h"
#include "engine/task/counter_names.h"
#include "io/byte_stream.h"
#include "io/compression/compression.h"

namespace millrace {

JobState::JobState(const detail::JobSpec& job_spec, const Options& job_options,
                   FileSystem& file_system, MessageCallback on_message)
    : spec(job_spec),
      options(job_options),
      files(file_system),
      pipes(files, options.temp_dir),
      input(pipes, options),
      budget(options.memory, options.threads),
      runs(files, options.temp_dir, budget),
      on_message_(std::move(on_message)) {
  if (!options.compression.empty()) {
    budget.reserve(budget.threads() *
                       Compression::from_name(options.compression, "`compress`").compress_memory,
                   "compressing the output");
  }
  for (const auto& [name, file] : spec.side_files) {
    if (file.contents) budget.reserve(file.contents->bytes.size(), file.path);
    side_files_[name] = file.contents
                            ? file.contents
                            : std::make_shared<SideFile>(file.path, read_side_file(file.path));
  }
  for (const auto name :
       {counters::map_input_records, counters::map_output_records, counters::reduce_input_groups,
        counters::reduce_output_records, counters::spilled_records}) {
    counters_.emplace(name, 0);
  }
}

std::string JobState::read_side_file(const std::string& path) {
  std::string bytes;
  const auto stream = stream_pipe(files.open(path), options.stop);
  if (const auto status = files.get_status(path))
    bytes.reserve(std::min(status->size, options.memory));
  std::string chunk(64 * kib, '\0');
  while (const std::size_t count = stream->read(chunk.data(), chunk.size())) {
    budget.reserve(count, path);
    bytes.append(chunk, 0, count);
  }
  return bytes;
}

const SideFile& JobState::side_file(std::string_view name) const {
  const auto found = side_files_.find(name);
  if (found == side_files_.end()) {
    fail(Error::Kind::job_code,
         "the job has no side file '{0}'; add it with side_file(\"{0}\", PATH)", name);
  }
  return *found->second;
}

const void* JobState::side_data(std::string_view name, std::type_index type,
                                const std::function<SideData()>& make) {
  const std::lock_guard lock(side_data_mutex_);
  SideData& data = side_data_[{std::string(name), type}];
  if (!data.object) {
    SideData new_data = make();
    budget.reserve(new_data.memory_bytes, str_format("the data for '{}'", name));
    data = std::move(new_data);
  }
  return data.object.get();
}

void JobState::send(const detail::TaskMessage& message) {
  const std::lock_guard lock(messages_mutex_);
  if (on_message_) on_message_(message);
}

void JobState::reserve_memory(std::string_view purpose, std::size_t bytes) {
  const std::lock_guard lock(reservations_mutex_);
  std::size_t& reserved = reservations_[std::string(purpose)];
  if (bytes <= reserved) return;
  budget.reserve(bytes - reserved, purpose);
  reserved = bytes;
}

void JobState::add_counters(const Counters& counters) {
  const std::lock_guard lock(counters_mutex_);
  for (const auto& [name, value] : counters) counters_[name] += value;
}

Counters JobState::get_counters() {
  const std::lock_guard lock(counters_mutex_);
  Counters all = counters_;
  all.emplace(counters::spilled_bytes, runs.spilled_bytes());
  return all;
}

}  // namespace millrace
