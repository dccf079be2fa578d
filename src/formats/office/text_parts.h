// Which parts of an Office package hold text, and how it is extracted from each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/office/package.h"

namespace millrace {

/// Each value includes the text of the one before it.
enum class TextScope : std::uint8_t {
  visible,
  exhaustive,  ///< Also hidden text and metadata.
  editable,    ///< Also the redundant copies of text, which a mask must cover too.
};

struct TextPart {
  enum class Kind : std::uint8_t {
    markup,    ///< WordprocessingML, DrawingML, properties or relationships.
    data,      ///< XML whose every element holds text.
    workbook,  ///< An embedded .xlsx file.
  };

  std::string name;
  Kind kind = Kind::markup;
};

/// Appends the parts in `scope` that `source_part` refers to, directly or not, and that `parts`
/// lacks. An empty `source_part` is the package. Throws Error(input) if there is text in `scope`
/// that cannot be read.
void find_text_parts(OfficePackage& package, const std::string& source_part, TextScope scope,
                     std::vector<TextPart>& parts);

}  // namespace millrace
