#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.h"
#include "io/byte_stream.h"
#include "io/charset/encoding.h"
#include "io/charset/transcoder.h"

namespace millrace {

/// How to decode text that has no byte order mark.
struct Decoding {
  Encoding encoding;
  bool replace_bad_bytes = false;

  /// The remedy appended to the error about invalid bytes.
  std::string hint =
      "name the file's encoding with `encoding` (such as GBK), or go on with `bad_bytes` replace";
};

/// Decodes another stream to valid UTF-8. A byte order mark overrides the encoding and is dropped.
class DecodingStream final : public ByteStream {
 public:
  static constexpr std::size_t chunk_size = 128 * kib;

  /// The memory of one chunk: its input, up to three output bytes per input byte, and its decoder.
  static constexpr std::size_t chunk_memory = 4 * chunk_size + 16 * kib;

  /// Reads the first bytes of `source`. Errors name `path`.
  DecodingStream(std::unique_ptr<ByteStream> source, std::string path, Decoding decoding);

  std::size_t read(char* buffer, std::size_t size) override;

  /// Decodes a chunk for a later `read`, unless `max_queued` chunks are queued. Any number of
  /// threads may call this concurrently with the reader; they decode in parallel if the encoding
  /// has restart points.
  void decode_ahead(std::size_t max_queued);

  /// The encoding in use, with its byte order mark.
  const Encoding& encoding() const { return decoding_.encoding; }

  /// The number of invalid sequences replaced with U+FFFD so far.
  std::uint64_t get_replacement_count() const { return replacement_count_; }

 private:
  struct Chunk {
    PaddedView padded_text() const { return {text.data(), text.size() - PaddedView::padding}; }

    std::string bytes;
    std::uint64_t offset = 0;
    std::string text;
    std::uint64_t line_ends = 0;
    std::optional<Transcoder> decoder;
    Transcoder::Result result;
    std::exception_ptr error;
    bool last = false;
    bool ready = false;
  };

  Chunk* enqueue(std::size_t max_queued);
  bool read_chunk(Chunk& chunk);
  void decode_independently(Chunk& chunk) const;
  void decode_sequentially(Chunk& chunk, bool flush);
  Transcoder make_decoder() const;
  void advance();

  std::string path_;
  Decoding decoding_;

  std::mutex source_mutex_;
  std::unique_ptr<ByteStream> source_;
  std::string remainder_;
  std::uint64_t offset_ = 0;
  bool at_restart_ = true;
  bool source_ended_ = false;
  std::optional<Transcoder> sequential_decoder_;  ///< For chunks with no restart point.

  std::mutex queue_mutex_;
  std::condition_variable chunk_ready_;
  std::deque<std::unique_ptr<Chunk>> queue_;
  std::vector<std::unique_ptr<Chunk>> free_chunks_;

  std::unique_ptr<Chunk> current_;
  std::string_view unread_;
  std::uint64_t line_ = 1;
  std::uint64_t replacement_count_ = 0;
};

/// Decodes all of `bytes`, as a DecodingStream does.
std::string decode_text(std::string_view bytes, std::string path, Decoding decoding);

}  // namespace millrace
