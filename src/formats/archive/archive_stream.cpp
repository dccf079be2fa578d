#include "formats/archive/archive_stream.h"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <exception>
#include <string_view>
#include <utility>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/unicode/utf8.h"
#include "formats/archive/libarchive.h"
#include "io/charset/transcoder.h"

namespace millrace {
namespace {

constexpr std::size_t max_member_name_size = 4 * kib;
constexpr std::uint64_t tar_block_size = 512;

/// The end of central directory record of a zip, with the longest comment.
constexpr std::size_t max_zip_trailer_size = 22 + 0xFFFF;

/// Selects a UTF-8 locale for this thread. libarchive converts names to the locale's encoding, and
/// discards those that it cannot represent.
class ScopedUtf8Locale {
 public:
  ScopedUtf8Locale() : previous_(::uselocale(get_locale())) {}
  ~ScopedUtf8Locale() { ::uselocale(previous_); }

  ScopedUtf8Locale(const ScopedUtf8Locale&) = delete;
  ScopedUtf8Locale& operator=(const ScopedUtf8Locale&) = delete;

 private:
  /// Returns null, which leaves the locale unchanged, if the system has none.
  static locale_t get_locale() {
    static auto* const locale = [] {
      auto* const neutral = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
      return neutral != nullptr ? neutral : ::newlocale(LC_CTYPE_MASK, "en_US.UTF-8", nullptr);
    }();
    return locale;
  }

  locale_t previous_;
};

/// Windows stores names in its legacy code page, which the archive does not declare.
std::string decode_member_name(std::string_view bytes, std::string_view declared_encoding) {
  if (find_invalid_utf8(bytes) == std::string_view::npos) return std::string(bytes);
  std::string name;
  for (const std::string_view label : {declared_encoding, {"GB18030"}, {"ibm-437"}}) {
    const Encoding encoding = Encoding::from_name(label, "`encoding`");
    if (encoding.is_utf8() || encoding.is_utf16() || encoding.requires_bom()) continue;
    name.clear();
    if (Transcoder::decoder(encoding, false).append(bytes, true, name).ok) break;
  }
  std::ranges::replace(name, '\\', '/');
  return name;
}

class LibarchiveStream final : public ArchiveStream {
 public:
  explicit LibarchiveStream(ArchiveRequest request) : request_(std::move(request)) {
    if (request_.read_at && open_by_central_directory()) return;
    stream_ = request_.open_stream();
    reader_ = api_.make_reader();
    api_.archive_read_support_format_zip_streamable(reader_.get());
    api_.archive_read_support_format_tar(reader_.get());
    // Otherwise the members after the first end marker would be ignored.
    api_.archive_read_set_format_option(reader_.get(), "tar", "read_concatenated_archives", "1");
    if (open_reader() != ARCHIVE_OK) {
      rethrow_callback_error();
      fail(Error::Kind::input,
           "{} is not a zip or tar archive; fetch it again, or rename it if its suffix is wrong{}",
           request_.source.path, request_.source.get_exclusion_hint());
    }
    read_header();
  }

  std::optional<ArchiveEntry> read_next_entry() override {
    if (std::exchange(has_started_, true)) {
      if (api_.archive_read_data_skip(reader_.get()) != ARCHIVE_OK) fail_as_corrupt();
      entry_name_.clear();
      read_header();
    }
    if (header_status_ == ARCHIVE_EOF) {
      check_end_marker();
      return std::nullopt;
    }
    if (is_header_too_large_) {
      fail(Error::Kind::limit, "{} has a header of more than {}; raise `memory`, or unpack it",
           request_.source.path, format_size(request_.max_header_size));
    }
    // A warning concerns metadata, such as a name that is not UTF-8.
    if (header_status_ != ARCHIVE_OK && header_status_ != ARCHIVE_WARN) fail_as_corrupt();
    entry_read_size_ = 0;
    ArchiveEntry entry = convert_entry();
    entry_name_ = entry.name;
    return entry;
  }

