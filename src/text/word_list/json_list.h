#pragma once

#include "text/word_list/list_file.h"

namespace millrace {

/// Returns whether `list` is meant to be JSON, valid or not. A text list may start with a term such
/// as "[蓝莓]".
bool is_json_list(const ListFile& list);

/// Calls `on_entry` with each entry of a JSON array, or of an object that maps categories to
/// arrays. An element is a string, an integer, or an object whose members are named like columns.
void read_json_list(const ListFile& list, const ListEntryCallback& on_entry);

}  // namespace millrace
