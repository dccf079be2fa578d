#include <millrace/phrases.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include <millrace/text.h>

#include "base/messages.h"
#include "base/unicode/characters.h"
#include "base/unicode/code_points.h"
#include "base/unicode/utf8.h"
#include "text/matcher/index.h"
#include "text/matcher/mask_buffer.h"
#include "text/matcher/memory_account.h"
#include "text/matcher/search.h"
#include "text/matcher/term_names.h"
#include "text/pattern/pattern_search.h"
#include "text/whole_words/whole_word_filter.h"

namespace millrace {
namespace {

constexpr std::size_t max_matches_per_slice = 32768;
constexpr std::size_t unlimited = SIZE_MAX;

/// The number of times that masking searches a text. The last search must find no hit.
constexpr std::size_t max_mask_searches = 8;
constexpr std::size_t mask_slice_size = 512 * 1024;

/// Returns about `size` bytes from `start`, ending inside neither a character nor a CRLF.
Lines make_slice(const Lines& block, std::size_t start, std::size_t size) {
  std::size_t end = start + std::min(size, block.size() - start);
  while (end < block.size() &&
         (is_continuation_byte(block[end]) || (block[end] == '\n' && block[end - 1] == '\r'))) {
    ++end;
  }
  return {block.slice(start, end - start),
          block.document(),
          block.offset() + start,
          {.before = block.before().size() + start,
           .after = block.size() - end + block.after().size(),
           .reach_end = block.reaches_end()}};
}

void validate_margins(const Lines& block, std::size_t margin, std::string_view function_name) {
  if (block.before().size() < std::min(margin, block.offset()) ||
      (block.after().size() < margin && !block.reaches_end())) {
    fail(Error::Kind::job_code, "to search its Lines, a mapper needs margin() to return {}",
         function_name);
  }
}

}  // namespace

struct Phrases::Builder::State {
  /// `term_id` is either the next unused id or that of an earlier, equal term.
  void add_names(std::uint32_t term_id, std::string_view text, std::string_view category,
                 std::string_view replacement) {
    if (term_id == names.size()) names.add_term(text, memory);
    if (!category.empty()) names.add_category(term_id, category, memory);
    if (!replacement.empty()) names.set_replacement(term_id, replacement, memory);
  }

  phrases::MemoryAccount memory;
  patterns::PatternSet pattern_set;
  std::unique_ptr<phrases::PhraseTable> table = {};
  phrases::TermNames names = {};
  std::optional<WordRule> whole_word_rule = {};
};

struct Phrases::Data {
  /// Returns the margin of all stages, given that of the search for terms.
  std::size_t get_margin(std::size_t term_margin) const {
    const std::size_t pattern_margin = pattern_set.empty() ? 0 : patterns::PatternSearch::margin;
    return std::max(term_margin, pattern_margin) +
           (whole_word_rule ? phrases::WholeWordFilter::max_context_size : 0);
  }

