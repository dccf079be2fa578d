#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/command.h>
#include <millrace/error.h>
#include <millrace/screen.h>
#include <millrace/utf8.h>

#include "commands.h"
#include "flags.h"
#include "terminal.h"

namespace millrace::cli {
namespace {

constexpr int hits_found_status = 1;

/// `Command::add_number` would reject 0.
std::uint64_t parse_context(std::string_view text) {
  std::uint64_t length = 0;
  if (std::from_chars(text.begin(), text.end(), length) != std::from_chars_result{text.end(), {}}) {
    throw Error(Error::Kind::usage, "--context takes a number of characters, not '" +
                                        escape_control_characters(text) + "'");
  }
  return length;
}

bool should_highlight(const ScreenOptions& screen_options, const Options& options) {
  const char* const no_color = std::getenv("NO_COLOR");
  return screen_options.by == ScreenOptions::By::hit &&
         screen_options.format == OutputFormat::tsv && options.output.empty() &&
         is_terminal(STDOUT_FILENO) && (no_color == nullptr || *no_color == '\0');
}

/// Returns the TSV row with the match in bold red, and every other control character escaped.
std::string format_highlighted_row(const HitRow& hit, bool has_match_column) {
  const auto escape = [](std::string_view text) { return escape_control_characters(text); };
  std::string row = escape(hit.document) + '\t' + std::to_string(hit.line) + '\t' +
                    std::to_string(hit.column) + '\t' + escape(hit.term) + '\t' +
                    escape(hit.category) + '\t' + escape(hit.context.substr(0, hit.match_begin)) +
                    "\x1B[1;31m" +
                    escape(hit.context.substr(hit.match_begin, hit.match_end - hit.match_begin)) +
                    "\x1B[0m" + escape(hit.context.substr(hit.match_end));
  if (has_match_column) row += hit.is_loose ? "\tloose" : "\tstrict";
  if (!hit.replacement.empty()) row += '\t' + escape(hit.replacement);
  for (const std::string_view value : hit.kept_values) row += '\t' + escape(value);
  return row + '\n';
}

std::string format_summary(const ScreenSummary& summary) {
  const auto pluralize = [](std::uint64_t number, const char* noun) {
    return std::to_string(number) + ' ' + noun + (number == 1 ? "" : "s");
  };
  return pluralize(summary.document_count, "document") + " read, " +
         std::to_string(summary.flagged_document_count) + " flagged, " +
         std::to_string(summary.skipped_file_count) + " skipped; " +
         pluralize(summary.hit_count, "hit");
}

}  // namespace

int run_screen_command(int argc, char** argv) {
  Command command({.name = "millrace screen",
                   .operands = "--terms FILE [INPUT...]",
                   .about =
                       "Finds listed words and phrases. Exits with 0 if it read everything and "
                       "found nothing,\n1 if it found something, and 2 on any error.",
                   .examples = R"(  millrace screen --terms spam.txt --terms abuse.csv articles/
  millrace screen --terms spam.txt --allow harmless.txt --loose --by document articles/
  millrace screen --terms terms.xlsx --by verdict --format csv site/ > verdicts.csv
  millrace screen --terms spam.txt --field text --write-clean clean posts.jsonl.gz
  millrace screen --term zorp --context 20 articles/
  millrace screen --terms spam.txt --mask masked articles/
  millrace screen --terms spam.txt draft.md && publish draft.md
)"});
  ScreenOptions screen_options;
  ListFlags list_flags;
  list_flags.add_list_flag(
      command, "--terms",
      "a term a line, optionally with a tab and a category, or a spreadsheet; repeatable",
      screen_options.terms);
  std::vector<ListSource::Entry> single_terms;
  command.add({"--term", "TEXT", "one term; repeatable",
               [&](std::string_view text) { single_terms.push_back({std::string(text)}); }});
  list_flags.add_list_flag(
      command, "--patterns",
      "a regular expression a line, optionally with a tab and a category; repeatable",
      screen_options.patterns);
  list_flags.add_list_flag(command, "--allow",
                           "phrases that suppress the hits inside them; repeatable",
                           screen_options.allow);
  list_flags.add_list_flag(command, "--dictionary", "more words for --whole-words; repeatable",
                           screen_options.dictionaries);
  list_flags.add_format_flags(command);
  command.add_switch("--whole-words", "in Chinese and other unspaced text, match only whole words",
                     screen_options.whole_words);
  command.add_switch("--loose",
                     "also match traditional forms, accents, look-alikes and inserted symbols",
                     screen_options.loose);
  const EnumFlag<ScreenOptions::By> by_flag(
      command, "--by", ScreenOptions::by_names,
      "a row for each hit (default), the hits for each name, or every document's status");
  command.add({"--context", "N", "characters to show on each side of a hit",
               [&](std::string_view text) { screen_options.context = parse_context(text); }});
  FieldList kept_fields;
  command.add({"--keep-field", "NAME", "copy this field of each record into the rows; repeatable",
               [&](std::string_view name) { kept_fields.emplace_back(name); }});
  const EnumFlag<OutputFormat> format_flag = add_format_flag(command);
  OutputOptions copies;
  add_output_flag(command, "--mask", "DIR",
                  "also write copies of the inputs there, with every hit starred out", copies.mask);
  command.add_switch("--replace", "make --mask write the lists' replacements instead of stars",
                     copies.replace);
  add_output_flag(command, "--write-clean", "DIR",
                  "also copy the files and records without hits there", copies.write_clean);
  add_output_flag(command, "--write-flagged", "DIR",
                  "also copy the files and records with hits there", copies.write_flagged);
  add_report_flag(command, screen_options.report);

  bool is_clean = true;
  const int status = command.run(argc, argv, [&](Options& options) {
    screen_options.list_delimiter = list_flags.resolve_formats();
    screen_options.by = by_flag.get_value().value_or(ScreenOptions::By::hit);
    screen_options.format = format_flag.get_value().value_or(OutputFormat::tsv);
    if (!single_terms.empty())
      screen_options.terms.push_back(ListSource::from_entries(single_terms, "term"));
    options.keep_field = kept_fields;
    options.mask = copies.mask;
    options.replace = copies.replace;
    options.write_clean = copies.write_clean;
    options.write_flagged = copies.write_flagged;
    const auto print_hit = [&](const HitRow& hit) {
      write_to_terminal(format_highlighted_row(hit, screen_options.loose));
    };
    const ScreenSummary summary = should_highlight(screen_options, options)
                                      ? screen(screen_options, options, print_hit)
                                      : screen(screen_options, options);
    is_clean = summary.is_clean();
    if (options.on_warning) options.on_warning(format_summary(summary));
    return summary.report;
  });
  return status == 0 && !is_clean ? hits_found_status : status;
}

}  // namespace millrace::cli
