// `count`, and `wordcount`, which has the same flags and Hadoop's operands.

#include <array>
#include <functional>
#include <string>
#include <utility>

#include <millrace/command.h>
#include <millrace/count.h>
#include <millrace/terminal.h>

#include "commands.h"
#include "count_table.h"
#include "flags.h"
#include "terminal.h"

namespace millrace::cli {
namespace {

Report count_to_table(CountOptions count_options, const Options& options) {
  CountTable table(count_options, get_terminal_width(STDOUT_FILENO), write_to_terminal);
  count_options.on_summary = [&](const CountSummary& summary) { table.finish(summary); };
  return count(count_options, options, [&](const CountRow& row) { table.add_row(row); }).report;
}

/// `adjust_options` is called after the arguments are parsed.
int run_counting_command(Command::Help help, int argc, char** argv,
                         const std::function<void(Options&)>& adjust_options) {
  Command command(std::move(help));
  CountOptions count_options;
  const EnumFlag<CountOptions::Words> words_flag(
      command, "--words", CountOptions::words_names,
      "runs between white space (default); those all of A-Z and a-z; or real words without "
      "punctuation, Chinese included");
  command.add({"-d, --delimiter", "CHARS",
               "count the fields between these and line ends; repeatable",
               [&](std::string_view characters) {
                 count_options.delimiter =
                     count_options.delimiter.value_or("") + unescape_delimiters(characters);
               }});
  command.add_switch("-i, --ignore-case", "merge words that differ in case or width",
                     count_options.ignore_case);
  ListFlags list_flags;
  list_flags.add_list_flag(command, "--dictionary",
                           "words to keep whole, in jieba's format; repeatable",
                           count_options.dictionaries);
  list_flags.add_list_flag(command, "--stop-words", "drop the words listed, one a line; repeatable",
                           count_options.stop_words);
  list_flags.add_format_flags(command);
  command.add_number("--min-length", "drop words of fewer characters", count_options.min_length);
  command.add_number("--ngram", "count runs of N words within a line", count_options.ngram);
  command.add_switch("--within-sentences", "stop n-grams at sentence-ending punctuation",
                     count_options.within_sentences);
  command.add({"--group-by", "FIELD",
               "count separately for each value of this field of the records",
               [&](std::string_view field) {
                 if (field.empty())
                   throw Error(Error::Kind::usage, "--group-by needs a field name");
                 count_options.group_by = field;
               },
               true});
  command.add_switch("--group-by-file", "count separately for each file",
                     count_options.group_by_file);
  command.add_number("--min-count", "drop what occurs fewer times", count_options.min_count);
  command.add_switch("--documents", "add a column: how many documents hold the word",
                     count_options.documents);
  const EnumFlag<CountOptions::Sort> sort_flag(command, "--sort", std::array{"word", "count"},
                                               "by bytes (default), or most frequent first");
  command.add_number("--top", "only the N most frequent, in each group if any", count_options.top);
  const EnumFlag<OutputFormat> format_flag = add_format_flag(command);
  add_report_flag(command, count_options.report);

  return command.run(argc, argv, [&](Options& options) {
    adjust_options(options);
    count_options.list_delimiter = list_flags.resolve_formats();
    count_options.words = words_flag.get_value();
    count_options.sort = sort_flag.get_value();
    count_options.format = format_flag.get_value().value_or(OutputFormat::tsv);
    count_options.warn_of_unspaced_chinese =
        is_terminal(STDOUT_FILENO) || is_terminal(STDERR_FILENO);
    const bool shows_table =
        count_options.top != 0 && count_options.top <= CountTable::max_row_count &&
        !format_flag.get_value() && options.output.empty() && is_terminal(STDOUT_FILENO);
    return shows_table ? count_to_table(count_options, options)
                       : count(count_options, options).report;
  });
}

void apply_hadoop_conventions(Options& options) {
  if (options.output.empty()) {
    if (options.inputs.size() < 2 || options.inputs.back().path.empty()) {
      throw Error(Error::Kind::usage, "give at least one input and then an output directory");
    }
    options.output = std::move(options.inputs.back().path);
    options.inputs.pop_back();
  }
  options.listing = Options::Listing::hadoop;
}

}  // namespace

int run_count_command(int argc, char** argv) {
  return run_counting_command({.name = "millrace count",
                               .about = "Counts words, and prints each with a tab and its count.",
                               .examples = R"(  millrace count book.txt
  millrace count --words unicode -i --top 50 --report out.html articles/
  millrace count --words unicode --ngram 2 --min-count 5 --format csv articles/
  millrace count --words unicode --field text --group-by author --top 10 posts.jsonl
  millrace count --delimiter , 'logs/*.csv' -o counts
  cat book.txt | millrace count --words letters --sort count
)"},
                              argc, argv, [](Options& /*options*/) {});
}

int run_wordcount_command(int argc, char** argv) {
  return run_counting_command(
      {.name = "millrace wordcount",
       .operands = "INPUT... OUTPUT",
       .about = "Counts words into the new directory OUTPUT, as Hadoop's WordCount does.",
       .examples = R"(  millrace wordcount input output
  millrace wordcount -D mapreduce.job.reduces=4 'logs/2026-*' output
)"},
      argc, argv, apply_hadoop_conventions);
}

}  // namespace millrace::cli
