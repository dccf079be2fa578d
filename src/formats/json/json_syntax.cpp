#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "base/unicode/utf8.h"
#include "formats/columns.h"
#include "formats/csv/csv.h"
#include "formats/json/json_parser.h"
#include "formats/json/json_record_scanner.h"
#include "formats/json/json_tokens.h"
#include "formats/record_reader.h"
#include "formats/simd/find.h"

namespace millrace {
namespace {

/// A path that an option names, and whether any record of the file has it.
struct JsonField {
  enum class Role : std::uint8_t { text, id, kept };

  /// Writes only once, so that threads do not contend for the flag's cache line.
  void mark_seen() {
    if (!is_seen) is_seen = true;
  }

  std::string_view path;
  Role role;
  std::string_view option;
  std::atomic<bool> is_seen = false;
};

/// The fields of one file, and the names that its records have instead. Thread-safe.
class JsonFields {
 public:
  explicit JsonFields(const InputSource& source) : source_(source) {
    using enum JsonField::Role;
    const InputOptions& options = *source.options;
    for (const std::string& path : options.field) all.emplace_back(path, text, "`field`");
    if (!options.id_field.empty()) all.emplace_back(options.id_field, id, "`id_field`");
    for (const std::string& path : options.keep_field) {
      all.emplace_back(path, kept, keep_field_option);
    }
  }

  /// Returns the "posts." of "posts.*.text", if every field lies in the elements of that path.
  std::optional<std::string_view> find_array_path() const {
    std::optional<std::string_view> common;
    for (const JsonField& field : all) {
      std::string_view remainder = field.path;
      while (!starts_with_wildcard(remainder)) {
        if (!remainder.contains('.')) return std::nullopt;
        remainder.remove_prefix(remainder.find('.') + 1);
      }
      const std::string_view prefix = field.path.substr(0, field.path.size() - remainder.size());
      if (common.value_or(prefix) != prefix) return std::nullopt;
      common = prefix;
    }
    return common;
  }

  /// Whether only an object can have the fields, after `prefix_size` bytes of their paths.
  bool require_object(std::size_t prefix_size) const {
    return !all.empty() && std::ranges::none_of(all, [&](const JsonField& field) {
      return field.path.size() <= prefix_size ||
             starts_with_index(field.path.substr(prefix_size)) ||
             starts_with_wildcard(field.path.substr(prefix_size));
    });
  }

  void sample_names(const JsonParser& parser, std::string_view path_prefix) {
    if (has_records_ && std::ranges::all_of(all, is_seen)) return;
    const std::scoped_lock lock(mutex_);
    has_records_ = true;
    parser.collect_field_names(path_prefix, names_);
  }

  /// For a catch block.
  [[noreturn]] void rethrow_with_names(const Error& error) {
    const std::scoped_lock lock(mutex_);
    if (names_.empty() || error.kind() != Error::Kind::input) throw;
    fail(error.kind(), "{}; the fields seen are {}", error.what(), format_names(names_));
  }

  /// A field that no record has is probably misspelled.
  void check_all_seen() const {
    const auto is_text = [](const JsonField& field) { return field.role == JsonField::Role::text; };
    const bool was_read_whole =
        source_.is_exhaustive() && std::ranges::none_of(all, [&](const JsonField& field) {
          return is_text(field) && field.is_seen;
        });
    for (const JsonField& field : all) {
      if (!has_records_ || field.is_seen || (was_read_whole && is_text(field))) continue;
      fail(Error::Kind::input, "{}: no record has the field \"{}\" ({}); the fields seen are {}",
           source_.path, escape_control_characters(field.path), field.option, format_names(names_));
    }
  }

  std::deque<JsonField> all;  ///< The text fields come first.

 private:
  static bool is_seen(const JsonField& field) { return field.is_seen; }

  const InputSource& source_;
  std::atomic<bool> has_records_ = false;  ///< Set only if a field is named.
  std::mutex mutex_;
  std::vector<std::string> names_;
};

/// Parses and emits the records of one block.
class JsonRecordEmitter {
 public:
  JsonRecordEmitter(const InputSource& source, std::size_t max_record_size, JsonFields& fields,
                    std::string_view element_path, RecordBlock& block)
      : source_(source),
        fields_(fields),
        element_path_(element_path),
        block_(block),
        parser_(source, max_record_size),
        requires_object_(fields.require_object(0)),
        requires_object_on_path_(fields.require_object(element_path.size())),
        kept_values_(source.options->keep_field.size()),
        kept_buffers_(kept_values_.size()) {}

