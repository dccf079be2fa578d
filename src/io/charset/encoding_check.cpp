#include "io/charset/encoding_check.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "base/unicode/utf8.h"
#include "io/charset/plausibility.h"
#include "io/charset/transcoder.h"

namespace millrace {
namespace {

constexpr std::size_t max_incomplete_utf8_size = 3;

bool is_non_ascii(unsigned char byte) {
  return byte >= 0x80;
}

bool is_ascii_lower(char byte) {
  return byte >= 'a' && byte <= 'z';
}

std::string_view get_non_ascii_prefix(std::string_view bytes) {
  return {bytes.begin(), std::ranges::find_if_not(bytes, is_non_ascii)};
}

/// Counts the code points of `bytes` that satisfy `test`. An invalid sequence is negative.
std::size_t count_matching_code_points(std::string_view bytes, bool (*test)(int code_point)) {
  std::size_t count = 0;
  while (!bytes.empty()) {
    const auto [code_point, size] = decode_first_character(bytes);
    count += test(code_point) ? 1 : 0;
    bytes.remove_prefix(size);
  }
  return count;
}

/// Passes on a stream, and presents each run of non-ASCII bytes in it to `check_run`.
class RunCheckingStream : public ByteStream {
 public:
  /// `min_first_byte` skips the runs that start with a lower byte.
  RunCheckingStream(std::unique_ptr<ByteStream> source, std::string path, std::uint64_t offset,
                    unsigned char min_first_byte)
      : source_(std::move(source)),
        path_(std::move(path)),
        window_(1, offset > utf8_byte_order_mark.size() ? '\x80' : '\n'),
        offset_(offset),
        min_first_byte_(min_first_byte) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = source_->read(buffer, size);
    window_.append(buffer, count);
    const std::size_t lookahead_size = count == 0 && size > 0 ? 0 : max_sample_size;
    const std::size_t end = window_.size() - std::min(window_.size() - 1, lookahead_size);
    if (needs_check(window_)) check_runs(end);
    window_.erase(0, end - 1);
    offset_ += end - 1;
    return count;
  }

 protected:
  static constexpr std::size_t max_sample_size = 96;

  const std::string& get_path() const { return path_; }

  virtual bool needs_check(std::string_view /*window*/) { return true; }

  /// `sample` starts with the run and follows the byte `previous`. Returns the name of the encoding
  /// that the run is evidently in, or an empty view if that is the expected one.
  virtual std::string_view check_run(char previous, std::string_view sample) = 0;

 private:
  void check_runs(std::size_t end) {
    const std::string_view window = window_;
    const auto starts_run = [window, min_byte = min_first_byte_](std::size_t index) {
      const unsigned char byte = window[index];
      const unsigned char previous = window[index - 1];
      return (byte >= min_byte) & (previous < 0x80);
    };
    for (std::size_t begin = 1; begin < end; begin += 64) {
      const std::size_t group_end = std::min(begin + 64, end);
      unsigned char has_run = 0;  // This loop vectorizes.
      for (std::size_t i = begin; i < group_end; ++i) has_run |= starts_run(i);
      for (std::size_t i = begin; has_run != 0 && i < group_end; ++i) {
        if (starts_run(i) == 0) continue;
        const std::string_view name = check_run(window[i - 1], window.substr(i, max_sample_size));
        if (name.empty()) continue;
        fail(Error::Kind::input,
             "{}: the text at byte offset {} appears to be {}, but the file is read in another "
             "encoding; if all of it is in one, set that `encoding`, and otherwise convert each "
             "part to UTF-8",
             path_, offset_ + i - 1, name);
      }
    }
  }

  std::unique_ptr<ByteStream> source_;
  std::string path_;
  std::string window_;    ///< One checked byte, followed by the unchecked ones.
  std::uint64_t offset_;  ///< Of the first unchecked byte.
  unsigned char min_first_byte_;
};

class Utf8RejectingStream final : public RunCheckingStream {
 public:
  Utf8RejectingStream(std::unique_ptr<ByteStream> source, std::string path,
                      const Encoding& encoding)
      : RunCheckingStream(std::move(source), std::move(path), 0, 0xC2), encoding_(encoding) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t count = RunCheckingStream::read(buffer, size);
    if (!may_be_utf8_) return count;
    if (count == 0 && size > 0 && has_different_text_ && incomplete_.empty()) {
      fail(Error::Kind::input,
           "{} is valid both as UTF-8 and as {}, with different text; convert it to UTF-8 with a "
           "byte order mark",
           get_path(), encoding_.name());
    }
    incomplete_.append(buffer, count);
    const bool is_utf16 = encoding_.is_utf16();
    has_different_text_ |= is_utf16 ? count > 0 : std::ranges::any_of(incomplete_, is_non_ascii);
    const bool has_utf16_byte =
        is_utf16 && std::ranges::any_of(incomplete_, [](unsigned char byte) {
          return byte < '\t' || (byte > '\r' && byte < 0x1B);
        });
    incomplete_.erase(0, find_invalid_utf8(incomplete_));
    may_be_utf8_ = !has_utf16_byte && incomplete_.size() <= max_incomplete_utf8_size;
    return count;
  }

 private:
  bool needs_check(std::string_view window) override {
    return !encoding_.is_utf16() && !window.contains('\0');
  }

