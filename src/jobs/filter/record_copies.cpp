#include "jobs/filter/record_copies.h"

#include <algorithm>
#include <utility>

#include "base/numbers.h"

namespace millrace {
namespace {

/// After more text than this outside all records, a copy is created even if it gets no record.
constexpr std::size_t max_deferred_size = mib;

void select_records(std::string_view text, std::uint64_t offset,
                    std::span<const MappedRecord> records, bool is_flagged,
                    RecordCopies::Chunk& chunk) {
  const auto append_shared_text = [&](std::string_view shared) {
    if (shared.empty()) return;
    chunk.body.append(shared);
    chunk.ends_with_record = false;
  };
  std::size_t end = 0;
  for (const MappedRecord& record : records) {
    const std::size_t begin = record.range.begin - offset;
    append_shared_text(text.substr(end, begin - end));
    end = record.range.end - offset;
    if (record.is_flagged != is_flagged) continue;
    const std::size_t omitted_size = chunk.ends_with_record ? 0 : record.range.separator_size;
    if (chunk.body.size() == 0) chunk.separator.append(text.substr(begin, omitted_size));
    chunk.body.append(text.substr(begin + omitted_size, end - begin - omitted_size));
    chunk.has_records = chunk.ends_with_record = true;
  }
  append_shared_text(text.substr(end));
}

}  // namespace

void RecordCopies::divide(std::string_view text, std::uint64_t offset,
                          std::span<const MappedRecord> records, Chunks& chunks) const {
  CopyEncoder encoder(format_);
  for (const bool is_flagged : {false, true}) {
    Chunk& chunk = chunks.at(is_flagged ? 1 : 0);
    chunk.separator.clear();
    chunk.body.clear();
    chunk.ends_with_record = chunk.has_records = false;
    if (directories_.at(is_flagged ? 1 : 0) == nullptr) {
      chunk.has_records = std::ranges::contains(records, is_flagged, &MappedRecord::is_flagged);
      continue;
    }
    select_records(text, offset, records, is_flagged, chunk);
    encoder.encode(chunk.separator, true);
    encoder.encode(chunk.body, true);
  }
}

void RecordCopies::write(const Chunks& chunks) {
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    const Chunk& chunk = chunks.at(index);
    Copy& copy = copies_.at(index);
    has_records_ |= chunk.has_records;
    if (chunk.body.size() == 0) continue;
    if (!copy.file && !chunk.has_records && copy.deferred.size() < max_deferred_size) {
      copy.deferred += chunk.body.view();
      continue;
    }
    create_file(index);
    if (copy.ends_with_record && chunk.separator.size() != 0) {
      copy.file->write(chunk.separator.view());
    }
    copy.file->write(chunk.body.view());
    copy.ends_with_record = chunk.ends_with_record;
  }
}

void RecordCopies::finish() {
  if (!has_records_ && directories_[0] != nullptr) create_file(0);
  for (Copy& copy : copies_) {
    if (copy.file) copy.file->finish();
  }
}

void RecordCopies::create_file(std::size_t index) {
  Copy& copy = copies_.at(index);
  if (copy.file) return;
  copy.file = format_.open(directories_.at(index)->create(plan_));
  if (!copy.deferred.empty()) copy.file->write(std::exchange(copy.deferred, {}));
}

}  // namespace millrace
