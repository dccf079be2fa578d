#include "engine/output/part_file.h"

#include <utility>

namespace millrace {

void PartFile::prepare(const Compression* compression, Buffer& chunk) {
  if (compression == nullptr || compression->make_single_member_compressor != nullptr) return;
  std::string member;
  compression->compress(chunk.view(), member);
  chunk.clear();
  chunk.append(member);
}

PartFile::PartFile(std::unique_ptr<File> file, const Compression* compression,
                   std::string_view header)
    : file_(std::move(file)), compression_(compression) {
  if (compression != nullptr && compression->make_single_member_compressor != nullptr)
    single_member_ = compression->make_single_member_compressor();
  if (!header.empty()) write_member(header);
}

void PartFile::write(std::string_view chunk) {
  single_member_ ? continue_member(chunk, false) : file_->write(chunk);
  is_empty_ = false;
}

void PartFile::finish() {
  if (single_member_) {
    continue_member({}, true);
  } else if (is_empty_ && compression_ != nullptr) {
    write_member({});  // An empty file is invalid in every compression format.
  }
  file_->close();
}

void PartFile::write_member(std::string_view text) {
  Buffer chunk;
  chunk.append(text);
  prepare(compression_, chunk);
  write(chunk.view());
}

void PartFile::continue_member(std::string_view text, bool last) {
  std::string bytes;
  single_member_->append(text, last, bytes);
  file_->write(bytes);
}

}  // namespace millrace
