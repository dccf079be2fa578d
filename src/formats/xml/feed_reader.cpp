#include "formats/xml/feed_reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <millrace/utf8.h>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "formats/columns.h"
#include "formats/xml/xml_text.h"

namespace millrace {
namespace {

class FeedDetector final : public XmlParser {
 public:
  using XmlParser::XmlParser;

  bool is_feed = false;

 private:
  void start_element(std::string_view name, const XmlAttributes& attributes) override {
    name = get_local_name(name);
    if (get_depth() == 1) {
      root_name_ = name;
      is_feed = name == "rss";
      for (std::size_t index = 0; name == "feed" && attributes.has_index(index); ++index) {
        is_feed |= attributes.get_value(index) == "http://www.w3.org/2005/Atom";
      }
    } else if (get_depth() == 2) {
      is_feed |= root_name_ == "feed" ? name == "entry" : root_name_ == "RDF" && name == "channel";
    }
  }

  std::string root_name_;
};

/// An item, or the text between two items.
struct FeedRecord {
  std::size_t get_memory_size() const {
    std::size_t size = sizeof *this + text.get_memory_size() + id.size();
    for (const std::string& value : kept_values) size += sizeof(std::string) + value.size();
    return size;
  }

  XmlText text = {};
  std::uint64_t number = 0;
  std::string id = {};
  std::vector<std::string> kept_values = {};
  RecordRange range = {};  ///< Empty unless it is an item.
  bool lacks_fields = false;
};

/// The records of one block.
struct FeedBlockParser final : BlockParser {
  BlockStats parse(Block& block, const DocumentCallback& on_document) override {
    BlockStats stats{.record_count = records.size(),
                     .document_count = records.size(),
                     .replacement_count = replacement_count};
    std::vector<std::string_view> kept_values;
    for (const FeedRecord& record : records) {
      stats.missing_field_count += record.lacks_fields ? 1 : 0;
      kept_values.assign(record.kept_values.begin(), record.kept_values.end());
      block.record_layout.range = record.range;
      const InputSource& source = block.source;
      record.text.emit(source,
                       {source.path, source.file_index, record.number, record.id, kept_values},
                       on_document);
    }
    return stats;
  }

  std::vector<FeedRecord> records;
  std::uint64_t replacement_count = 0;
};

std::string_view trim_xml_space(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(xml_white_space), text.size()));
  return text.substr(0, text.find_last_not_of(xml_white_space) + 1);
}

class FeedReader final : public BlockReader, XmlTextParser {
 public:
  FeedReader(const OpenRequest& request, XmlSource xml)
      : XmlTextParser(xml.get_options(), request.source),
        xml_(std::move(xml)),
        input_options_(*request.source.options),
        block_size_(request.limits.size),
        reads_all_(source_.is_exhaustive() && input_options_.field.empty()) {
    start_record();
  }

  bool read_block(Block& block, const Cut& /*cut*/) override {
    for (records_size_ = 0; has_more_ && records_size_ < block_size_;) {
      has_more_ = xml_.feed(*this);
      if (!has_more_) finish();
    }
    if (records_.empty()) return false;
    const auto parser = std::make_shared<FeedBlockParser>();
    parser->records = std::exchange(records_, {});
    parser->replacement_count = xml_.take_replacement_count();
    block.source = source_;
    block.parser = parser;
    block.body_offset = block.body_size = 0;
    block.source_end = records_end_;
    return true;
  }

 private:
  /// A child element of the open item.
  struct Child {
    std::string name;
    bool is_read = false;
    bool has_value = false;  ///< Whether `id_field` or `keep_field` selects it.
    std::string text = {};
    std::string attribute_value = {};  ///< Its value if it has no text, as an Atom link has none.
  };

  void start_element(std::string_view name, const XmlAttributes& attributes) override {
    const std::string_view local_name = get_local_name(name);
    const bool is_item = item_depth_ == 0 && (local_name == "item"    ? get_depth() <= 3
                                              : local_name == "entry" ? get_depth() == 2
                                                                      : false);
    if (is_item) start_item(name);
    const bool is_child = item_depth_ != 0 && get_depth() == item_depth_ + 1;
    if (is_child) start_child(name, attributes);
    if (!is_reading()) return;
    const std::string_view type = attributes.find("type").value_or("");
    const bool is_html = local_name == "encoded" || local_name == "description" ||
                         local_name == "comment_content" || type == "html" || type == "text/html";
    open_element(name, attributes, is_html,
                 get_depth() <= 2 || is_item || is_child || name.starts_with("wp:"));
    check_record_size();
  }

  void end_element(std::string_view /*name*/) override {
    const bool is_phrase_end = is_reading() && close_element();
    if (item_depth_ == 0) {
      if (is_phrase_end && get_text().get_memory_size() > block_size_) end_record();
    } else if (get_depth() == item_depth_ + 1) {
      end_child();
    } else if (get_depth() == item_depth_) {
      end_item();
    }
  }

  void add_text(std::string_view text) override {
    if (is_reading()) XmlTextParser::add_text(text);
    if (child_ && child_->has_value) child_->text += text;
    check_record_size();
  }

  bool is_reading() const { return child_ ? child_->is_read : reads_all_; }

  void check_record_size() const {
    check_size(get_text().get_memory_size() + values_size_ + (child_ ? child_->text.size() : 0),
               2 * get_options().max_record_size, "an item");
  }

