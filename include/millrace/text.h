#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <millrace/detail/export.h>
#include <millrace/detail/token_lookahead.h>
#include <millrace/detail/tokenizer.h>
#include <millrace/document.h>

namespace millrace {

class UserDictionary;

/// A word found by `words`. It is valid until the iterator advances.
using Word = PaddedView;

/// What counts as a word. Cheap to copy, and safe to share between threads.
class MILLRACE_API WordRule {
 public:
  /// The whitespace rule.
  WordRule();
  explicit WordRule(std::shared_ptr<const detail::Tokenizer> tokenizer)
      : tokenizer_(std::move(tokenizer)) {}

  /// Runs of anything but space, tab, LF, CR and form feed, as Java's StringTokenizer gives.
  static WordRule whitespace() { return {}; }

  /// The same runs, kept only when wholly `[a-zA-Z]+`.
  static WordRule letters();

  /// Non-empty fields between line ends and any of the UTF-8 `characters`.
  static WordRule delimited_by(std::string_view characters);

  /// Unicode's words (UAX #29) without punctuation. Han text is cut along the most probable path
  /// through the dictionary, and `extra` if given; traditional forms count as simplified ones.
  static WordRule unicode();
  static WordRule unicode(const UserDictionary& extra);

  /// The words of this rule, each converted by `fold_case`, without those that become empty.
  WordRule ignoring_case() const;

  /// The length of a long prefix of `text` that can be scanned apart from whatever follows it
  /// without changing a word, or 0 if there is none. Made for a mapper's `cut`.
  std::size_t last_boundary(std::string_view text) const { return tokenizer_->last_boundary(text); }

  const detail::Tokenizer& tokenizer() const { return *tokenizer_; }

 private:
  std::shared_ptr<const detail::Tokenizer> tokenizer_;
};

/// Valid UTF-8 in NFKC_Casefold: without differences of case or width, or invisible characters.
/// Typographic apostrophes become ASCII ones, and İ becomes i.
MILLRACE_API std::string fold_case(std::string_view text);

/// A single-pass range of words or lines. The text and the rule must outlive it.
class MILLRACE_API Tokens {
 public:
  class Iterator {
   public:
    using value_type = PaddedView;
    using difference_type = std::ptrdiff_t;

    PaddedView operator*() const { return {base_ + start(), end() - start()}; }
    bool operator==(std::default_sentinel_t /*end*/) const { return offsets_ == nullptr; }
    void operator++(int) { ++*this; }

    Iterator& operator++() {
      move_to(offsets_ + 2);
      if (start() >= limit_) [[unlikely]] {
        refill();
      }
      return *this;
    }

   private:
    friend class Tokens;

    explicit Iterator(Tokens& tokens) : tokens_(&tokens), lookahead_(tokens.lookahead_) {
      if (lookahead_ != nullptr) {
        base_ = lookahead_->base();
        move_to(lookahead_->next);
        limit_ = lookahead_->line_end();
        if (start() < limit_) return;
      }
      refill();
    }

    /// Loads the start and end offsets at once, which makes a word count 10% faster than two loads.
    void move_to(const std::uint32_t* offsets) {
      offsets_ = offsets;
      std::memcpy(&token_, offsets, sizeof token_);
    }

    std::uint32_t start() const { return static_cast<std::uint32_t>(token_); }
    std::uint32_t end() const { return static_cast<std::uint32_t>(token_ >> 32); }

    // Inline even where a program has many loops, or the iterator could not stay in registers.
    [[gnu::always_inline]] void refill() {
      if (lookahead_ != nullptr) {
        lookahead_->next = std::exchange(offsets_, nullptr);
        return;
      }
      detail::TokenScan& scan = tokens_->scan_;
      std::size_t count = 0;
      while (count == 0 && !scan.finished()) count = tokens_->tokenizer_->advance(scan);
      base_ = scan.base;
      scan.append_sentinel(count);
      move_to(scan.token_offsets.data());
      if (count == 0) offsets_ = nullptr;
    }

    Tokens* tokens_;
    detail::TokenLookahead* lookahead_;
    const char* base_ = nullptr;
    const std::uint32_t* offsets_ = nullptr;
    std::uint64_t token_ = 0;
    std::uint32_t limit_ = UINT32_MAX;  ///< Tokens of this range start before this offset.
  };

  Tokens(PaddedView text, const detail::Tokenizer& tokenizer)
      : tokenizer_(&tokenizer), scan_(text) {}

  /// Works on a padded copy of `text`, which must be under 4 GiB.
  Tokens(std::string_view text, const detail::Tokenizer& tokenizer);

  /// Keeps a temporary `rule` alive.
  template <class Text>
  Tokens(const Text& text, WordRule&& rule) : Tokens(text, rule.tokenizer()) {
    owned_rule_ = std::move(rule);
  }

  /// The words of a line by the whitespace rule.
  explicit Tokens(const Line& line) : lookahead_(line.get_lookahead()), scan_(line) {
    if (lookahead_ == nullptr || !lookahead_->move_to(line)) {
      lookahead_ = nullptr;
      tokenizer_ = &detail::whitespace_tokenizer();
    }
  }

  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

  /// For Context: consumes the range, calling `visit(text, offsets)` with the start and end of each
  /// token of a batch. Returns false, consuming nothing, for the words of a Line.
  template <class Visit>
  bool try_for_each_batch(const Visit& visit) {
    if (lookahead_ != nullptr) return false;
    while (!scan_.finished()) {
      const std::size_t count = tokenizer_->advance(scan_);
      visit(scan_.base, std::span<const std::uint32_t>(scan_.token_offsets.data(), 2 * count));
    }
    return true;
  }

 private:
  std::string copy_;
  std::optional<WordRule> owned_rule_;
  const detail::Tokenizer* tokenizer_ = nullptr;
  detail::TokenLookahead* lookahead_ = nullptr;
  detail::TokenScan scan_;
};

/// The words of a Line, of Lines, or of any other valid UTF-8.
template <class Text>
Tokens words(const Text& text, const WordRule& rule) {
  return {text, rule.tokenizer()};
}

template <class Text>
Tokens words(const Text& text, const WordRule&& rule) {
  return {text, WordRule(rule)};
}

/// The words of `text` by the whitespace rule.
template <class Text>
Tokens words(const Text& text) {
  return {text, detail::whitespace_tokenizer()};
}

inline Tokens words(const Line& line) {
  return Tokens(line);
}

/// The lines of `text`, empty ones too, without their LF, CRLF or CR.
template <class Text>
Tokens lines(const Text& text) {
  return {text, detail::line_tokenizer()};
}

/// How many LF, CRLF and lone CR `text` holds.
MILLRACE_API std::size_t count_line_ends(PaddedView text);

}  // namespace millrace
