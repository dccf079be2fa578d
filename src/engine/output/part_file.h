#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <millrace/buffer.h>

#include "io/compression/compression.h"
#include "io/file_system.h"

namespace millrace {

/// Part files are numbered with five digits.
inline constexpr unsigned max_reducer_count = 100'000;

/// One file of results. If the compression format allows, each chunk is a separate member, which
/// its producer thread compresses. A null `compression` means none.
class PartFile {
 public:
  static void prepare(const Compression* compression, Buffer& chunk);

  PartFile(std::unique_ptr<File> file, const Compression* compression, std::string_view header);

  /// `chunk` has been through `prepare`.
  void write(std::string_view chunk);
  void finish();

 private:
  void write_member(std::string_view text);
  void continue_member(std::string_view text, bool last);

  std::unique_ptr<File> file_;
  const Compression* compression_;
  std::unique_ptr<Compressor> single_member_;
  bool is_empty_ = true;
};

}  // namespace millrace
