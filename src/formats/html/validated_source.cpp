#include "formats/html/validated_source.h"

#include <utility>

#include <millrace/utf8.h>

#include "formats/plain_text/text_reader.h"

namespace millrace {

ValidatedSource::ValidatedSource(const OpenRequest& request) {
  DecodedText text = request.open_text(0);
  start_offset_ = text.offset;
  reader_ = make_text_reader(
      {.source = request.source,
       .limits = {.size = request.limits.size, .max_record_size = request.limits.max_record_size},
       .stop = request.stop,
       .open_text = {}},
      std::move(text));
}

std::string_view ValidatedSource::read_chunk(std::uint64_t& replacement_count) {
  // Mapping new pages for each small file would cost more than parsing it.
  thread_local Block block;
  const bool has_block =
      reader_->read_block(block, [](std::string_view text) { return text.size(); });
  has_ended_ = !has_block || block.margins.reach_end;
  if (!has_block) return {};
  if (block.validate_utf8()) return block.body();
  if (block.source.mode == TextMode::aligned) {
    // Like U+FFFD, SUB ends every phrase. NUL would not, because HTML ignores it.
    block.overwrite_invalid_utf8('\x1A');
    return block.body();
  }
  repaired_.clear();
  replacement_count += append_repaired_utf8(block.body(), repaired_);
  return repaired_;
}

}  // namespace millrace
