#include "formats/office/text_parts.h"

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"

namespace millrace {
namespace {

struct PartType {
  std::string_view relationship_type;
  TextScope scope;
  TextPart::Kind kind = TextPart::Kind::markup;
};

/// In reading order.
constexpr auto text_part_types = std::to_array<PartType>({
    {"header", TextScope::visible},
    {"footer", TextScope::visible},
    {"footnotes", TextScope::visible},
    {"endnotes", TextScope::visible},
    {"comments", TextScope::visible},
    {"drawing", TextScope::exhaustive},
    {"chart", TextScope::exhaustive},
    {"chartEx", TextScope::exhaustive},
    {"chartUserShapes", TextScope::exhaustive},
    {"diagramData", TextScope::exhaustive},
    {"numbering", TextScope::exhaustive},
    {"glossaryDocument", TextScope::exhaustive},
    {"core-properties", TextScope::exhaustive},
    {"package", TextScope::exhaustive, TextPart::Kind::workbook},
    {"diagramDrawing", TextScope::editable},
    {"extended-properties", TextScope::editable},
    {"extendedProperties", TextScope::editable},
    // Word refreshes a content control from the data that it is bound to.
    {"customXml", TextScope::editable, TextPart::Kind::data},
});

void check_target_is_readable(const OfficePackage& package, const Relationship& relationship,
                              TextScope scope) {
  const auto& [id, type, target] = relationship;
  const PackageOptions& options = package.get_options();
  if (type == "aFChunk") {
    fail(Error::Kind::input,
         "{} imports its text from {} (an altChunk), which is not read; open the file in Word or "
         "LibreOffice and save it, which converts that text{}",
         options.path, escape_control_characters(target), options.exclusion_hint);
  }
  const bool is_embedded = !target.empty() && (type == "oleObject" || type == "package");
  if (scope != TextScope::visible && is_embedded && !ends_with_ignoring_case(target, ".xlsx")) {
    fail(Error::Kind::input,
         "{} embeds the object {}, whose text is not read; move the object to a file of its own{}",
         options.path, escape_control_characters(target), options.exclusion_hint);
  }
}

}  // namespace

void find_text_parts(OfficePackage& package, const std::string& source_part, TextScope scope,
                     std::vector<TextPart>& parts) {
  std::set<std::string> names;
  for (const TextPart& part : parts) names.insert(part.name);
  std::vector<TextPart> link_parts;
  const auto add_targets = [&](const std::string& source) {
    const std::vector<Relationship> relationships = package.read_relationships(source);
    for (const Relationship& relationship : relationships) {
      check_target_is_readable(package, relationship, scope);
    }
    for (const PartType& part_type : text_part_types) {
      if (part_type.scope > scope) continue;
      for (const auto& [id, type, target] : relationships) {
        const std::string_view effective_type =
            type == "oleObject" ? "package" : std::string_view(type);
        if (effective_type == part_type.relationship_type && !target.empty() &&
            names.insert(target).second) {
          parts.push_back({target, part_type.kind});
        }
      }
    }
    if (scope != TextScope::visible &&
        std::ranges::contains(relationships, "", &Relationship::target)) {
      link_parts.push_back({get_relationships_part(source)});
    }
  };
  std::size_t index = parts.size();
  for (add_targets(source_part); index < parts.size(); ++index) {
    add_targets(std::string(parts[index].name));
  }
  parts.append_range(link_parts);
}

}  // namespace millrace
