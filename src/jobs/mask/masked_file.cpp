#include "jobs/mask/masked_file.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"

namespace millrace {
namespace {

constexpr std::size_t flush_threshold_bytes = 256 * kib;

}  // namespace

class MaskedFile::TeeStream final : public ByteStream {
 public:
  explicit TeeStream(MaskedFile& file) : file_(file) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = file_.original_.read(buffer, size);
    file_.source_.append(buffer, count);
    if (file_.source_.size() > file_.max_source_size_) {
      fail(Error::Kind::limit,
           "{}: after byte offset {}, over {} MiB hold too little text for `mask` to buffer; raise "
           "`memory`, or remove the embedded data",
           file_.path_, file_.source_offset_, file_.max_source_size_ / mib);
    }
    return count;
  }

 private:
  MaskedFile& file_;
};

MaskedFile::MaskedFile(TextStream& original, std::string_view path, std::unique_ptr<File> copy,
                       std::size_t max_record_size)
    : original_(original),
      path_(path),
      max_source_size_(4 * max_record_size + 8 * mib),
      format_(original, path),
      encoder_(format_),
      copy_(format_.open(std::move(copy))) {}

std::unique_ptr<ByteStream> MaskedFile::open_tee() {
  return std::make_unique<TeeStream>(*this);
}

void MaskedFile::add_edits(std::vector<Edit>& edits) {
  std::ranges::move(edits, std::back_inserter(pending_edits_));
}

void MaskedFile::release_until(std::uint64_t source_offset) {
  if (!std::ranges::is_sorted(pending_edits_, {}, &Edit::begin)) {
    std::ranges::stable_sort(pending_edits_, {}, &Edit::begin);
  }
  auto edit = pending_edits_.begin();
  for (; edit != pending_edits_.end() && edit->begin < source_offset; ++edit) {
    copy_until(edit->begin);
    // Source that occurs twice in the text, such as a link's definition, is edited twice.
    if (edit->begin == processed_size_) masked_.append(edit->text);
    processed_size_ = std::max(processed_size_, edit->end);
  }
  pending_edits_.erase(pending_edits_.begin(), edit);
  copy_until(source_offset);
  source_.erase(0, source_offset - source_offset_);
  source_offset_ = source_offset;
  if (masked_.size() >= flush_threshold_bytes) flush(false);
}

void MaskedFile::finish() {
  release_until(source_offset_ + source_.size());
  flush(true);
  copy_.finish();
}

std::string_view MaskedFile::get_source_from(std::uint64_t source_offset) const {
  return std::string_view(source_).substr(source_offset - source_offset_);
}

void MaskedFile::copy_until(std::uint64_t source_offset) {
  if (source_offset <= processed_size_) return;
  masked_.append(get_source_from(processed_size_).substr(0, source_offset - processed_size_));
  processed_size_ = source_offset;
}

void MaskedFile::flush(bool is_last) {
  if (const auto& decoder = original_.decoder()) {
    format_.check_replacement_count(decoder->get_replacement_count());
  }
  encoder_.encode(masked_, is_last);
  if (masked_.size() != 0) copy_.write(masked_.view());
  masked_.clear();
}

}  // namespace millrace
