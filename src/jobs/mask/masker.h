#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include <millrace/phrases.h>

#include "engine/input/input_setup.h"
#include "formats/input_format.h"
#include "jobs/mask/edit_finder.h"

namespace millrace {

/// Writes masked copies of files, searching each as it reads it. Not thread-safe.
class Masker {
 public:
  /// `replaces` is `Options::replace`.
  Masker(const InputSetup& setup, const Phrases& phrases, std::size_t max_record_size,
         bool replaces);

  void write_copy(const InputFile& file, std::unique_ptr<File> target, const std::stop_token& stop);

 private:
  /// Receives the edits of the source for one block.
  using EditsCallback = std::function<void(std::vector<Edit>& edits)>;

  void write_stream_copy(const InputFile& file, std::unique_ptr<File> target,
                         const std::stop_token& stop);
  void write_container_copy(const InputFile& file, File& target, const std::stop_token& stop);
  void find_source_edits(const InputFormat& format, const OpenRequest& request,
                         const EditsCallback& on_edits);

  const InputSetup& setup_;
  EditFinder finder_;
  BlockLimits limits_;
  Block block_;
};

}  // namespace millrace