  bool is_zip() const override { return get_format_name().starts_with("ZIP"); }

  std::size_t read(char* buffer, std::size_t size) override {
    const la_ssize_t count = api_.archive_read_data(reader_.get(), buffer, size);
    if (count < 0) fail_as_corrupt();
    entry_read_size_ += count;
    // libarchive has no limit for the window, but touches no more of it than it has decompressed.
    if (entry_read_size_ > request_.max_window_size && has_unlimited_window()) {
      fail(Error::Kind::limit,
           "{}!/{} may need more than {} to decompress; raise `memory`, or unpack the archive",
           request_.source.path, entry_name_, format_size(request_.max_window_size));
    }
    return count;
  }

 private:
  static constexpr std::size_t buffer_size = 64 * kib;

  /// Local headers lack file types and may describe deleted members, so this is preferred.
  bool open_by_central_directory() {
    reader_ = api_.make_reader();
    api_.archive_read_support_format_zip_seekable(reader_.get());
    api_.archive_read_set_seek_callback(reader_.get(), on_seek);
    const bool is_open = open_reader() == ARCHIVE_OK;
    if (is_open) read_header();
    rethrow_callback_error();
    position_ = is_open && !is_header_too_large_ ? position_ : 0;
    return !std::exchange(is_header_too_large_, false) && is_open;
  }

  int open_reader() {
    return api_.archive_read_open(reader_.get(), this, nullptr, on_read, nullptr);
  }

  void read_header() {
    const ScopedUtf8Locale locale;
    header_size_ = 0;
    header_status_ = api_.archive_read_next_header(reader_.get(), &header_);
    header_size_.reset();
  }

  ArchiveEntry convert_entry() const {
    const ScopedUtf8Locale locale;
    const char* const name = api_.archive_entry_pathname(header_);
    if (name == nullptr) {
      fail(Error::Kind::input,
           "{}: a member's name is corrupt, or the system lacks the locale C.UTF-8 to decode it",
           request_.source.path);
    }
    const std::string& encoding = request_.source.options->encoding;
    ArchiveEntry entry;
    entry.name = decode_member_name(name, encoding);
    if (entry.name.size() > max_member_name_size) {
      fail(Error::Kind::limit, "{}: a member's name is longer than {}; unpack the archive",
           request_.source.path, format_size(max_member_name_size));
    }
    while (entry.name.starts_with('/') || entry.name.starts_with("./")) {
      entry.name.erase(0, entry.name.find('/') + 1);
    }
    entry.size = std::max<la_int64_t>(api_.archive_entry_size(header_), 0);
    entry.is_encrypted = api_.archive_entry_is_encrypted(header_) != 0;
    const auto type = api_.archive_entry_filetype(header_);
    const char* const hard_target = api_.archive_entry_hardlink(header_);
    const char* const symbolic_target = api_.archive_entry_symlink(header_);
    // An entry of any type that has data is read, so that no text is missed.
    if (entry.size != 0) return entry;
    if (hard_target != nullptr || symbolic_target != nullptr) {
      entry.type = hard_target != nullptr ? ArchiveEntry::Type::hard_link
                                          : ArchiveEntry::Type::symbolic_link;
      entry.link_target =
          decode_member_name(hard_target != nullptr ? hard_target : symbolic_target, encoding);
    } else if (type == AE_IFDIR || entry.name.ends_with('/')) {
      entry.type = ArchiveEntry::Type::directory;
    } else if (type != AE_IFREG && !is_zip()) {
      entry.type = ArchiveEntry::Type::special;
    }
    return entry;
  }

