#pragma once

#include <cstdint>

#include <millrace/codec.h>

namespace millrace::jobs {

/// The number of a term's occurrences and, if requested, of the documents that contain it.
struct TermStats {
  TermStats& operator+=(const TermStats& other) {
    count += other.count;
    document_count += other.document_count;
    return *this;
  }

  std::uint64_t count = 0;
  std::uint64_t document_count = 0;
};

}  // namespace millrace::jobs

template <>
struct millrace::Codec<millrace::jobs::TermStats>
    : Fields<&jobs::TermStats::count, &jobs::TermStats::document_count> {};
