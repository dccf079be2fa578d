#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <millrace/detail/export.h>
#include <millrace/document.h>

namespace millrace {

class WordRule;

/// One occurrence of a term, as byte offsets from the start of the searched text.
struct Hit {
  std::size_t begin = 0;
  std::size_t end = 0;     ///< In a block of Lines, `end` may lie in `after()`.
  std::uint32_t term = 0;  ///< The term id, for `Phrases::term`.
  bool loose = false;      ///< Whether only loose matching finds the hit.

  bool operator==(const Hit&) const = default;
};

/// A set of terms and patterns, and of allowed phrases that suppress the hits inside them, matched
/// by the rules of docs/matching.md. The object is immutable, cheap to copy and safe to share
/// between threads.
class MILLRACE_API Phrases {
 public:
  enum class Matching { strict, loose };

  /// In bytes, after folding.
  static constexpr std::size_t max_term_size = 4096;

  /// In bytes, as written.
  static constexpr std::size_t max_pattern_size = 65536;

  /// The maximum distance in bytes that a match may extend from its first letter. If white space,
  /// invisible characters or a pattern's repetition leave a match undecided at that distance, a
  /// search throws Error(limit).
  static constexpr std::size_t reach = 8192;

  class Builder {
   public:
    using MemoryCallback = std::function<void(std::size_t bytes)>;

    /// The other functions call `reserve_memory`, if set, with the number of additional
    /// bytes before the builder's peak memory use grows. The sum of its arguments bounds that peak,
    /// and is at least `memory_bytes()` of the result. It is not called after `build` returns. An
    /// exception from it propagates, after which the builder may only be destroyed.
    explicit Builder(Matching matching = Matching::strict, MemoryCallback reserve_memory = {});
    ~Builder();

    /// A term that folds to the same text as an earlier term only adds its category to that term.
    /// Both functions throw Error(input) for a phrase that is blank, too long or not text, and
    /// `add` for a `replacement` that differs after folding from an earlier one of the same term.
    void add(std::string_view term, std::string_view category = {},
             std::string_view replacement = {});
    void allow(std::string_view phrase);

    /// Adds a regular expression in RE2's syntax, which has a term id as a term does. Also throws
    /// Error(input) if `pattern` is invalid or matches the empty string.
    void add_pattern(std::string_view pattern, std::string_view category = {},
                     std::string_view replacement = {});

    /// Omits the hits that start or end inside a word of an unspaced script. `rule` is normally
    /// `WordRule::unicode`; its memory is not reported to `reserve_memory`.
    void require_whole_words(WordRule rule);

    Phrases build() &&;

   private:
    struct State;
    std::unique_ptr<State> state_;
  };

  /// The number of distinct terms and patterns. Term ids count from 0, in insertion order.
  std::size_t size() const;

  /// The term's text as first added, and its categories. Both are valid as long as this object.
  std::string_view term(std::uint32_t term_id) const;
  std::span<const std::string> categories(std::uint32_t term_id) const;

  /// The text to write instead of the term, or an empty view. It is valid as long as this object.
  std::string_view replacement(std::uint32_t term_id) const;
  bool has_replacements() const;

  /// The minimum value that a mapper's `margin` must return for its Lines to be searched.
  std::size_t margin() const;

  /// The larger margin that `PhraseFinder::find_mask_spans` requires: 128 to 160 KiB.
  std::size_t mask_margin() const;

  std::size_t memory_bytes() const;

 private:
  friend class PhraseFinder;
  struct Data;

  explicit Phrases(std::shared_ptr<const Data> data);

  std::shared_ptr<const Data> data_;
};

/// Searches text for Phrases. It owns working memory, so each mapper or thread needs its own.
/// The hits that it returns are valid until its next search.
class MILLRACE_API PhraseFinder {
 public:
  enum class Order { any, by_position };
  using HitsCallback = std::function<void(const Lines& slice, std::span<const Hit> hits)>;

  explicit PhraseFinder(Phrases phrases);
  ~PhraseFinder();

  /// Returns the hits that start in the block, ordered by `begin`, `end` and `term`. Each hit of a
  /// document is thus found once, wherever the document was cut into blocks.
  std::span<const Hit> find(const Lines& text);

  /// Finds the same hits using about 2 MiB, however many terms overlap. Calls `on_hits` with each
  /// slice of the block in order, and with the hits that start in it, as offsets from the slice's
  /// start. A slice's margins include the rest of the block, and most blocks are one slice.
  /// Order::any is faster.
  void find_in_slices(const Lines& text, Order order, const HitsCallback& on_hits);

  /// Finds the spans in which each character must be replaced with one `*` so that the document has
  /// no hits: the hits themselves, and those that the stars would create. Calls `on_spans` as
  /// `find_in_slices` does. Spans are ordered and disjoint, lie within their slice, and contain no
  /// CR, LF or `*`; only their `begin` and `end` are set.
  ///
  /// `text` needs margins of `Phrases::mask_margin()`. Throws Error(limit) if a hit remains after 7
  /// rounds of masking, as it does for a term that consists of stars.
  void find_mask_spans(const Lines& text, const HitsCallback& on_spans);

  /// Returns the ordered hits of a whole text. Throws Error(input) if `text` is not UTF-8.
  std::span<const Hit> find(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