  /// libarchive accepts a stream that ends between two members. Reading to the end also verifies
  /// the checksum of a compressed archive.
  void check_end_marker() {
    if (!stream_) return;
    while (!read_input().empty()) continue;
    const std::uint64_t marker_offset = api_.archive_read_header_position(reader_.get());
    // 18 bytes follow the signature of a zip's last record.
    const bool has_marker =
        is_zip() ? tail_.substr(0, tail_.size() - std::min<std::size_t>(tail_.size(), 18))
                       .contains("PK\x05\x06")
                 : position_ >= marker_offset + tar_block_size;
    if (!has_marker) {
      fail(Error::Kind::input, "{} is truncated: it has no end marker; fetch it again",
           request_.source.path);
    }
  }

  std::string_view get_format_name() const {
    const char* const name = api_.archive_format_name(reader_.get());
    return name == nullptr ? "" : name;
  }

  bool has_unlimited_window() const {
    const std::string_view name = get_format_name();
    return is_zip() && !name.contains("(deflation)") && !name.contains("(uncompressed)") &&
           !name.contains("(bzip)");
  }

  std::string_view read_input() {
    const std::size_t count = stream_ ? stream_->read(buffer_.get(), buffer_size)
                                      : request_.read_at(position_, buffer_.get(), buffer_size);
    position_ += count;
    const std::string_view bytes(buffer_.get(), count);
    if (stream_ && (!has_started_ || is_zip())) {
      tail_.erase(0, tail_.size() - std::min(tail_.size(), max_zip_trailer_size)).append(bytes);
    }
    return bytes;
  }

  /// An exception must not unwind libarchive's frames, so it is stored.
  static la_ssize_t on_read(archive* /*reader*/, void* context, const void** data) {
    auto& self = *static_cast<LibarchiveStream*>(context);
    self.is_header_too_large_ |= self.header_size_ > self.request_.max_header_size;
    if (self.is_header_too_large_ || self.callback_error_) return ARCHIVE_FATAL;
    try {
      const std::string_view bytes = self.read_input();
      if (self.header_size_) *self.header_size_ += bytes.size();
      *data = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.callback_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t on_seek(archive* /*reader*/, void* context, la_int64_t offset, int whence) {
    auto& self = *static_cast<LibarchiveStream*>(context);
    const std::uint64_t origin = whence == SEEK_SET   ? 0
                                 : whence == SEEK_CUR ? self.position_
                                                      : self.request_.size;
    if (origin + offset > self.request_.size) return ARCHIVE_FATAL;
    self.position_ = origin + offset;
    return static_cast<la_int64_t>(self.position_);
  }

  void rethrow_callback_error() const {
    if (callback_error_) std::rethrow_exception(callback_error_);
  }

  [[noreturn]] void fail_as_corrupt() const {
    rethrow_callback_error();
    const char* const description = api_.archive_error_string(reader_.get());
    std::string_view cause = description == nullptr ? "invalid data" : description;
    cause = cause.substr(0, cause.find('\n'));
    fail(Error::Kind::input, "{}{}{} {}: {}; {}", request_.source.path,
         entry_name_.empty() ? "" : "!/", entry_name_,
         cause.starts_with("Unsupported") ? "cannot be read" : "is truncated or corrupt",
         escape_control_characters(cause),
         cause.starts_with("Unsupported") ? "unpack the archive" : "fetch the archive again");
  }

  const Libarchive& api_ = Libarchive::get();
  ArchiveRequest request_;

  std::unique_ptr<ByteStream> stream_;  ///< Null during random access.
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size);
  std::uint64_t position_ = 0;
  std::string tail_;  ///< The last bytes of a streamed zip.
  std::exception_ptr callback_error_;

  std::optional<std::size_t> header_size_;  ///< The bytes read so far, while a header is read.
  bool is_header_too_large_ = false;
  int header_status_ = ARCHIVE_OK;
  archive_entry* header_ = nullptr;
  bool has_started_ = false;
  std::string entry_name_;
  std::uint64_t entry_read_size_ = 0;

  Libarchive::Handle reader_{nullptr, api_.archive_read_free};
};

}  // namespace

std::unique_ptr<ArchiveStream> open_archive_stream(const ArchiveRequest& request) {
  return std::make_unique<LibarchiveStream>(request);
}

}  // namespace millrace
