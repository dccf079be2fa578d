#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <millrace/buffer.h>

#include "formats/record_layout.h"
#include "jobs/copies/copy_encoder.h"
#include "jobs/copies/copy_plan.h"

namespace millrace {

/// The clean and the flagged directory, indexed by whether a document is flagged. One may be null.
using FilterDirectories = std::array<CopyDirectory*, 2>;

struct MappedRecord {
  RecordRange range;
  bool is_flagged = false;
};

/// The clean and the flagged copy of one file of records. A copy without records is not created,
/// except that a file with no record at all is clean.
class RecordCopies {
 public:
  /// What a range of the original adds to one copy, encoded and compressed.
  struct Chunk {
    Buffer separator;  ///< Precedes `body` if the copy so far ends with a record.
    Buffer body;
    bool has_records = false;
    bool ends_with_record = false;
  };
  using Chunks = std::array<Chunk, 2>;

  RecordCopies(const FilterDirectories& directories, const PlannedCopy& plan, CopyFormat format)
      : directories_(directories), plan_(plan), format_(std::move(format)) {}

  const CopyFormat& get_format() const { return format_; }

  /// Overwrites `chunks`. `text` has whole characters, starts at `offset` and contains `records`,
  /// which are in order. Thread-safe.
  void divide(std::string_view text, std::uint64_t offset, std::span<const MappedRecord> records,
              Chunks& chunks) const;

  /// Call it in the order of the original.
  void write(const Chunks& chunks);
  void finish();

 private:
  struct Copy {
    std::optional<PartFile> file;
    std::string deferred;  ///< The chunks that precede the first record.
    bool ends_with_record = false;
  };

  void create_file(std::size_t index);

  FilterDirectories directories_;
  const PlannedCopy& plan_;
  CopyFormat format_;
  std::array<Copy, 2> copies_;
  bool has_records_ = false;
};

}  // namespace millrace
