#include "formats/json/json_row_writer.h"

#include <millrace/detail/any_byte.h>
#include <unicode/utf8.h>

#include "base/messages.h"

namespace millrace {
namespace {

class JsonRowWriter final : public RowWriter {
 public:
  explicit JsonRowWriter(const RowSchema& schema) {
    for (const std::string& name : schema.column_names) {
      std::string prefix = cell_prefixes_.empty() ? "{" : ",";
      append_json_string(name, prefix);
      cell_prefixes_.push_back(prefix + ':');
    }
  }

  void append_cells(std::size_t first_index, std::span<const RowCell> cells,
                    std::string& out) const override {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      out += cell_prefixes_[first_index + index];
      append_cell(cells[index], out, append_json_string);
    }
    if (!cells.empty() && first_index + cells.size() == cell_prefixes_.size()) out += '}';
  }

  bool escapes_controls() const override { return true; }

 private:
  std::vector<std::string> cell_prefixes_;
};

}  // namespace

void append_json_string(std::string_view text, std::string& out) {
  const auto requires_escape = [](auto code) {
    return (code < ' ') | (code == '"') | (code == '\\') | (code == '<') |
           ((code >= 0x7F) & (code < 0xA0));
  };
  const auto requires_decoding = [&](auto byte) { return requires_escape(byte) | (byte >= 0x80); };
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto size = static_cast<std::int64_t>(text.size());
  out += '"';
  std::int64_t copied_size = 0;
  for (std::int64_t offset = detail::any_byte(requires_decoding, text) ? 0 : size; offset < size;) {
    const std::int64_t start = offset;
    UChar32 character = 0;
    U8_NEXT(bytes, offset, size, character);
    if (requires_escape(character) == 0) continue;
    out += text.substr(copied_size, start - copied_size);
    copied_size = offset;
    if (character == '"' || character == '\\') {
      out.append({'\\', static_cast<char>(character)});
    } else {
      out += str_format("\\u{:04x}", character < 0 ? 0xFFFD : character);
    }
  }
  out.append(text.substr(copied_size)) += '"';
}

std::unique_ptr<RowWriter> make_json_row_writer(const RowSchema& schema) {
  return std::make_unique<JsonRowWriter>(schema);
}

}  // namespace millrace
