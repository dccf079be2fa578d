// The fields of the input types that a task in another process needs. Each function binds every
// field, so a new field does not compile until it is listed here.
#pragma once

#include <millrace/input_options.h>

#include "engine/input/input_file.h"

namespace millrace {

/// Leaves out `inputs`, which a task receives as splits.
void visit_fields(InputOptions& options, auto& visit) {
  auto& [inputs, listing, subfolders, hidden, include, exclude, skip_unreadable, encoding,
         bad_bytes, field, id_field, keep_field, input_format, markup, quotes, csv_escape, pre,
         pre_glob, min_split, max_split] = options;
  using Names = std::vector<std::string>;
  visit(listing, subfolders, hidden, include, exclude, skip_unreadable, encoding, bad_bytes,
        static_cast<Names&>(field), id_field, static_cast<Names&>(keep_field), input_format, markup,
        quotes, csv_escape, pre, pre_glob, min_split, max_split);
}

/// Only for regular files.
void visit_fields(InputFile& file, auto& visit) {
  auto& [path, size, version, input, kind, format_index, is_discovered, is_included, operand_index,
         index] = file;
  visit(path, size, version.inode, version.modification_time, format_index, is_discovered,
        is_included, operand_index, index);
}

}  // namespace millrace
