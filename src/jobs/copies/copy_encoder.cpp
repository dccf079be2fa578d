#include "jobs/copies/copy_encoder.h"

#include "base/messages.h"

namespace millrace {
namespace {

[[noreturn]] void fail_as_unwritable(const CopyFormat& format) {
  fail(Error::Kind::input,
       "{}: some of its bytes are not {} that can be written back, so a copy would change them; "
       "convert it to UTF-8 first",
       format.path, format.encoding.name());
}

}  // namespace

void CopyFormat::check_replacement_count(std::uint64_t count) const {
  if (count != 0) fail_as_unwritable(*this);
}

CopyEncoder::CopyEncoder(const CopyFormat& format) : format_(format) {
  if (!format.encoding.is_utf8()) transcoder_ = Transcoder::encoder(format.encoding);
}

void CopyEncoder::encode(Buffer& text, bool is_last) {
  if (transcoder_) {
    encoded_.clear();
    if (!transcoder_->append(text.view(), is_last, encoded_).ok) fail_as_unwritable(format_);
    text.clear();
    text.append(encoded_);
  }
  if (text.size() != 0) PartFile::prepare(format_.compression, text);
}

}  // namespace millrace
