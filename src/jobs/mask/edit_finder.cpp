#include "jobs/mask/edit_finder.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <string>
#include <utility>

#include <millrace/utf8.h>

namespace millrace {
namespace {

std::string_view get_range(const Lines& text, std::uint64_t begin, std::uint64_t end) {
  return {text.data() + (begin - text.offset()), end - begin};
}

Edit make_mask(const Lines& text, std::uint64_t begin, std::uint64_t end,
               std::string_view kept_punctuation) {
  const std::string_view hidden = get_range(text, begin, end);
  if (hidden.find_first_not_of(kept_punctuation) == std::string_view::npos) kept_punctuation = {};
  Edit edit{.begin = begin, .end = end, .text = {}, .is_mask = true};
  for (const char byte : hidden) {
    if (!is_continuation_byte(byte)) edit.text += kept_punctuation.contains(byte) ? byte : '*';
  }
  return edit;
}

/// Returns `preferred` and the `others` that it does not overlap. Of those that it does overlap,
/// the remainders become masks.
std::vector<Edit> overlay_edits(const Lines& text, std::vector<Edit> preferred,
                                std::vector<Edit> others) {
  if (preferred.empty()) return others;
  std::vector<Edit> merged;
  auto next = preferred.begin();
  std::uint64_t covered_end = 0;
  for (Edit& edit : others) {
    const auto add_remainder = [&](std::uint64_t end) {
      const std::uint64_t begin = std::max(edit.begin, covered_end);
      if (begin == edit.begin && end == edit.end) return merged.push_back(std::move(edit));
      if (begin >= end ||
          get_range(text, begin, end).find_first_not_of(" \t\r\n") == std::string_view::npos)
        return;
      merged.push_back(make_mask(text, begin, end, {}));
    };
    for (const std::uint64_t end = edit.end; next != preferred.end() && next->begin < end; ++next) {
      add_remainder(next->begin);
      covered_end = std::max(covered_end, next->end);
      merged.push_back(std::move(*next));
    }
    add_remainder(edit.end);
  }
  std::move(next, preferred.end(), std::back_inserter(merged));
  return merged;
}

}  // namespace

std::vector<Edit> EditFinder::find_edits(const Lines& text, std::string_view kept_punctuation) {
  std::vector<Edit> edits = find_in_one_reading(text, kept_punctuation);
  const Lines* const rendered = text.document().rendered;
  if (rendered == nullptr) return edits;
  std::vector<Edit> rendered_edits = find_in_one_reading(*rendered, {});
  if (rendered_edits.empty()) return edits;
  dynamic_cast<const MappedText&>(*rendered->document().locator).translate_edits(rendered_edits);
  return overlay_edits(text, std::move(rendered_edits), std::move(edits));
}

std::vector<Edit> EditFinder::find_in_one_reading(const Lines& text,
                                                  std::string_view kept_punctuation) {
  if (text.offset() == 0) replaced_end_ = 0;
  std::vector<Edit> masks;
  finder_.find_mask_spans(text, [&](const Lines& slice, std::span<const Hit> spans) {
    for (const Hit& span : spans) {
      const std::uint64_t begin = std::max(slice.offset() + span.begin, replaced_end_);
      const std::uint64_t end = slice.offset() + span.end;
      if (begin < end) masks.push_back(make_mask(text, begin, end, kept_punctuation));
    }
  });
  if (!replaces_ || masks.empty()) return masks;
  return overlay_edits(text, find_replacements(text), std::move(masks));
}

/// Of overlapping hits, the leftmost is replaced, and of those the longest.
std::vector<Edit> EditFinder::find_replacements(const Lines& text) {
  std::vector<Edit> edits;
  finder_.find_in_slices(text, PhraseFinder::Order::by_position,
                         [&](const Lines& slice, std::span<const Hit> hits) {
                           for (const Hit& hit : hits) {
                             const std::string_view replacement = phrases_.replacement(hit.term);
                             const std::uint64_t begin = slice.offset() + hit.begin;
                             if (replacement.empty()) continue;
                             if (!edits.empty() && edits.back().begin == begin) {
                               edits.pop_back();
                             } else if (begin < replaced_end_) {
                               continue;
                             }
                             replaced_end_ = slice.offset() + hit.end;
                             edits.push_back({begin, replaced_end_, std::string(replacement)});
                           }
                         });
  return edits;
}

}  // namespace millrace
