#pragma once

#include <cstdint>
#include <string_view>

#include "formats/html/text_flow.h"

namespace millrace {

/// A junction is a tag between two letters at which a style sheet may divide the word, as in
/// `<span>a</span><span>b</span>`. The main flow gets one reading of such a word, and this class
/// collects the other. A term matches only whole words, so no hit occurs in both.
class JunctionTracker {
 public:
  /// `main` and `readings` must outlive the tracker.
  JunctionTracker(TextFlow& main, TextFlow& readings) : main_(main), readings_(readings) {}

  void add_end_tag() { follows_end_tag_ = true; }

  /// The tag is a junction if it directly follows an end tag, or if `has_class`. The main flow
  /// separates only a link that directly follows an end tag, as in a menu.
  void add_start_tag(bool is_link, bool has_class);

  /// Call it before the main flow gets `text`, which is verbatim or one character reference.
  void add_text(std::string_view text, const TextOrigin& origin);

  /// If not, `add_text` has no effect.
  bool is_active() const { return follows_end_tag_ || is_copying_ || junction_ != Junction::none; }

 private:
  /// How the main flow reads it.
  enum class Junction : std::uint8_t { none, joined, separated };

  TextFlow& main_;
  TextFlow& readings_;
  Junction junction_ = Junction::none;
  bool follows_end_tag_ = false;
  bool is_copying_ = false;  ///< Whether `readings_` ends with the main flow's open word.
};

}  // namespace millrace
