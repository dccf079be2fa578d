#include "io/charset/decoding_stream.h"

#include <array>
#include <utility>

#include "base/messages.h"
#include "base/unicode/simd/scan.h"

namespace millrace {
namespace {

std::string format_hex_bytes(std::string_view bytes) {
  std::string out;
  for (const unsigned char byte : bytes)
    out += str_format("{}0x{:02X}", out.empty() ? "" : " ", byte);
  return out;
}

}  // namespace

DecodingStream::DecodingStream(std::unique_ptr<ByteStream> source, std::string path,
                               Decoding decoding)
    : path_(std::move(path)), decoding_(std::move(decoding)), source_(std::move(source)) {
  remainder_.resize(Encoding::max_bom_size);
  remainder_.resize(source_->read_fully(remainder_.data(), remainder_.size()));
  if (auto bom_encoding = Encoding::from_bom(remainder_))
    decoding_.encoding = std::move(*bom_encoding);
  if (encoding().requires_bom() && !remainder_.empty()) {
    fail(Error::Kind::input,
         "{0} has no byte order mark, so {1} could mean either byte order; "
         "name one, such as UTF-16LE (usual on Windows) or UTF-16BE",
         path_, encoding().name());
  }
  offset_ = encoding().bom().size();
  remainder_.erase(0, offset_);
}

std::size_t DecodingStream::read(char* buffer, std::size_t size) {
  while (unread_.empty() && !(current_ && current_->last)) advance();
  const std::size_t count = unread_.copy(buffer, size);
  unread_.remove_prefix(count);
  return count;
}

void DecodingStream::decode_ahead(std::size_t max_queued) {
  std::unique_lock source_lock(source_mutex_);
  Chunk* const chunk = source_ended_ ? nullptr : enqueue(max_queued);
  if (chunk == nullptr) return;
  try {
    const bool started_at_restart = at_restart_;
    at_restart_ = read_chunk(*chunk);
    chunk->text.clear();
    if (started_at_restart && at_restart_) {
      source_lock.unlock();
      decode_independently(*chunk);
    } else {
      decode_sequentially(*chunk, at_restart_);
    }
    chunk->text.append(PaddedView::padding, '\0');
    chunk->line_ends = simd::count_line_ends(chunk->padded_text());
  } catch (...) {
    chunk->error = std::current_exception();
    if (source_lock) source_ended_ = true;
  }
  const std::scoped_lock lock(queue_mutex_);
  chunk->ready = true;
  chunk_ready_.notify_one();
}

DecodingStream::Chunk* DecodingStream::enqueue(std::size_t max_queued) {
  const std::scoped_lock lock(queue_mutex_);
  if (queue_.size() >= max_queued) return nullptr;
  if (free_chunks_.empty()) free_chunks_.push_back(std::make_unique<Chunk>());
  queue_.push_back(std::move(free_chunks_.back()));
  free_chunks_.pop_back();
  queue_.back()->ready = false;
  return queue_.back().get();
}

/// Fills `chunk.bytes`. Returns whether the chunk ends at a restart point, so that the next one can
/// be decoded independently.
bool DecodingStream::read_chunk(Chunk& chunk) {
  // The first chunk is small, so that a small file does not allocate `chunk_size` bytes.
  const std::size_t requested_size = offset_ <= Encoding::max_bom_size ? 8 * kib : chunk_size;
  chunk.bytes.resize(requested_size);
  std::size_t size = remainder_.copy(chunk.bytes.data(), requested_size);
  size += source_->read_fully(chunk.bytes.data() + size, requested_size - size);
  chunk.last = source_ended_ = size < requested_size;
  const std::size_t restart = chunk.last ? size : encoding().find_last_restart(chunk.bytes);
  const bool restarts = chunk.last || restart > requested_size / 2;
  const std::size_t end = restarts ? restart : size;
  remainder_.assign(chunk.bytes, end, size - end);
  chunk.bytes.resize(end);
  chunk.offset = std::exchange(offset_, offset_ + end);
  return restarts;
}

void DecodingStream::decode_independently(Chunk& chunk) const {
  if (!chunk.decoder) chunk.decoder = make_decoder();
  // An encoding from a byte order mark is not shared with other files, so building its table pays
  // off only after 1 MiB.
  const bool should_use_table = chunk.offset >= (encoding().bom().empty() ? 0 : mib);
  const DoubleByteTable* const table = should_use_table ? encoding().double_byte_table() : nullptr;
  chunk.result = table != nullptr
                     ? chunk.decoder->append_with_table(*table, chunk.bytes, chunk.text)
                     : chunk.decoder->append(chunk.bytes, true, chunk.text);
}

void DecodingStream::decode_sequentially(Chunk& chunk, bool flush) {
  if (!sequential_decoder_) sequential_decoder_ = make_decoder();
  chunk.result = sequential_decoder_->append(chunk.bytes, flush, chunk.text);
}

Transcoder DecodingStream::make_decoder() const {
  return Transcoder::decoder(encoding(), decoding_.replace_bad_bytes);
}

/// Advances to the next chunk. Errors are thrown here, so that they are reported in input order.
void DecodingStream::advance() {
  const bool after_cr = current_ && current_->padded_text().ends_with('\r');
  std::unique_lock lock(queue_mutex_);
  if (queue_.empty()) {
    lock.unlock();
    decode_ahead(1);
    lock.lock();
  }
  chunk_ready_.wait(lock, [&] { return queue_.front()->ready; });
  // A failed chunk stays at the front of `queue_`, so that every later read throws the same error.
  const Chunk& chunk = *queue_.front();
  if (chunk.error) std::rethrow_exception(chunk.error);
  const PaddedView text = chunk.padded_text();
  const std::uint64_t line = line_ + chunk.line_ends - (after_cr && text.starts_with('\n') ? 1 : 0);
  if (!chunk.result.ok) {
    const std::string& bad_bytes = chunk.result.bad_bytes;
    fail(Error::Kind::input, "{}: line {}, byte offset {}: invalid {} ({}); {}", path_, line,
         chunk.offset + chunk.result.consumed_size - bad_bytes.size(), encoding().name(),
         format_hex_bytes(bad_bytes), decoding_.hint);
  }
  line_ = line;
  replacement_count_ += chunk.result.replaced;
  unread_ = text;
  if (current_) free_chunks_.push_back(std::move(current_));
  current_ = std::move(queue_.front());
  queue_.pop_front();
}

std::string decode_text(std::string_view bytes, std::string path, Decoding decoding) {
  DecodingStream stream(stream_memory(bytes), std::move(path), std::move(decoding));
  std::string text;
  std::array<char, 16 * kib> buffer;
  while (const std::size_t count = stream.read(buffer.data(), buffer.size())) {
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace millrace