  void emit(const JsonRecord& json_record) {
    const bool is_on_path = json_record.kind == JsonRecord::Kind::element_on_path;
    const std::string_view path_prefix = is_on_path ? element_path_ : "";
    parse(json_record, is_on_path ? requires_object_on_path_ : requires_object_);

    Record record{json_record.json, {}, json_record.number, kept_values_};
    std::size_t kept_index = 0;
    for (JsonField& field : fields_.all) {
      const std::string_view path =
          field.path.substr(std::min(path_prefix.size(), field.path.size()));
      if (field.role == JsonField::Role::text) {
        if (parser_.select_field(path)) field.mark_seen();
        continue;
      }
      const bool is_id = field.role == JsonField::Role::id;
      const auto value = parser_.get_scalar(path, is_id ? id_buffer_ : kept_buffers_[kept_index]);
      if (value) field.mark_seen();
      (is_id ? record.id : kept_values_[kept_index++]) = value.value_or("");
    }
    if (!parser_.has_selection()) {
      const bool has_text_fields = !source_.options->field.empty();
      if (has_text_fields) ++stats_.missing_field_count;
      if (!has_text_fields || source_.is_exhaustive()) parser_.select_root();
    }
    if (stats_.record_count++ < max_sampled_records && !fields_.all.empty()) {
      fields_.sample_names(parser_, path_prefix);
    }
    text_ = record.text = parser_.get_text();
    record.value_offsets = parser_.get_value_offsets();
    source_offset_ = block_.get_file_offset() + (json_record.json.data() - block_.text.data());
    block_.set_record_range(json_record.range);
    record.emit(source_, translate_, block_.on_document);
  }

  /// Throws if the value around the records is malformed, or has their array twice.
  void check_envelope(std::string_view json, std::uint64_t line) {
    std::string repaired;
    append_repaired_utf8(json, repaired);
    repaired.reserve(repaired.size() + PaddedView::padding);
    parser_.set_position_label(":");
    parser_.parse({repaired.data(), repaired.size()}, line);
    parser_.require_unique(element_path_.substr(0, element_path_.size() - 3));
  }

  BlockStats get_stats() {
    stats_.replacement_count = parser_.get_replacement_count();
    return stats_;
  }

 private:
  /// Field names for error messages come from at most this many records of each block.
  static constexpr std::size_t max_sampled_records = 16;

  void parse(const JsonRecord& record, bool requires_object) {
    parser_.set_position_label(record.number == record.line ? ":" : ": record ");
    try {
      if (fields_.all.empty()) {
        return parser_.parse_leniently(record.json, record.number,
                                       record.kind != JsonRecord::Kind::value);
      }
      parser_.parse(record.json, record.number);
      if (requires_object) parser_.require_object();
    } catch (const Error& error) {
      fields_.rethrow_with_names(error);
    }
  }

  const InputSource& source_;
  JsonFields& fields_;
  std::string_view element_path_;
  RecordBlock& block_;
  JsonParser parser_;
  bool requires_object_;
  bool requires_object_on_path_;
  BlockStats stats_;

  // Of the current record.
  std::vector<std::string_view> kept_values_;
  std::vector<std::string> kept_buffers_;
  std::string id_buffer_;
  std::string_view text_;
  std::uint64_t source_offset_ = 0;
  const EditTranslator translate_ = [this](std::vector<Edit>& edits) {
    translate_edits(parser_.get_source_map(source_offset_), text_, 0, edits);
  };
};

/// JSON Lines, which is the fastest to divide, or else whatever a JsonRecordScanner accepts.
class JsonSyntax final : public RecordSyntax {
 public:
  explicit JsonSyntax(const OpenRequest& request)
      : source_(request.source),
        max_record_size_(request.limits.max_record_size),
        fields_(source_) {}

