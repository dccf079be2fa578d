#include "text/matcher/match_key_buffer.h"

#include "text/matcher/simd/append_match_key.h"

namespace millrace::phrases {

void MatchKeyBuffer::restart(const char* text, bool in_word) {
  size_ = 0;
  text_ = text;
  text_size_ = 0;
  in_word_ = in_word;
}

void MatchKeyBuffer::extend(std::size_t end) {
  const Arrays last = simd::append_match_key(text_, text_size_, end, in_word_, code_table_,
                                             {arrays().bytes + size_});
  *last.token_starts() = 1;
  size_ = last.bytes - arrays().bytes;
  text_size_ = end;
  in_word_ = is_ascii_word_byte(text_[end - 1]);
}

void MatchKeyBuffer::skip_to(std::size_t offset) {
  text_size_ = offset;
  in_word_ = is_ascii_word_byte(text_[offset - 1]);
}

}  // namespace millrace::phrases
