#include "formats/office/package.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include <millrace/utf8.h>

#include "base/memory_budget.h"
#include "base/messages.h"
#include "base/unicode/ascii.h"
#include "base/workers.h"
#include "formats/office/zip_source.h"

namespace millrace {
namespace {

/// Streams a part with edits applied.
class EditedPartSource final : public ZipSource {
 public:
  EditedPartSource(OfficePackage& package, std::string_view part, std::uint64_t part_size,
                   std::span<const Edit> edits)
      : package_(package), part_(part), edits_(edits) {
    size = part_size;
    for (const Edit& edit : edits) size += edit.text.size() - (edit.end - edit.begin);
  }

 private:
  zip_int64_t run_command(zip_source_cmd_t command, char* data, zip_uint64_t length) override {
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command == ZIP_SOURCE_OPEN) original_ = package_.open_part(part_);
    if (command == ZIP_SOURCE_CLOSE) original_.reset();
    return command == ZIP_SOURCE_READ ? static_cast<zip_int64_t>(read(data, length)) : 0;
  }

  std::size_t read(char* buffer, std::size_t length) {
    for (; replacement_.empty() && !edits_.empty() && offset_ >= edits_[0].begin;
         edits_ = edits_.subspan(1)) {
      while (offset_ < edits_[0].end && read_until(edits_[0].end, buffer, length) != 0) continue;
      replacement_ = edits_[0].text;
    }
    if (replacement_.empty()) {
      return read_until(edits_.empty() ? end_of_file : edits_[0].begin, buffer, length);
    }
    const std::size_t count = replacement_.copy(buffer, length);
    replacement_.remove_prefix(count);
    return count;
  }

  std::size_t read_until(std::uint64_t end, char* buffer, std::size_t length) {
    const std::size_t count =
        original_->read(buffer, std::min<std::uint64_t>(length, end - offset_));
    offset_ += count;
    return count;
  }

  OfficePackage& package_;
  std::string_view part_;
  std::span<const Edit> edits_;
  std::unique_ptr<ByteStream> original_;
  std::uint64_t offset_ = 0;
  std::string_view replacement_;
};

constexpr std::uint64_t ambiguous_part_index = UINT64_MAX;

/// Part names are case-insensitive, and some programs write them with backslashes.
std::string normalize_part_name(std::string_view name) {
  std::string normalized(name.substr(name.starts_with('/') ? 1 : 0));
  for (char& byte : normalized) byte = byte == '\\' ? '/' : ascii_lower(byte);
  return normalized;
}

/// Returns up to `max_size + 1` bytes.
std::string read_stream_prefix(ByteStream& stream, std::size_t expected_size,
                               std::size_t max_size) {
  std::string bytes;
  for (std::size_t capacity = expected_size + 1;; capacity *= 2) {
    const std::size_t size = bytes.size();
    capacity = std::min(capacity, max_size + 1);
    bytes.resize(capacity);
    bytes.resize(size + stream.read_fully(bytes.data() + size, capacity - size));
    if (bytes.size() < capacity || capacity > max_size) return bytes;
  }
}

/// Such a file holds only the name of the user who has the document open.
bool is_office_lock_file(std::string_view path, std::string_view bytes) {
  constexpr std::size_t max_size = 512;
  return path.substr(path.rfind('/') + 1).starts_with("~$") && bytes.size() <= max_size &&
         !bytes.starts_with("PK\x03\x04");
}

}  // namespace

/// Reads the package from `file`, or else from `bytes`. What libzip writes goes to `copy`.
struct OfficePackage::Source final : ZipSource {
  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t length) const {
    return file ? file->read_at(offset, buffer, length) : bytes.copy(buffer, length, offset);
  }

  zip_int64_t run_command(zip_source_cmd_t command, char* data, zip_uint64_t length) override {
    const auto seek = [&](std::uint64_t& offset, std::uint64_t end) {
      const zip_int64_t result =
          get_libzip().zip_source_seek_compute_offset(offset, end, data, length, nullptr);
      if (result >= 0) offset = result;
      return std::min<zip_int64_t>(result, 0);
    };
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_OPEN:
        read_offset = 0;
        return 0;
      case ZIP_SOURCE_READ:
        if ((total_read_size += length) > max_read_size) return -1;
        length = read_at(read_offset, data, length);
        read_offset += length;
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK:
        return seek(read_offset, size);
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(read_offset);
      case ZIP_SOURCE_WRITE:
        copy->write_at(write_offset, {data, length});
        write_offset += length;
        written_size = std::max(written_size, write_offset);
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK_WRITE:
        return seek(write_offset, written_size);
      case ZIP_SOURCE_TELL_WRITE:
        return static_cast<zip_int64_t>(write_offset);
      default:
        return 0;
    }
  }

  std::shared_ptr<File> file;
  std::unique_ptr<ByteStream> stream;
  std::string storage;
  std::string_view bytes;
  std::uint64_t read_offset = 0;
  std::uint64_t total_read_size = 0;
  std::uint64_t max_read_size = end_of_file;

  File* copy = nullptr;
  std::uint64_t write_offset = 0;
  std::uint64_t written_size = 0;
};

