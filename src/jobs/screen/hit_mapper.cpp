#include "jobs/screen/hit_mapper.h"

#include <array>
#include <utility>

#include <millrace/detail/any_byte.h>
#include <millrace/utf8.h>

#include "base/messages.h"
#include "jobs/screen/schema.h"
#include "jobs/screen/settings.h"
#include "jobs/screen/statistics.h"
#include "jobs/screen/verdict.h"
#include "jobs/whole_document.h"

namespace millrace::jobs {
namespace {

constexpr std::size_t max_batch_size = 16 * 1024;

bool may_have_controls(std::string_view text) {
  // 0xC2 is the lead byte of the C1 controls, and of a few other characters.
  return detail::any_byte([](auto byte) { return (byte < ' ') | (byte == 0x7F) | (byte == 0xC2); },
                          text);
}

}  // namespace

void HitMapper::setup(Context& context) {
  MatchingMapper::setup(context);
  const Config& config = context.config();
  const ScreenOptions::By by = screen_settings::get_by(config);
  const bool has_report = config.flag(screen_settings::has_report);
  if (by == ScreenOptions::By::hit) {
    shows_match_kind_ = config.flag(screen_settings::loose);
    shows_replacements_ = shows_replacements(context);
    hit_output_.setup(config, screen_settings::format,
                      make_screen_schema(config, shows_replacements_));
  }
  keeps_snippets_ =
      has_report || (by == ScreenOptions::By::hit && hit_output_.get_writer() == nullptr);
  if (config.find(screen_settings::context))
    snippet_.side_length = config.integer(screen_settings::context, 0);
  if (has_report) remaining_clean_count_ = max_report_rows;
  if (by == ScreenOptions::By::verdict) remaining_clean_count_ = UINT64_MAX;
  if (remaining_clean_count_ != 0 && context.task_id() == 0) write_unread_inputs(context);
}

void HitMapper::write_unread_inputs(Context& context) {
  const Config& config = context.config();
  for (std::uint64_t index = 0; const auto path = config.find(str_format("input.unread.{}", index));
       ++index) {
    key_ = {{UINT64_MAX, index}, {}};
    add_delta({.kind = PositionDelta::unread_name, .text = *path});
    flush_batch(context);
  }
}

void HitMapper::map(Lines text, Context& context) {
  const Document& document = text.document();
  key_ = {{document.file, document.record}, {0, 0, text.offset(), 0}};
  bool has_name = text.offset() == 0 && remaining_clean_count_ != 0;
  if (has_name) add_document(document, context);
  const std::uint64_t hit_count = find_hits(text, Order::by_position, context,
                                            [&](const Lines& slice, std::span<const Hit> hits) {
                                              if (!hits.empty() && !std::exchange(has_name, true))
                                                add_document(document, context);
                                              if (slice.document().locator == nullptr)
                                                return add_written_hits(slice, hits, context);
                                              add_located_hits(slice, hits, context);
                                            });
  flush_batch(context);
  if (hit_count == 0 && has_name && is_whole_document(text)) --remaining_clean_count_;
}

void HitMapper::add_document(const Document& document, Context& context) {
  add_delta({.kind = PositionDelta::document_name, .text = document.name()});
  for (std::uint32_t index = 0; const std::string_view value : document.kept_values) {
    add_delta({.kind = PositionDelta::kept_value, .index = index++, .text = value});
    if (batch_.size() >= max_batch_size) flush_batch(context);
  }
}

void HitMapper::add_written_hits(const Lines& slice, std::span<const Hit> hits, Context& context) {
  std::size_t offset = 0;
  for (const Hit& hit : hits) {
    add_hit(slice, hit, PositionDelta::measure(slice.slice(offset, hit.begin - offset)));
    offset = hit.begin;
    if (batch_.size() >= max_batch_size) flush_batch(context);
  }
  if (!slice.after().empty())
    add_delta(PositionDelta::measure(slice.slice(offset, slice.size() - offset)));
}

void HitMapper::add_located_hits(const Lines& slice, std::span<const Hit> hits, Context& context) {
  flush_batch(context);
  for (const Hit& hit : hits) {
    const std::uint64_t offset = slice.offset() + hit.begin;
    const auto [line, column] = slice.document().locator->locate(offset);
    add_delta({.kind = PositionDelta::restart, .lines = line - 1, .columns = column - 1});
    add_hit(slice, hit, {});
    context.write({key_.group, {line, column, offset, (hit.end - hit.begin) << 32 | hit.term}},
                  batch_.view());
    batch_.clear();
  }
}

void HitMapper::add_hit(const Lines& slice, const Hit& hit, PositionDelta delta) {
  delta.kind = hit.loose ? PositionDelta::loose_hit : PositionDelta::strict_hit;
  delta.index = hit.term;
  const bool formats_cells = hit_output_.get_writer() != nullptr;
  if (keeps_snippets_ || formats_cells) snippet_.assign(slice, hit);
  if (keeps_snippets_) {
    delta.match_begin = static_cast<std::uint32_t>(snippet_.match_begin);
    delta.match_end = static_cast<std::uint32_t>(snippet_.match_end);
    delta.text = snippet_.text;
  }
  if (formats_cells) {
    format_cells(hit);
    delta.cells = cells_;
  }
  add_delta(delta);
}

void HitMapper::format_cells(const Hit& hit) {
  const RowWriter& writer = *hit_output_.get_writer();
  // Piped rows often reach a terminal too, so text rows never contain a snippet's raw controls.
  std::string escaped;
  if (!writer.escapes_controls() && may_have_controls(snippet_.text)) {
    escaped = escape_control_characters(snippet_.text);
  }
  std::array<RowCell, 5> cells{phrases().term(hit.term),
                               join_categories(phrases(), hit.term, categories_),
                               escaped.empty() ? snippet_.text : escaped};
  std::size_t cell_count = 3;
  if (shows_match_kind_) cells[cell_count++] = hit.loose ? "loose" : "strict";
  if (shows_replacements_) cells[cell_count++] = phrases().replacement(hit.term);
  cells_.clear();
  writer.append_cells(position_column_count, std::span(cells).first(cell_count), cells_);
}

void HitMapper::flush_batch(Context& context) {
  if (batch_.size() == 0) return;
  context.write(key_, batch_.view());
  ++std::get<3>(key_.order);
  batch_.clear();
}

}  // namespace millrace::jobs
