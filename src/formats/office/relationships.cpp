// The relationships between the parts of an OfficePackage.
#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "formats/office/package.h"

namespace millrace {
namespace {

/// Returns the name of the part that `source_part` refers to as `target`.
std::string resolve_target(std::string_view source_part, std::string_view target) {
  std::string name(target.starts_with('/') ? ""
                                           : source_part.substr(0, source_part.rfind('/') + 1));
  while (!target.empty()) {
    const std::string_view segment =
        target.substr(0, std::min(target.find('/'), target.size()) + 1);
    target.remove_prefix(segment.size());
    if (segment == "../") {
      if (!name.empty()) name.pop_back();
      name.erase(name.rfind('/') + 1);
    } else if (segment != "./" && segment != "/") {
      name += segment;
    }
  }
  return name;
}

class RelationshipParser final : public XmlParser {
 public:
  RelationshipParser(XmlOptions options, std::string_view source_part)
      : XmlParser(std::move(options)), source_part_(source_part) {}

  std::vector<Relationship> relationships;

 private:
  void start_element(std::string_view name, const XmlAttributes& attributes) override {
    if (get_local_name(name) != "Relationship") return;
    std::string_view type = attributes.find("Type").value_or("");
    type.remove_prefix(type.rfind('/') + 1);
    Relationship relationship{{}, std::string(type), {}};
    if (attributes.find("TargetMode") != "External") {
      relationship.id = attributes.find("Id").value_or("");
      relationship.target = resolve_target(source_part_, attributes.find("Target").value_or(""));
    } else if (type == "hyperlink" && std::exchange(has_hyperlink_, true)) {
      return;  // A sheet may have one in every row.
    }
    memory_size_ +=
        sizeof relationship + relationship.id.size() + type.size() + relationship.target.size();
    check_size(memory_size_, get_options().max_record_size, "the list of relationships");
    relationships.push_back(std::move(relationship));
  }

  std::string_view source_part_;
  std::size_t memory_size_ = 0;
  bool has_hyperlink_ = false;
};

}  // namespace

std::string OfficePackage::find_main_part() {
  for (Relationship& relationship : read_relationships("")) {
    if (relationship.type == "officeDocument") return std::move(relationship.target);
  }
  fail(Error::Kind::input,
       "{} is a zip file without an Office document; give it the suffix of its format{}",
       options_.path, options_.exclusion_hint);
}

std::vector<Relationship> OfficePackage::read_relationships(std::string_view part) {
  const std::string name = get_relationships_part(part);
  if (!has_part(name)) return {};
  RelationshipParser parser(make_xml_options(name), part);
  parser.parse_all(*open_part(name));
  return std::move(parser.relationships);
}

std::string get_relationships_part(std::string_view part) {
  const std::size_t name_offset = part.rfind('/') + 1;
  return str_format("{}_rels/{}.rels", part.substr(0, name_offset), part.substr(name_offset));
}

}  // namespace millrace