  std::string_view check_run(char previous, std::string_view sample) override {
    const auto [first, first_size] = decode_first_character(sample);
    if (first < 0) return "";
    std::string_view run = get_non_ascii_prefix(sample);
    const std::size_t valid_size = std::min(find_invalid_utf8(run), run.size());
    const bool is_cut = run.size() == max_sample_size;
    if (run.size() - valid_size > (is_cut ? max_incomplete_utf8_size : 0)) return "";
    run = run.substr(0, valid_size);
    // One character is often valid by accident, but seldom as an accented letter of a word.
    if (run.size() == first_size) {
      const bool is_in_word = is_ascii_lower(previous) ||
                              (sample.size() > first_size && is_ascii_lower(sample[first_size]));
      if (!is_in_word || first < 0xDF || first > 0x17F) return "";
      // CJK text has frequent characters next to ASCII letters, and next to trail bytes in the same
      // range. Those with the bytes of U+00E9 are rare there.
      const bool is_cjk = count_matching_code_points(decode_run(run), is_common_cjk) > 0;
      return first == 0xE9 || !is_cjk ? "UTF-8" : "";
    }
    if (!is_plausible_text(run) && count_matching_code_points(run, is_common_cjk) < 2) return "";
    std::string text = decode_run(run);
    // The last character may have a trail byte in the ASCII range.
    if (text.empty()) text = decode_run(sample.substr(0, run.size() + 1));
    return !text.empty() && is_plausible_text(text) ? "" : "UTF-8";
  }

  /// Returns an empty string if `run` is invalid in `encoding_`.
  std::string decode_run(std::string_view run) const {
    std::string text;
    if (!Transcoder::decoder(encoding_, false).append(run, true, text).ok) text.clear();
    return text;
  }

  Encoding encoding_;
  bool may_be_utf8_ = true;
  bool has_different_text_ = false;
  std::string incomplete_;  ///< Between reads, the start of an incomplete character.
};

class LegacyRejectingStream final : public RunCheckingStream {
 public:
  LegacyRejectingStream(std::unique_ptr<ByteStream> source, std::string path, Encoding declared,
                        std::uint64_t offset)
      : RunCheckingStream(std::move(source), std::move(path), offset, 0x80),
        declared_(std::move(declared)) {}

 private:
  /// A window with NUL is binary data, in which some bytes decode by accident.
  bool needs_check(std::string_view window) override {
    while (!window.empty() && is_continuation_byte(window.front())) window.remove_prefix(1);
    const std::size_t valid_size = std::min(find_invalid_utf8(window), window.size());
    has_utf8_ = has_utf8_ || std::ranges::any_of(window.substr(0, valid_size), is_non_ascii);
    return valid_size < window.size() && !window.contains('\0');
  }

  std::string_view check_run(char previous, std::string_view sample) override {
    const std::string_view run = get_non_ascii_prefix(sample);
    const bool is_valid = find_invalid_utf8(run) == std::string_view::npos;
    has_utf8_ |= is_valid;
    // A run with an intact CJK character is corrupt UTF-8.
    if (is_valid || count_matching_code_points(run, is_common_cjk) > 0) return "";
    const std::string_view word =
        sample.substr(0, sample.find_first_of(" \t\r\n\"'<>,.;:()=&/", run.size()));
    if (!declared_.is_utf8() && decodes_to_plausible_text(0, word)) return declared_.name();
    for (std::size_t index = 1; word.size() >= 4 && index <= legacy_names.size(); ++index) {
      if (decodes_to_plausible_text(index, word) &&
          count_matching_code_points(text_, [](int c) { return c >= 0x3000 && c < 0xFF00; }) >= 2) {
        return "GBK, Big5 or another CJK encoding";
      }
    }
    const auto byte = static_cast<unsigned char>(run[0]);
    const bool is_accented_letter = run.size() == 1 && byte >= 0xDF && byte <= 0xFC;
    return has_utf8_ && is_accented_letter && is_ascii_lower(previous) ? "Latin-1" : "";
  }

  /// Index 0 is `declared_`, and the others follow `legacy_names`. Sets `text_`.
  bool decodes_to_plausible_text(std::size_t index, std::string_view word) {
    if (decoders_.empty()) {
      decoders_.push_back(Transcoder::decoder(declared_, true));
      for (const std::string_view name : legacy_names) {
        decoders_.push_back(Transcoder::decoder(Encoding::from_name(name, ""), true));
      }
    }
    text_.clear();
    decoders_[index].append(word, true, text_);
    return is_plausible_text(text_);
  }

  static constexpr std::array<std::string_view, 3> legacy_names{"GB18030", "Big5", "Shift_JIS"};

  Encoding declared_;
  bool has_utf8_ = false;  ///< Whether a valid non-ASCII character has occurred.
  std::vector<Transcoder> decoders_;
  std::string text_;
};

}  // namespace

std::unique_ptr<ByteStream> reject_utf8_text(std::unique_ptr<ByteStream> source, std::string path,
                                             const Encoding& encoding) {
  return std::make_unique<Utf8RejectingStream>(std::move(source), std::move(path), encoding);
}

std::unique_ptr<ByteStream> reject_legacy_text(std::unique_ptr<ByteStream> source, std::string path,
                                               const Encoding& declared, std::uint64_t offset) {
  return std::make_unique<LegacyRejectingStream>(std::move(source), std::move(path), declared,
                                                 offset);
}

}  // namespace millrace