  phrases::Index index;
  patterns::PatternSet pattern_set;
  std::optional<WordRule> whole_word_rule;
  phrases::TermNames names;
  std::size_t memory_bytes;
};

Phrases::Builder::Builder(Matching matching, MemoryCallback reserve_memory)
    : state_(std::make_unique<State>(phrases::MemoryAccount(std::move(reserve_memory)),
                                     patterns::PatternSet(matching))) {
  state_->table = std::make_unique<phrases::PhraseTable>(phrases::KeyCodeTable(matching));
}

Phrases::Builder::~Builder() = default;

void Phrases::Builder::add(std::string_view term, std::string_view category,
                           std::string_view replacement) {
  const std::uint32_t term_id = state_->table->add(term, state_->names.size(), state_->memory);
  state_->add_names(term_id, term, category, replacement);
}

void Phrases::Builder::add_pattern(std::string_view pattern, std::string_view category,
                                   std::string_view replacement) {
  const std::uint32_t term_id =
      state_->pattern_set.add(pattern, state_->names.size(), state_->memory);
  state_->add_names(term_id, pattern, category, replacement);
}

void Phrases::Builder::require_whole_words(WordRule rule) {
  state_->whole_word_rule = std::move(rule);
}

void Phrases::Builder::allow(std::string_view phrase) {
  state_->table->add(phrase, phrases::Phrase::allowed, state_->memory);
}

Phrases Phrases::Builder::build() && {
  auto& [memory, pattern_set, table, names, whole_word_rule] = *state_;
  pattern_set.build_filter(memory);
  names.build_category_lists(memory);
  memory.charge(sizeof(Data));
  return Phrases(std::make_shared<const Data>(
      Data{phrases::Index(std::move(table), memory), std::move(pattern_set),
           std::move(whole_word_rule), std::move(names), memory.get_used_bytes()}));
}

Phrases::Phrases(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

std::size_t Phrases::size() const {
  return data_->names.size();
}

std::string_view Phrases::term(std::uint32_t term_id) const {
  return data_->names.get_text(term_id);
}

std::span<const std::string> Phrases::categories(std::uint32_t term_id) const {
  return data_->names.get_categories(term_id);
}

std::string_view Phrases::replacement(std::uint32_t term_id) const {
  return data_->names.get_replacement(term_id);
}

bool Phrases::has_replacements() const {
  return data_->names.has_replacements();
}

std::size_t Phrases::margin() const {
  return data_->get_margin(data_->index.margin());
}

std::size_t Phrases::mask_margin() const {
  return max_mask_searches * data_->get_margin(phrases::Index::max_margin);
}

std::size_t Phrases::memory_bytes() const {
  return data_->memory_bytes;
}

struct PhraseFinder::State {
  explicit State(Phrases shared) : terms(std::move(shared)), search(terms.data_->index) {
    const Phrases::Data& data = *terms.data_;
    if (!data.pattern_set.empty()) pattern_search.emplace(data.pattern_set);
    if (data.whole_word_rule) whole_word_filter.emplace(*data.whole_word_rule);
  }

  /// Returns false if `block` has more than `max_matches`.
  bool search_block(const Lines& block, std::size_t max_matches) {
    if (!search_terms(block, max_matches)) return false;
    remaining_capacity = search.get_remaining_capacity();
    if (pattern_search && !search_patterns(block)) return false;
    if (whole_word_filter) whole_word_filter->remove_partial_words(block, search.hits());
    return true;
  }

  /// Appends to the hits of `search`, which has found the allowed phrases of `block`.
  bool search_patterns(const Lines& block) {
    try {
      if (!pattern_search->run(block, remaining_capacity)) return false;
    } catch (const patterns::UndecidedMatchError& error) {
      fail(Error::Kind::limit,
           "{}: at byte {}, a possible match of the pattern '{}' extends over more than {} bytes; "
           "limit its repetitions, as in .{{0,100}} for .*, or remove any run of invisible "
           "characters from the text there",
           escape_control_characters(block.document().name()),
           block.offset() + (error.begin - block.data()),
           escape_control_characters(terms.term(error.term_id)), Phrases::reach);
    }
    std::vector<Hit>& hits = pattern_search->hits();
    remaining_capacity -= hits.size();
    if (hits.empty()) return true;
    search.remove_allowlisted_hits(hits);
    search.hits().append_range(hits);
    return true;
  }

  bool search_terms(const Lines& block, std::size_t max_matches) {
    try {
      return search.run({block.before().data(), block.after().end()}, block, max_matches);
    } catch (const phrases::MatchTooLongError& error) {
      fail(Error::Kind::limit,
           "{}: at byte {}, a possible match extends over more than {} bytes of white space, "
           "combining marks or invisible characters; remove them from the text",
           escape_control_characters(block.document().name()),
           block.offset() + (error.anchor - block.data()), Phrases::reach);
    }
  }

  std::span<const Hit> get_hits(Order order) {
    if (order == Order::by_position) {
      std::ranges::sort(search.hits(), {},
                        [](const Hit& hit) { return std::tie(hit.begin, hit.end, hit.term); });
    }
    return search.hits();
  }

  void search_slices(const Lines& text, Order order, const HitsCallback& on_hits) {
    for (std::size_t start = 0; start < text.size();) {
      const Lines slice = make_slice(text, start, slice_size);
      if (!search_block(slice, slice_size == 1 ? unlimited : max_matches_per_slice)) {
        slice_size = (std::min(slice_size, slice.size()) + 1) / 2;
        continue;
      }
      on_hits(slice, get_hits(order));
      start += slice.size();
      const bool is_sparse = remaining_capacity > max_matches_per_slice / 4 * 3;
      if (slice.size() >= slice_size && is_sparse) slice_size *= 2;
    }
  }

  /// Returns `block` extended by all the text that can influence its spans.
  ///
  /// Whether one search masks a character depends only on the text within `Data::get_margin` bytes
  /// of it and, for terms alone, within `Index::max_match_letters` letters. The context multiplies
  /// both distances by the number of searches, so every block computes the same spans as the whole
  /// document would.
  PaddedView get_mask_context(const Lines& block) const {
    const phrases::Index& index = terms.data_->index;
    const std::size_t max_letters = pattern_search || whole_word_filter
                                        ? unlimited
                                        : max_mask_searches * index.max_match_letters;
    const auto extend = [&](const char* edge, std::size_t margin, auto read_character) {
      const char* cursor = edge;
      const std::size_t max_distance = std::min(margin, terms.mask_margin());
      for (std::size_t remaining_letters = max_letters;
           remaining_letters != 0 && std::cmp_less(std::abs(cursor - edge), max_distance);) {
        const char32_t character = read_character(cursor);
        if (index.table->code_table().get_code(character).size() != 0 &&
            !unicode::get_properties(character).attaches) {
          --remaining_letters;
        }
      }
      return cursor;
    };
    const char* begin = extend(block.data(), block.before().size(), unicode::previous_character);
    const char* end = extend(block.after().data(), block.after().size(), unicode::next_character);
    return {begin, static_cast<std::size_t>(end - begin)};
  }

  /// Masks the context of `block` in `mask_buffer` until a search of it finds no hit. Returns the
  /// offset of `block` in the buffer.
  std::size_t mask_until_clean(const Lines& block) {
    const PaddedView context = get_mask_context(block);
    const auto block_begin = static_cast<std::size_t>(block.data() - context.data());
    const std::uint64_t offset = block.offset() - std::min(block.offset(), block_begin);
    mask_buffer.reset(context);
    bool has_hits = true;
    for (std::size_t round = 1; has_hits && round <= max_mask_searches; ++round) {
      has_hits = false;
      const Lines text(mask_buffer.start_round(), block.document(), offset, {});
      search_slices(text, Order::by_position, [&](const Lines& slice, std::span<const Hit> hits) {
        const std::size_t start = slice.offset() - offset;
        for (const Hit& hit : hits) {
          has_hits = true;
          const std::size_t begin = mask_buffer.mask_range(start + hit.begin, start + hit.end);
          if (round < max_mask_searches || begin - block_begin >= block.size()) continue;
          fail(Error::Kind::limit,
               "{}: at byte {}, the term '{}' still matches after {} rounds of masking; stars "
               "cannot hide it, so edit the text there or run without `mask`",
               escape_control_characters(block.document().name()), offset + begin,
               escape_control_characters(terms.term(hit.term)), max_mask_searches - 1);
        }
      });
    }
    return block_begin;
  }

  Phrases terms;
  phrases::Search search;
  std::optional<patterns::PatternSearch> pattern_search;
  std::optional<phrases::WholeWordFilter> whole_word_filter;
  std::size_t remaining_capacity = 0;  ///< How many more matches the last search could have had.
  std::size_t slice_size = unlimited;  ///< Adapts to the recent density of hits.
  std::string padded_copy;
  phrases::MaskBuffer mask_buffer;
  std::vector<Hit> mask_spans;
};

PhraseFinder::PhraseFinder(Phrases phrases) : state_(std::make_unique<State>(std::move(phrases))) {}

PhraseFinder::~PhraseFinder() = default;

std::span<const Hit> PhraseFinder::find(const Lines& text) {
  validate_margins(text, state_->terms.margin(), "Phrases::margin()");
  state_->search_block(text, unlimited);
  return state_->get_hits(Order::by_position);
}

void PhraseFinder::find_in_slices(const Lines& text, Order order, const HitsCallback& on_hits) {
  validate_margins(text, state_->terms.margin(), "Phrases::margin()");
  state_->search_slices(text, order, on_hits);
}

void PhraseFinder::find_mask_spans(const Lines& text, const HitsCallback& on_spans) {
  validate_margins(text, state_->terms.mask_margin(), "Phrases::mask_margin()");
  std::vector<Hit>& spans = state_->mask_spans;
  for (std::size_t start = 0; start < text.size();) {
    const Lines block = make_slice(text, start, mask_slice_size);
    std::size_t begin = state_->mask_until_clean(block);
    const std::size_t end = begin + block.size();
    while (begin < end) {
      spans.clear();
      std::size_t size = 0;
      while (spans.size() < max_matches_per_slice && begin + size < end) {
        const std::string_view run = state_->mask_buffer.find_masked_run(begin + size, end);
        size = static_cast<std::size_t>(run.end() - (text.data() + start));
        if (!run.empty()) spans.push_back({.begin = size - run.size(), .end = size});
      }
      on_spans(make_slice(text, start, size), spans);
      begin += size;
      start += size;
    }
  }
}

std::span<const Hit> PhraseFinder::find(std::string_view text) {
  if (const std::size_t offset = find_invalid_utf8(text); offset != std::string_view::npos) {
    fail(Error::Kind::input, "the text to search is not UTF-8 at byte {}", offset);
  }
  std::string& copy = state_->padded_copy;
  copy.assign(text).append(PaddedView::padding, '\0');
  const Document document{.path = "text", .id = {}};
  return find(Lines({copy.data(), text.size()}, document, 0, {}));
}

}  // namespace millrace
