// Data for the submitter is stored among a task's output files, so that only a committed attempt's
// data counts: task messages, and results for standard output or a callback. A spool file is a
// sequence of chunks, each its size plus one followed by its bytes, terminated by a size of 0.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "engine/output/destination.h"

namespace millrace::hadoop {

class SpoolWriter {
 public:
  explicit SpoolWriter(std::unique_ptr<File> file) : file_(std::move(file)) {}

  void write(std::string_view chunk);
  void close();

 private:
  std::unique_ptr<File> file_;
};

/// For a task, which writes its parts one after another.
std::unique_ptr<Destination> spool_results(FileSystem& files, detail::Sink::Form form);

/// For the submitter: passes on the parts that the tasks left in `directory`.
void replay_results(FileSystem& files, const std::string& directory, std::size_t parts,
                    Destination& destination);

/// For a task: returns a spool for its messages. `task_name` is unique within the Hadoop job.
SpoolWriter create_message_spool(FileSystem& files, std::string_view task_name);
void write_message(SpoolWriter& spool, const detail::TaskMessage& message);

/// For the submitter: passes on the messages that the tasks left in `directory`, and removes them.
void replay_messages(FileSystem& files, const std::string& directory,
                     const std::function<void(const detail::TaskMessage&)>& on_message);

}  // namespace millrace::hadoop