  std::optional<std::size_t> read_header(std::string_view prefix, bool is_whole_file) override {
    const std::size_t max_size = std::min(max_detection_size, max_record_size_);
    const std::string_view json = prefix.substr(0, max_size);
    const std::size_t begin = skip_json_comments(json);
    const std::size_t line_end = simd::find_byte_or_line_end(json, begin, '\n');
    const bool has_second_line = json.find_first_not_of(" \t\r\n", line_end) != json.npos;
    if (!has_second_line && !is_whole_file && json.size() < max_size) return std::nullopt;

    const std::string_view path = source_.get_uncompressed_path();
    const bool is_named_as_lines =
        ends_with_ignoring_case(path, ".jsonl") || ends_with_ignoring_case(path, ".ndjson");
    const bool is_one_line = is_whole_file && prefix.size() <= max_size && !has_second_line;
    const bool is_array_of_records =
        json.substr(begin).starts_with('[') && fields_.require_object(0);
    const bool is_json_lines = (has_second_line || (is_one_line && is_named_as_lines)) &&
                               find_json_record_end(json, begin) <= line_end &&
                               !is_array_of_records;
    if (is_json_lines) return 0;

    auto array_path = fields_.find_array_path();
    if (is_named_as_lines && array_path != "") array_path.reset();
    if (array_path) element_path_ = std::string(*array_path) + "*.";
    first_scanner_.emplace(source_.path, array_path);
    scanner_ = first_scanner_;
    return 0;
  }

  std::size_t measure_complete_records(PaddedView text, std::uint64_t file_offset) override {
    if (!scanner_) return measure_complete_rows(text, {.quotes = false});
    const std::size_t size = scanner_->scan(text, JsonRecordScanner::End::unknown, {});
    if (size != 0) {
      const std::scoped_lock lock(scanners_mutex_);
      scanners_by_offset_.emplace(file_offset + size, *scanner_);
    }
    return size;
  }

  BlockStats parse(RecordBlock& block) override {
    JsonRecordEmitter emitter(source_, max_record_size_, fields_, element_path_, block);
    const PaddedView text(block.text.data(), block.text.size());
    if (!first_scanner_) {
      emit_lines(text, block.get_first_line(), emitter);
      return emitter.get_stats();
    }
    take_scanner(block.get_file_offset())
        .scan(text, block.is_last() ? JsonRecordScanner::End::file : JsonRecordScanner::End::block,
              {.on_record = [&](const JsonRecord& record) { emitter.emit(record); },
               .on_envelope = [&](std::string_view json,
                                  std::uint64_t line) { emitter.check_envelope(json, line); }});
    return emitter.get_stats();
  }

  std::string_view get_long_record_hint() const override {
    return scanner_ ? "; a `field` such as posts.*.text makes each element of an array a record"
                    : "";
  }

  void finish() const override { fields_.check_all_seen(); }

 private:
  /// A file with a longer first line is not detected as JSON Lines.
  static constexpr std::size_t max_detection_size = mib;

  static void emit_lines(PaddedView text, std::uint64_t line, JsonRecordEmitter& emitter) {
    for (std::size_t line_start = 0; line_start < text.size(); ++line) {
      std::size_t begin = line_start;
      // Files joined by `cat` keep their byte order marks.
      while (text.substr(begin).starts_with(utf8_byte_order_mark)) {
        begin += utf8_byte_order_mark.size();
      }
      const std::size_t end = simd::find_byte_or_line_end(text, begin, '\n');
      const RecordRange range{line_start, skip_line_end(text, end)};
      const PaddedView json = text.slice(begin, end - begin);
      if (json.find_first_not_of(" \t") != json.npos) emitter.emit({json, range, line, line});
      line_start = range.end;
    }
  }

  JsonRecordScanner take_scanner(std::uint64_t file_offset) {
    const std::scoped_lock lock(scanners_mutex_);
    const auto node = scanners_by_offset_.extract(file_offset);
    return node ? node.mapped() : *first_scanner_;
  }

  InputSource source_;
  std::size_t max_record_size_;
  JsonFields fields_;
  std::string element_path_;  ///< Such as "posts.*.".

  // Empty for JSON Lines.
  std::optional<JsonRecordScanner> scanner_;        ///< The reader's.
  std::optional<JsonRecordScanner> first_scanner_;  ///< At the start of the file.
  std::mutex scanners_mutex_;
  std::map<std::uint64_t, JsonRecordScanner> scanners_by_offset_;  ///< At each later block.
};

std::unique_ptr<BlockReader> open_json(const OpenRequest& request) {
  return open_records(request, std::make_unique<JsonSyntax>(request));
}

}  // namespace

constexpr InputFormat json_format{.name = "JSON",
                                  .option_value = InputOptions::Format::jsonl,
                                  .suffixes = {".jsonl", ".ndjson", ".json"},
                                  .fields = InputFormat::Fields::optional,
                                  .open = open_json};

}  // namespace millrace
