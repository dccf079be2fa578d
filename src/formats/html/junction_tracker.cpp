#include "formats/html/junction_tracker.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "formats/html/word_boundaries.h"

namespace millrace {

void JunctionTracker::add_start_tag(bool is_link, bool has_class) {
  if (!follows_end_tag_ && !has_class) return;
  junction_ =
      std::max(junction_, is_link && follows_end_tag_ ? Junction::separated : Junction::joined);
}

void JunctionTracker::add_text(std::string_view text, const TextOrigin& origin) {
  follows_end_tag_ = false;
  const Junction junction = std::exchange(junction_, Junction::none);
  const bool was_copying = std::exchange(is_copying_, false);
  if (main_.has_pending_separator() || (!was_copying && junction == Junction::none)) return;
  const std::string_view word = text.substr(0, find_word_end(text, 0));
  if (word.empty()) return;
  if (!was_copying) {
    const std::size_t previous_size = main_.measure_open_word();
    if (previous_size == 0) return;
    readings_.add_separator(TextFlow::Separator::paragraph);
    readings_.append_suffix(main_, previous_size);
  }
  if (junction != Junction::none) {
    (junction == Junction::separated ? main_ : readings_).add_generated_space();
  }
  TextOrigin word_origin = origin;
  if (origin.is_verbatim) word_origin.size = word.size();
  readings_.append_text(word, word_origin);
  is_copying_ = word.size() == text.size();
}

}  // namespace millrace
