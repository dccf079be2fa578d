#include "runner/hadoop/spool.h"

#include <optional>
#include <utility>

#include <millrace/buffer.h>

#include "base/messages.h"
#include "runner/hadoop/frame.h"

namespace millrace::hadoop {
namespace {

/// The underscore excludes these files from the next stage's input.
constexpr std::string_view message_file_prefix = "_notes-";

std::string get_spool_name(std::size_t part) {
  return str_format("results-{}", part);
}

std::string encode_size(std::size_t size) {
  std::string encoded;
  append_size(encoded, size);
  return encoded;
}

class SpooledResults final : public Destination {
 public:
  SpooledResults(FileSystem& files, detail::Sink::Form form) : files_(files), form_(form) {}

  detail::Sink::Form form() const override { return form_; }
  void write(std::size_t part, std::string_view bytes) override { get_writer(part).write(bytes); }

  void end_part(std::size_t part) override {
    get_writer(part).close();
    writer_.reset();
  }

 private:
  SpoolWriter& get_writer(std::size_t part) {
    return writer_ ? *writer_ : writer_.emplace(files_.create(get_spool_name(part)));
  }

  FileSystem& files_;
  detail::Sink::Form form_;
  std::optional<SpoolWriter> writer_;
};

void read_spool(FileSystem& files, const std::string& path,
                const std::function<void(std::string_view)>& on_chunk) {
  const auto file = files.open(path);
  Buffer chunk;
  std::uint64_t offset = 0;
  const auto read = [&](std::size_t size) {
    if (file->read_at(offset, chunk.ensure_capacity(size), size) != size) {
      fail(Error::Kind::output, "the results in {} are truncated", path);
    }
    offset += size;
    return std::string_view(chunk.data(), size);
  };
  while (const std::size_t size = load_size(read(size_bytes).data())) on_chunk(read(size - 1));
}

}  // namespace

void SpoolWriter::write(std::string_view chunk) {
  file_->write(encode_size(chunk.size() + 1));
  file_->write(chunk);
}

void SpoolWriter::close() {
  file_->write(encode_size(0));
  file_->close();
}

std::unique_ptr<Destination> spool_results(FileSystem& files, detail::Sink::Form form) {
  return std::make_unique<SpooledResults>(files, form);
}

void replay_results(FileSystem& files, const std::string& directory, std::size_t parts,
                    Destination& destination) {
  for (std::size_t part = 0; part < parts; ++part) {
    read_spool(files, directory + "/" + get_spool_name(part),
               [&](std::string_view chunk) { destination.write(part, chunk); });
    destination.end_part(part);
  }
}

SpoolWriter create_message_spool(FileSystem& files, std::string_view task_name) {
  return SpoolWriter(files.create(str_format("{}{}", message_file_prefix, task_name)));
}

void write_message(SpoolWriter& spool, const detail::TaskMessage& message) {
  spool.write(Frame::of(+std::to_underlying(message.kind), message.name, message.bytes).encoded());
}

void replay_messages(FileSystem& files, const std::string& directory,
                     const std::function<void(const detail::TaskMessage&)>& on_message) {
  for (const DirectoryEntry& entry : files.list_directory(directory, {})) {
    if (!entry.name.starts_with(message_file_prefix)) continue;
    const std::string path = directory + "/" + entry.name;
    read_spool(files, path, [&](std::string_view chunk) {
      Frame frame = Frame::decode(std::string(chunk));
      on_message({static_cast<detail::TaskMessage::Kind>(frame.read_number()), frame.read_string(),
                  frame.read_string()});
    });
    files.remove_all(path);
  }
}

}  // namespace millrace::hadoop
