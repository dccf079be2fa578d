// Each document's keywords by TF-IDF: "document TAB word TAB score", highest score first.
// The score is the word's count in the document, times ln(documents / documents with the word).
// `-D keywords=N` sets the number of keywords, which is 10 by default.
#include <cmath>
#include <cstdint>
#include <string>
#include <tuple>
#include <utility>

#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

/// A document's file index and record, which identify it, and its name.
using DocumentKey = std::tuple<std::uint64_t, std::uint64_t, std::string_view>;
using WordInDocument = std::pair<std::string_view, DocumentKey>;

/// Every document also gets the empty word, whose document frequency is the number of documents.
struct WordMapper : mr::Mapper<WordInDocument, std::uint64_t> {
  mr::WordRule rule = mr::WordRule::unicode().ignoring_case();

  std::size_t cut(std::string_view text) const { return rule.last_boundary(text); }

  void map(mr::Lines text, Context& context) const {
    const std::string name = text.document().name();
    const DocumentKey document{text.document().file, text.document().record, name};
    context.write({"", document}, 1);
    for (const mr::Word word : mr::words(text, rule)) context.write({word, document}, 1);
  }
};

/// Sorts a word's document frequency before its postings, so that they need not be held in memory.
using PostingKey = mr::Ordered<std::string_view, std::pair<bool, DocumentKey>>;

struct PostingMapper : mr::Mapper<PostingKey, std::uint64_t> {
  static void map(const WordInDocument& key, std::uint64_t count, Context& context) {
    context.write({key.first, {false, {}}}, 1);
    context.write({key.first, {true, key.second}}, count);
  }
};

/// The score is negated, so that the highest sorts first.
using KeywordKey = mr::Ordered<DocumentKey, std::pair<double, std::string_view>>;

/// Must be the only reducer, so that it receives the empty word before all others.
struct ScoreReducer : mr::Reducer<PostingKey, std::uint64_t, KeywordKey, mr::None> {
  double document_count = 0;

  void reduce(std::string_view word, Values& counts, Context& context) {
    double document_frequency = 0;
    for (const std::uint64_t count : counts) {
      const auto [is_posting, document] = counts.order();
      if (!is_posting) {
        document_frequency += static_cast<double>(count);
      } else if (document_frequency < document_count) {
        const double idf = std::log(document_count / document_frequency);
        context.write({document, {-idf * static_cast<double>(count), word}}, {});
      }
    }
    if (word.empty()) document_count = document_frequency;
  }
};

struct KeywordMapper : mr::Mapper<KeywordKey, mr::None> {
  static void map(const KeywordKey& key, mr::None none, Context& context) {
    context.write(key, none);
  }
};

struct KeywordReducer
    : mr::Reducer<KeywordKey, mr::None, std::string_view, std::pair<std::string_view, double>> {
  static void reduce(const DocumentKey& document, Values& keywords, Context& context) {
    std::int64_t remaining_count = context.config().integer("keywords", 10);
    for ([[maybe_unused]] const mr::None keyword : keywords) {
      if (remaining_count-- <= 0) return;
      const auto [negated_score, word] = keywords.order();
      context.write(std::get<2>(document), {word, std::round(-1000 * negated_score) / 1000});
    }
  }
};

int main(int argc, char** argv) {
  const auto job =
      mr::job<WordMapper>("TF-IDF")
          .reducer<mr::Sum>()
          .then(mr::job<PostingMapper>().combiner<mr::Sum>().reducer<ScoreReducer>().reducers(1))
          .then(mr::job<KeywordMapper>().reducer<KeywordReducer>());
  return mr::main(job, argc, argv);
}
