#include "command/input_flags.h"

#include "command/flag_actions.h"

namespace millrace {

std::vector<Command::Flag> make_input_flags(InputOptions& options, Input::Query& query) {
  using enum InputOptions::BadBytes;
  using enum InputOptions::Format;
  using Markup = InputOptions::Markup;
  return {
      {"--include", "GLOB", "read only these files of a directory; repeatable",
       add_text("--include", options.include)},
      {"--exclude", "GLOB", "skip these files and subdirectories; repeatable",
       add_text("--exclude", options.exclude)},
      {"--hidden", "", "read all hidden files and Hadoop's markers too", set_true(options.hidden)},
      {"--field", "NAME", "read this field or column of each record; repeatable",
       add_text("--field", options.field)},
      {"--id-field", "NAME", "the field that names a record (default: file and line)",
       set_text("--id-field", options.id_field), true},
      {"--input-format", "NAME",
       "text, jsonl, csv, tsv, html, markdown, xml, docx, xlsx or archive (default: by suffix)",
       set_choice(
           "--input-format", options.input_format,
           {"text", "jsonl", "csv", "tsv", "html", "markdown", "xml", "docx", "xlsx", "archive"},
           {text, jsonl, csv, tsv, html, markdown, xml, docx, xlsx, archive}),
       true},
      {"--markup", "html|none", "read a field or column as a browser shows it, or as written",
       set_choice("--markup", options.markup, {"html", "none"}, {Markup::html, Markup::none}),
       true},
      {"--csv-escape", "CHAR", "the character that escapes the next one in CSV or TSV, such as \\",
       set_text("--csv-escape", options.csv_escape), true},
      {"--no-quotes", "", "quotes in CSV or TSV are ordinary text",
       [&](std::string_view /*none*/) { options.quotes = false; }},
      {"--pre", "COMMAND", "run COMMAND with each file's path, and read what it prints",
       set_text("--pre", options.pre), true},
      {"--pre-glob", "GLOB", "apply --pre only to these files; repeatable",
       add_text("--pre-glob", options.pre_glob)},
      {"--db", "URL", "read from sqlite:PATH, postgresql://... or mysql://...",
       set_text("--db", query.url), true},
      {"--query", "SQL", "the rows to read from --db", set_text("--query", query.sql), true},
      {"--encoding", "NAME", "of files with no byte order mark, such as GBK (default UTF-8)",
       set_text("--encoding", options.encoding), true},
      {"--bad-bytes", "fail|replace", "stop at invalid text (default), or put U+FFFD for it",
       set_choice("--bad-bytes", options.bad_bytes, {"fail", "replace"}, {fail, replace})},
      {"--skip-unreadable", "", "continue without files that cannot be opened, and name them",
       set_true(options.skip_unreadable)},
  };
}

}  // namespace millrace
