// The attributes that hold text which a reader can see.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "formats/html/html_tag.h"

namespace millrace {

enum class AttributeContent : std::uint8_t { none, text, url, html };

/// Classifies the attributes of one tag, in order.
class AttributeClassifier {
 public:
  explicit AttributeClassifier(const HtmlTag& tag) : tag_(tag) {}

  AttributeContent classify(const HtmlAttribute& attribute);

 private:
  const HtmlTag& tag_;

  /// `content` and `value` depend on other attributes. Duplicates, which a browser ignores, would
  /// make those lookups quadratic.
  bool has_seen_value_ = false;
};

/// Whether `attribute` is `hidden`, or a `style` that makes the element's text invisible.
bool is_hiding_attribute(const HtmlAttribute& attribute);

/// Receives `text`, which is written as `source`. If it is verbatim, both are the same view.
using DecodedRunCallback = std::function<void(std::string_view source, std::string_view text)>;

/// Decodes the references in an attribute's `value`, and in a URL also percent-encoded UTF-8.
void decode_attribute_value(std::string_view value, bool is_url, const DecodedRunCallback& on_run);

}  // namespace millrace
