#pragma once

#include <millrace/document.h>

namespace millrace::jobs {

/// Whether `text` is all of its document, so that no other call of `map` receives a part of it.
inline bool is_whole_document(const Lines& text) {
  return text.offset() == 0 && text.after().empty() && text.reaches_end();
}

}  // namespace millrace::jobs
