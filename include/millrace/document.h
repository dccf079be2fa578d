#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace millrace {
namespace detail {
class TokenLookahead;
}  // namespace detail

/// A string_view followed by at least `padding` readable bytes of unspecified content. Vector code
/// can load it without first branching on its length.
class PaddedView : public std::string_view {
 public:
  static constexpr std::size_t padding = 64;

  constexpr PaddedView(const char* text, std::size_t size) : std::string_view(text, size) {}

  /// As substr, preserving the padding guarantee. Requires `start + count <= size()`.
  constexpr PaddedView slice(std::size_t start, std::size_t count) const {
    return {data() + start, count};
  }
};

class Lines;

/// Both count from 1. A format without lines counts paragraphs or rows instead.
struct SourcePosition {
  auto operator<=>(const SourcePosition&) const = default;

  std::uint64_t line = 1;
  std::uint64_t column = 1;  ///< In code points.
};

/// Finds where text that was extracted from markup is written in its source.
class SourceLocator {
 public:
  /// `offset` counts from the start of the document's text, as `DocumentText::offset` does. It must
  /// lie in the text that the mapper was called with.
  virtual SourcePosition locate(std::uint64_t offset) const = 0;

 protected:
  ~SourceLocator() = default;
};

/// Where text comes from: a whole file, or one record of a file or query.
/// `(file, record)` identifies a document within a job, and sorts in input order.
struct Document {
  std::string_view path;
  std::uint64_t file = 0;    ///< The file's index among the job's input files.
  std::uint64_t record = 0;  ///< The line or row where the record starts, from 1; 0 for a file.
  std::string_view id;       ///< The record's `--id-field`, if any.

  /// A record's value for each of `InputOptions::keep_field`. Empty for a file.
  std::span<const std::string_view> kept_values = {};

  /// Null if the text is as written, so that its own lines and columns are its positions.
  const SourceLocator* locator = nullptr;

  /// A record's text rendered as HTML, if it has markup that `Markup::automatic` leaves ambiguous.
  /// Only `Listing::exhaustive` provides it. Its locator gives positions in the text as written.
  const Lines* rendered = nullptr;

  /// Returns the display name: the id, else `path:record`, else the path.
  std::string name() const {
    if (!id.empty()) return std::string(id);
    return std::string(path) + (record == 0 ? "" : ":" + std::to_string(record));
  }
};

/// A range of one document, in UTF-8. The view is valid until `map` returns.
class DocumentText : public PaddedView {
 public:
  DocumentText(PaddedView text, const Document& document, std::uint64_t offset)
      : PaddedView(text), document_(&document), offset_(offset) {}

  const Document& document() const { return *document_; }
  std::string_view path() const { return document_->path; }

  /// Bytes from the start of the document, counted after decompression and decoding.
  std::uint64_t offset() const { return offset_; }

 private:
  const Document* document_;
  std::uint64_t offset_;
};

/// One line, without its LF, CRLF or CR.
class Line : public DocumentText {
 public:
  Line(PaddedView text, const Document& document, std::uint64_t offset,
       detail::TokenLookahead* lookahead = nullptr)
      : DocumentText(text, document, offset), lookahead_(lookahead) {}

  /// For `words`.
  detail::TokenLookahead* get_lookahead() const { return lookahead_; }

 private:
  detail::TokenLookahead* lookahead_;
};

/// A block of whole lines with their line ends, about 256 KiB at most unless one line is longer.
/// It starts or ends inside a line only where the mapper's `cut` allowed it.
class Lines : public DocumentText {
 public:
  /// The document's text on either side of a block, for mappers that define `margin`.
  struct Margins {
    std::size_t before = 0;
    std::size_t after = 0;
    bool reach_end = true;
  };

  Lines(PaddedView text, const Document& document, std::uint64_t offset, Margins margins)
      : DocumentText(text, document, offset), margins_(margins) {}

  /// At least `margin()` bytes before the block, fewer at the document's start. Whole characters.
  std::string_view before() const { return {data() - margins_.before, margins_.before}; }

  /// At least `margin()` bytes after the block, fewer at the document's end. Whole characters.
  PaddedView after() const { return {data() + size(), margins_.after}; }

  /// Whether the document ends where `after()` does.
  bool reaches_end() const { return margins_.reach_end; }

 private:
  Margins margins_;
};

}  // namespace millrace