  void start_item(std::string_view name) {
    end_record();
    item_depth_ = get_depth();
    item_prefix_ = name.substr(0, name.find(':') + 1);
    record_.range.begin = get_event_begin();
    record_.lacks_fields = !input_options_.field.empty();
    has_items_ = true;
  }

  void end_item() {
    item_depth_ = 0;
    record_.range.end = get_event_end();
    end_record();
  }

  void start_child(std::string_view name, const XmlAttributes& attributes) {
    Child& child = child_.emplace(std::string(name));
    const auto is_selected = [&](const std::string& field) {
      if (!has_name(field)) return false;
      if (!std::ranges::contains(seen_fields_, field)) seen_fields_.push_back(field);
      return true;
    };
    const bool is_field = input_options_.field.empty()
                              ? get_local_name(name) == "encoded" || has_name("title") ||
                                    has_name("description") || has_name("summary") ||
                                    has_name("content")
                              : std::ranges::count_if(input_options_.field, is_selected) > 0;
    if (is_field && std::exchange(record_.lacks_fields, false)) take_text(true);
    // An item without any of the fields is screened whole.
    child.is_read = is_field || reads_all_ || (source_.is_exhaustive() && record_.lacks_fields);
    child.has_value = std::ranges::count_if(input_options_.keep_field, is_selected) > 0;
    child.has_value |= is_selected(input_options_.id_field);
    if (child.has_value && attributes.find("rel").value_or("alternate") == "alternate") {
      child.attribute_value =
          attributes.find("href").value_or(attributes.find("term").value_or(""));
    }
    constexpr std::size_t max_name_count = 64;
    if (child_names_.size() < max_name_count && !std::ranges::contains(child_names_, name)) {
      child_names_.emplace_back(name);
    }
  }

  void end_child() {
    std::string_view value = trim_xml_space(child_->text);
    if (value.empty()) value = child_->attribute_value;
    if (!value.empty() && record_.id.empty() && has_name(input_options_.id_field))
      record_.id = value;
    for (std::size_t i = 0; i < record_.kept_values.size() && !value.empty(); ++i) {
      if (!has_name(input_options_.keep_field[i])) continue;
      std::string& kept_value = record_.kept_values[i];
      kept_value.append(kept_value.empty() ? "" : ", ").append(value);
      values_size_ += value.size();
    }
    child_.reset();
  }

  /// Whether `field` is the open child's name, with or without the prefix that its item has.
  bool has_name(std::string_view field) const {
    const std::string_view name = child_->name;
    return equal_ignoring_case(name, field) ||
           (name.starts_with(item_prefix_) &&
            equal_ignoring_case(name.substr(item_prefix_.size()), field));
  }

  /// Several items may start on one line, but their numbers must differ.
  void start_record() {
    record_ = {.number = std::max(get_event_position().line, last_number_ + 1)};
    record_.kept_values.resize(input_options_.keep_field.size());
    values_size_ = 0;
  }

  void end_record() {
    record_.text = take_text(true);
    const bool has_text =
        !trim_xml_space(record_.text.content.text).empty() || !record_.text.attributes.text.empty();
    records_end_ = record_.range.is_empty() ? records_end_ : record_.range.end;
    if (has_text || !record_.range.is_empty()) {
      last_number_ = record_.number;
      records_size_ += records_.emplace_back(std::move(record_)).get_memory_size();
      check_size(records_size_, 4 * get_options().max_record_size, "the text of the entities");
    }
    start_record();
  }

  void finish() {
    end_record();
    if (!has_items_) return;
    const auto check_field = [&](const std::string& field, std::string_view option) {
      if (field.empty() || std::ranges::contains(seen_fields_, field)) return;
      fail(Error::Kind::input, "{}: no item has the element \"{}\" ({}); the elements seen are {}",
           source_.path, escape_control_characters(field), option, format_names(child_names_));
    };
    for (const std::string& field : input_options_.field) check_field(field, "`field`");
    check_field(input_options_.id_field, "`id_field`");
    for (const std::string& field : input_options_.keep_field)
      check_field(field, keep_field_option);
  }

  XmlSource xml_;
  const InputOptions& input_options_;
  std::size_t block_size_;
  bool reads_all_;
  bool has_more_ = true;

  std::vector<FeedRecord> records_;  ///< Of the next block.
  std::size_t records_size_ = 0;
  std::uint64_t records_end_ = 0;
  std::uint64_t last_number_ = 0;

  FeedRecord record_;
  std::size_t values_size_ = 0;
  std::size_t item_depth_ = 0;  ///< 0 outside an item.
  std::string item_prefix_;
  std::optional<Child> child_;

  bool has_items_ = false;
  std::vector<std::string> seen_fields_;
  std::vector<std::string> child_names_;
};

}  // namespace

bool is_feed(const XmlSource& xml) {
  const std::string_view chunk = xml.peek_chunk();
  if (!chunk.contains("rss") && !chunk.contains("feed") && !chunk.contains("RDF")) return false;
  FeedDetector detector(xml.get_options());
  detector.parse(chunk, false);
  return detector.is_feed;
}

std::unique_ptr<BlockReader> open_feed(const OpenRequest& request, XmlSource xml) {
  return std::make_unique<FeedReader>(request, std::move(xml));
}

}  // namespace millrace
