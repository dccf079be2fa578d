#include "jobs/mask/masker.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "engine/input/text_stream.h"
#include "jobs/mask/masked_file.h"

namespace millrace {
namespace {

/// Returns the possible separators and the quote of a table that is read as plain text.
std::string_view get_table_punctuation(const InputSource& source) {
  return source.options->field.empty() && source.has_table_suffix() ? ",;\t|\"" : "";
}

}  // namespace

Masker::Masker(const InputSetup& setup, const Phrases& phrases, std::size_t max_record_size,
               bool replaces)
    : setup_(setup),
      finder_(phrases, replaces),
      limits_{.margin = phrases.mask_margin(), .max_record_size = max_record_size} {}

void Masker::write_copy(const InputFile& file, std::unique_ptr<File> target,
                        const std::stop_token& stop) {
  if (file.get_format().editing == InputFormat::Editing::container) {
    return write_container_copy(file, *target, stop);
  }
  write_stream_copy(file, std::move(target), stop);
}

void Masker::write_stream_copy(const InputFile& file, std::unique_ptr<File> target,
                               const std::stop_token& stop) {
  TextStream original(setup_, {&file}, TextMode::aligned, stop);
  MaskedFile copy(original, file.path, std::move(target), limits_.max_record_size);
  find_source_edits(
      original.format(),
      {.source = file.to_source(setup_.options, TextMode::aligned),
       .limits = limits_,
       .stop = stop,
       .open_text = [&](std::uint64_t /*offset*/) { return DecodedText{copy.open_tee()}; }},
      [&](std::vector<Edit>& edits) {
        copy.add_edits(edits);
        copy.release_until(block_.source_end);
      });
  copy.finish();
}

void Masker::write_container_copy(const InputFile& file, File& target,
                                  const std::stop_token& stop) {
  const OpenRequest request{.source = file.to_source(setup_.options, TextMode::aligned),
                            .limits = limits_,
                            .stop = stop,
                            .open_text =
                                [&](std::uint64_t /*offset*/) {
                                  return DecodedText{std::make_unique<TextStream>(
                                      setup_, FileRange{&file}, TextMode::aligned, stop)};
                                },
                            .open_file = get_file_opener(setup_, file),
                            .file_size = file.size};
  std::vector<Edit> all_edits;
  find_source_edits(file.get_format(), request, [&](std::vector<Edit>& edits) {
    std::ranges::move(edits, std::back_inserter(all_edits));
  });
  std::ranges::stable_sort(all_edits, {}, &Edit::begin);
  file.get_format().write_edited_copy(request, all_edits, target);
  target.close();
}

void Masker::find_source_edits(const InputFormat& format, const OpenRequest& request,
                               const EditsCallback& on_edits) {
  const std::string_view kept_punctuation = get_table_punctuation(request.source);
  const auto reader = format.open(request);
  if (!reader) return;
  const Cut cut_anywhere = [](std::string_view text) { return text.size(); };
  for (std::vector<Edit> block_edits; reader->read_block(block_, cut_anywhere);
       block_edits.clear()) {
    block_.parser->parse(block_, [&](const Lines& text, const EditTranslator& translate) {
      std::vector<Edit> edits = finder_.find_edits(text, kept_punctuation);
      if (edits.empty()) return;
      translate(edits);
      std::ranges::move(edits, std::back_inserter(block_edits));
    });
    on_edits(block_edits);
  }
}

}  // namespace millrace
