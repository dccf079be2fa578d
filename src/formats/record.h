#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/block.h"
#include "formats/html/record_markup.h"
#include "formats/html/simd/classify_html.h"

namespace millrace {

/// One record of a file, or one row of a query. It is one document.
struct Record {
  /// Applies `InputOptions::markup`.
  void emit(const InputSource& source, const EditTranslator& translate,
            const DocumentCallback& on_document) const {
    const Document document{source.path, source.file_index, line, id, kept_values};
    const InputOptions::Markup markup = source.options->markup;
    if (markup == InputOptions::Markup::html ||
        (markup == InputOptions::Markup::automatic && source.is_exhaustive() &&
         simd::has_markup_byte(text))) {
      return emit_record_markup(source, Lines(text, document, 0, {}), value_offsets, translate,
                                on_document);
    }
    on_document(Lines(text, document, 0, {}), translate);
  }

  PaddedView text;
  std::string_view id;
  std::uint64_t line;
  std::span<const std::string_view> kept_values = {};

  /// Where each value of `text` starts, from a ValueJoiner. Empty if `text` is one value.
  std::span<const std::size_t> value_offsets = {};
};

/// Joins the values of one record with blank lines. Every word rule and n-gram ends at a line end,
/// and no phrase spans a blank line, so nothing is ever found across two values.
class ValueJoiner {
 public:
  static constexpr std::string_view separator = "\n\n";

  void clear() {
    text_.clear();
    value_offsets_.clear();
  }

  /// Returns the offset of `value` in the joined text. An empty value adds nothing.
  std::size_t append(std::string_view value) {
    if (value.empty()) return text_.size();
    if (!text_.empty()) text_ += separator;
    value_offsets_.push_back(text_.size());
    text_ += value;
    return value_offsets_.back();
  }

  std::span<const std::size_t> get_value_offsets() const { return value_offsets_; }

  /// The result is valid until the next call of any function.
  PaddedView get_text() {
    text_.reserve(text_.size() + PaddedView::padding);
    return {text_.data(), text_.size()};
  }

 private:
  std::string text_;
  std::vector<std::size_t> value_offsets_;
};

}  // namespace millrace
