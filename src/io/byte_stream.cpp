#include "io/byte_stream.h"

#include <utility>

#include "base/messages.h"

namespace millrace {
namespace {

class FileStream final : public ByteStream {
 public:
  FileStream(std::unique_ptr<File> file, std::string path, std::uint64_t offset,
             std::uint64_t listed_size)
      : file_(std::move(file)),
        path_(std::move(path)),
        offset_(offset),
        listed_size_(listed_size) {}

  std::size_t read(char* buffer, std::size_t size) override {
    if (has_ended_) return 0;
    const std::size_t count = file_->read_listed_at(offset_, buffer, size, listed_size_);
    offset_ += count;
    has_ended_ = count < size;
    if (has_ended_ && offset_ < listed_size_) {
      fail(Error::Kind::input,
           "{} shrank while it was read: it had {} bytes, but ended before byte offset {}; "
           "run again when nothing is changing it",
           path_, listed_size_, offset_);
    }
    return count;
  }

 private:
  std::unique_ptr<File> file_;
  std::string path_;
  std::uint64_t offset_;
  std::uint64_t listed_size_;
  bool has_ended_ = false;
};

class PipeStream final : public ByteStream {
 public:
  PipeStream(std::unique_ptr<File> file, std::stop_token stop)
      : file_(std::move(file)), stop_(std::move(stop)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    // A terminal reports its end once; another read would wait for more input.
    const std::size_t count = has_ended_ ? 0 : file_->read(buffer, size, stop_);
    has_ended_ = count == 0;
    return count;
  }

 private:
  std::unique_ptr<File> file_;
  std::stop_token stop_;
  bool has_ended_ = false;
};

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::string_view bytes) : remainder_(bytes) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = remainder_.copy(buffer, size);
    remainder_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view remainder_;
};

class ObservedStream final : public ByteStream {
 public:
  ObservedStream(std::unique_ptr<ByteStream> source, std::function<void(std::size_t)> on_read)
      : source_(std::move(source)), on_read_(std::move(on_read)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = source_->read(buffer, size);
    on_read_(count);
    return count;
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::function<void(std::size_t)> on_read_;
};

}  // namespace

std::size_t ByteStream::read_fully(char* buffer, std::size_t size) {
  std::size_t total_size = 0;
  while (total_size < size) {
    const std::size_t count = read(buffer + total_size, size - total_size);
    if (count == 0) break;
    total_size += count;
  }
  return total_size;
}

bool ByteStream::fill(Buffer& bytes, std::size_t size) {
  if (bytes.size() >= size) return true;
  const std::size_t missing_size = size - bytes.size();
  char* const destination = bytes.ensure_capacity(missing_size);
  bytes.set_end(destination + read_fully(destination, missing_size));
  return bytes.size() == size;
}

std::unique_ptr<ByteStream> stream_file(std::unique_ptr<File> file, std::string path,
                                        std::uint64_t offset, std::uint64_t listed_size) {
  return std::make_unique<FileStream>(std::move(file), std::move(path), offset, listed_size);
}

std::unique_ptr<ByteStream> stream_pipe(std::unique_ptr<File> file, std::stop_token stop) {
  return std::make_unique<PipeStream>(std::move(file), std::move(stop));
}

std::unique_ptr<ByteStream> observe_reads(std::unique_ptr<ByteStream> source,
                                          std::function<void(std::size_t size)> on_read) {
  return std::make_unique<ObservedStream>(std::move(source), std::move(on_read));
}

std::unique_ptr<ByteStream> stream_memory(std::string_view bytes) {
  return std::make_unique<MemoryStream>(bytes);
}

}  // namespace millrace
