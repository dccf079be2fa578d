#include "io/pipe_recorder.h"

#include <atomic>
#include <cstdint>

namespace millrace {

/// Only `is_discarded` may be used by two threads at once.
struct PipeRecorder::Recording {
  std::unique_ptr<File> pipe;
  std::unique_ptr<File> spool;
  std::uint64_t size = 0;
  bool has_ended = false;
  std::atomic<bool> is_discarded = false;
};

class PipeRecorder::RecordedFile final : public File {
 public:
  explicit RecordedFile(Recording& recording) : recording_(recording) {}

  std::size_t read(char* buffer, std::size_t size, const std::stop_token& stop) override {
    std::size_t count = 0;
    if (offset_ < recording_.size) {
      count = recording_.spool->read_at(offset_, buffer, size);
    } else if (!recording_.has_ended && size != 0) {
      count = recording_.pipe->read(buffer, size, stop);
      recording_.has_ended = count == 0;
      recording_.size += count;
      if (recording_.is_discarded) {
        recording_.spool.reset();
      } else {
        recording_.spool->write_at(offset_, {buffer, count});
      }
    }
    offset_ += count;
    return count;
  }

  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t size) override {
    return recording_.pipe->read_at(offset, buffer, size);
  }
  void write(std::string_view bytes) override { recording_.pipe->write(bytes); }
  void write_at(std::uint64_t offset, std::string_view bytes) override {
    recording_.pipe->write_at(offset, bytes);
  }
  void close() override {}

 private:
  Recording& recording_;
  std::uint64_t offset_ = 0;
};

void PipeRecorder::record(const std::string& path) {
  recordings_.try_emplace(path, std::make_shared<Recording>());
}

void PipeRecorder::discard(const std::string& path) {
  recordings_.at(path)->is_discarded = true;
}

std::unique_ptr<File> PipeRecorder::open(const std::string& path) {
  const auto found = recordings_.find(path);
  if (found == recordings_.end()) return files_.open(path);
  Recording& recording = *found->second;
  if (!recording.pipe) {
    recording.pipe = path == standard_input ? files_.open_standard_input() : files_.open(path);
    recording.spool = files_.create_temporary(temp_dir_);
  }
  return std::make_unique<RecordedFile>(recording);
}

std::unique_ptr<File> PipeRecorder::open_standard_input() {
  return recordings_.contains(standard_input) ? open(standard_input) : files_.open_standard_input();
}

}  // namespace millrace