class OfficePackage::PartStream final : public ByteStream {
 public:
  PartStream(OfficePackage& package, std::string_view part) : package_(package), part_(part) {
    const ZipLibrary& libzip = get_libzip();
    zip* const archive = package.archive_.get();
    const std::uint64_t index = package.find_part(part);
    zip_stat_t status{};
    libzip.zip_stat_index(archive, index, 0, &status);
    if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE) {
      fail_with_cause("the compression method is not deflate");
    }
    remaining_size_ = status.size;
    const std::uint64_t max_size = expansion_slack + max_expansion_ratio * package.source_->size;
    if (status.size > max_size - package.expanded_size_) {
      fail(Error::Kind::limit, "{} expands to more than {} times its size; skip it with `exclude`",
           package.options_.path, max_expansion_ratio);
    }
    package.expanded_size_ += status.size;
    file_ = libzip.zip_fopen_index(archive, index, 0);
    if (file_ == nullptr) fail_with_cause(libzip.zip_strerror(archive));
  }

  ~PartStream() override { get_libzip().zip_fclose(file_); }

  std::size_t read(char* buffer, std::size_t size) override {
    check_stop(package_.options_.stop);
    const zip_int64_t count = get_libzip().zip_fread(file_, buffer, size);
    if (count < 0) fail_with_cause(get_libzip().zip_file_strerror(file_));
    if (std::cmp_greater(count, remaining_size_) || (count == 0 && remaining_size_ != 0)) {
      fail_with_cause("the size differs from that in the directory");
    }
    remaining_size_ -= count;
    return count;
  }

 private:
  [[noreturn]] void fail_with_cause(std::string_view cause) const {
    package_.fail_as_corrupt(str_format("{}: {}", escape_control_characters(part_), cause));
  }

  OfficePackage& package_;
  std::string part_;
  zip_file_t* file_ = nullptr;
  std::uint64_t remaining_size_ = 0;
};

void OfficePackage::ArchiveDeleter::operator()(zip* archive) const {
  get_libzip().zip_discard(archive);
}

std::unique_ptr<OfficePackage> OfficePackage::open(const OpenRequest& request) {
  constexpr std::size_t max_buffered_file_size = 256 * kib;
  const std::size_t max_size = request.limits.max_record_size;
  auto source = std::make_unique<Source>();
  source->stream = request.open_text(0).stream;  // The engine refers to it even if it is not read.
  if (request.open_file && request.file_size > std::min(max_buffered_file_size, max_size)) {
    source->file = request.open_file();
    source->size = request.file_size;
  } else {
    source->storage = read_stream_prefix(*source->stream, request.file_size, max_size);
    source->bytes = source->storage;
    source->size = source->bytes.size();
    if (source->size > max_size) {
      fail(Error::Kind::limit,
           "{}: unless it is an uncompressed file on disk, a document must fit {}",
           request.source.path, describe_record_limit(max_size));
    }
    if (is_office_lock_file(request.source.path, source->bytes)) return nullptr;
  }
  return std::unique_ptr<OfficePackage>(
      new OfficePackage(std::move(source), {std::string(request.source.path), max_size,
                                            request.stop, request.source.get_exclusion_hint()}));
}

OfficePackage::OfficePackage(std::string_view bytes, PackageOptions options)
    : OfficePackage(
          [&] {
            auto source = std::make_unique<Source>();
            source->bytes = bytes;
            source->size = bytes.size();
            return source;
          }(),
          std::move(options)) {}

OfficePackage::OfficePackage(std::unique_ptr<Source> source, PackageOptions options)
    : options_(std::move(options)), source_(std::move(source)) {
  std::array<char, 4> buffer{};
  const std::string_view signature(buffer.data(),
                                   source_->read_at(0, buffer.data(), buffer.size()));
  if (signature == "\xD0\xCF\x11\xE0") {
    fail(Error::Kind::input,
         "{} is encrypted or in a legacy Microsoft Office format; save it as .docx or .xlsx "
         "without a password{}",
         options_.path, options_.exclusion_hint);
  }
  if (!signature.starts_with("PK")) {
    fail(Error::Kind::input,
         "{} is {}not a zip package, as .docx and .xlsx files are; save it again, or give it the "
         "suffix of its format{}",
         options_.path, signature.empty() ? "empty, and " : "", options_.exclusion_hint);
  }
  archive_ = open_archive(*source_);
  const zip_int64_t part_count = get_libzip().zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t index = 0; index < part_count; ++index) {
    const char* const name = get_libzip().zip_get_name(archive_.get(), index, ZIP_FL_ENC_RAW);
    if (name != nullptr && !part_indexes_.emplace(normalize_part_name(name), index).second) {
      part_indexes_[normalize_part_name(name)] = ambiguous_part_index;
    }
  }
}

OfficePackage::~OfficePackage() = default;

OfficePackage::Archive OfficePackage::open_archive(Source& source) const {
  const ZipLibrary& libzip = get_libzip();
  // In memory, the directory is several times as large as in the file.
  source.max_read_size = 128 * kib + options_.max_record_size / 8;
  zip_source_t* const handle = source.create_handle();
  zip_error_t error;
  libzip.zip_error_init(&error);
  Archive archive(libzip.zip_open_from_source(handle, 0, &error));
  const std::string cause = archive ? "" : libzip.zip_error_strerror(&error);
  libzip.zip_error_fini(&error);
  if (!archive) libzip.zip_source_free(handle);
  if (source.total_read_size > std::exchange(source.max_read_size, end_of_file)) {
    fail(Error::Kind::limit, "{}: the list of parts is too large for {}", options_.path,
         describe_record_limit(options_.max_record_size));
  }
  source.rethrow_error();
  if (!archive) fail_as_corrupt(cause);
  return archive;
}

bool OfficePackage::has_part(std::string_view part) const {
  return part_indexes_.contains(normalize_part_name(part));
}

std::unique_ptr<ByteStream> OfficePackage::open_part(std::string_view part) {
  return std::make_unique<PartStream>(*this, part);
}

std::string OfficePackage::read_part(std::string_view part) {
  std::string bytes = read_stream_prefix(*open_part(part), 16 * kib, options_.max_record_size);
  if (bytes.size() > options_.max_record_size) {
    fail(Error::Kind::limit, "{} is larger than {}", make_xml_options(part).location,
         describe_record_limit(options_.max_record_size));
  }
  return bytes;
}

XmlOptions OfficePackage::make_xml_options(std::string_view part) const {
  return {.location = options_.path + "!/" + escape_control_characters(part),
          .max_record_size = options_.max_record_size};
}

void OfficePackage::write_copy(const std::map<std::string, std::vector<Edit>>& part_edits,
                               File& copy) {
  if (part_edits.empty()) {  // libzip would write nothing.
    std::string buffer(64 * kib, '\0');
    for (std::uint64_t offset = 0; offset < source_->size;) {
      const std::size_t size = source_->read_at(offset, buffer.data(), buffer.size());
      if (size == 0) fail_as_corrupt("it shrank while it was read");
      copy.write_at(std::exchange(offset, offset + size), {buffer.data(), size});
    }
    return;
  }
  // The edited parts are read from `archive_` while a second archive is rewritten.
  const ZipLibrary& libzip = get_libzip();
  Source target;
  target.file = source_->file;
  target.bytes = source_->bytes;
  target.size = source_->size;
  target.copy = &copy;
  std::deque<EditedPartSource> edited_parts;
  Archive archive = open_archive(target);
  expanded_size_ = 0;
  for (const auto& [part, edits] : part_edits) {
    std::array<char, 2> start{};
    open_part(part)->read_fully(start.data(), start.size());
    if (std::ranges::contains(start, '\0') || std::ranges::contains(start, '\xFF')) {
      fail(Error::Kind::input, "cannot mask {}, which is in UTF-16; save the file again in Word",
           make_xml_options(part).location);
    }
    const std::uint64_t index = find_part(part);
    zip_stat_t status{};
    libzip.zip_stat_index(archive.get(), index, 0, &status);
    expanded_size_ -= status.size;
    zip_source_t* const handle =
        edited_parts.emplace_back(*this, part, status.size, edits).create_handle();
    if (libzip.zip_file_replace(archive.get(), index, handle, 0) != 0) {
      libzip.zip_source_free(handle);
      fail_as_corrupt(libzip.zip_strerror(archive.get()));
    }
    constexpr zip_uint32_t compression_level = 6;
    libzip.zip_set_file_compression(archive.get(), index, ZIP_CM_DEFLATE, compression_level);
    libzip.zip_file_set_mtime(archive.get(), index, status.mtime, 0);  // For a reproducible copy.
  }
  if (libzip.zip_close(archive.get()) == 0) return static_cast<void>(archive.release());
  target.rethrow_error();
  for (const EditedPartSource& source : edited_parts) source.rethrow_error();
  fail_as_corrupt(libzip.zip_strerror(archive.get()));
}

std::uint64_t OfficePackage::find_part(std::string_view part) const {
  const auto found = part_indexes_.find(normalize_part_name(part));
  if (found != part_indexes_.end() && found->second != ambiguous_part_index) return found->second;
  fail_as_corrupt(str_format("{} is {}", escape_control_characters(part),
                             found == part_indexes_.end() ? "missing" : "stored twice"));
}

void OfficePackage::fail_as_corrupt(std::string_view cause) const {
  source_->rethrow_error();
  fail(Error::Kind::input, "{} is truncated or corrupt ({}); get an intact copy{}", options_.path,
       cause, options_.exclusion_hint);
}

}  // namespace millrace
