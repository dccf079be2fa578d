// The words that distinguish the first input from the second, by the log-likelihood statistic G2:
// "word TAB G2 TAB count in the first TAB count in the second". G2 is negated for a word that is
// relatively more frequent in the second, so the rows run from one corpus's keywords to the
// other's.
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

struct Counts {
  Counts& operator+=(const Counts& other) {
    first += other.first;
    second += other.second;
    return *this;
  }

  std::uint64_t first = 0;
  std::uint64_t second = 0;
};

template <>
struct mr::Codec<Counts> : mr::Fields<&Counts::first, &Counts::second> {};

/// Also writes the corpus's size, as the count of the empty word.
template <bool IsFirst>
struct CorpusMapper : mr::Mapper<std::string_view, Counts> {
  mr::WordRule rule = mr::WordRule::unicode().ignoring_case();
  std::string total_key;  // Empty, so it sorts before every word.

  static Counts make_counts(std::uint64_t count) {
    return IsFirst ? Counts{count, 0} : Counts{0, count};
  }

  std::size_t cut(std::string_view text) const { return rule.last_boundary(text); }

  void map(mr::Lines text, Context& context) const {
    std::uint64_t word_count = 0;
    for (const mr::Word word : mr::words(text, rule)) {
      context.write(word, make_counts(1));
      ++word_count;
    }
    context.write(total_key, make_counts(word_count));
  }
};

double compute_signed_log_likelihood(Counts counts, Counts sizes) {
  const auto divide = [](std::uint64_t count, std::uint64_t size) {
    return static_cast<double>(count) / static_cast<double>(size);
  };
  const double overall_rate = divide(counts.first + counts.second, sizes.first + sizes.second);
  const auto compute_term = [&](std::uint64_t count, std::uint64_t size) {
    if (count == 0) return 0.0;
    return 2 * static_cast<double>(count) * std::log(divide(count, size) / overall_rate);
  };
  const double score =
      compute_term(counts.first, sizes.first) + compute_term(counts.second, sizes.second);
  return divide(counts.first, sizes.first) < overall_rate ? -score : score;
}

/// The score is negated, so that the highest sorts first.
using RankKey = std::pair<double, std::string_view>;

/// Must be the only reducer, so that it receives the empty word before all others.
struct ScoreReducer : mr::Reducer<std::string_view, Counts, RankKey> {
  Counts sizes;

  void reduce(std::string_view word, Values& values, Context& context) {
    Counts counts;
    for (const Counts value : values) counts += value;
    if (word.empty()) {
      if (counts.first == 0 || counts.second == 0)
        throw std::runtime_error("an input has no words");
      sizes = counts;
    } else {
      context.write({-compute_signed_log_likelihood(counts, sizes), word}, counts);
    }
  }
};

struct RankMapper : mr::Mapper<RankKey, Counts> {
  static void map(const RankKey& key, Counts counts, Context& context) {
    context.write(key, counts);
  }
};

struct Keyness {
  double score = 0;
  Counts counts;
};

template <>
struct mr::Codec<Keyness> : mr::Fields<&Keyness::score, &Keyness::counts> {};

struct RankReducer : mr::Reducer<RankKey, Counts, std::string_view, Keyness> {
  static void reduce(const RankKey& key, Values& values, Context& context) {
    context.write(key.second, {std::round(-100 * key.first) / 100, *values.begin()});
  }
};

int main(int argc, char** argv) {
  const auto job = mr::job<CorpusMapper<true>, CorpusMapper<false>>("log-likelihood")
                       .combiner<mr::Sum>()
                       .reducer<ScoreReducer>()
                       .reducers(1)
                       .then(mr::job<RankMapper>().reducer<RankReducer>());
  return mr::main(job, argc, argv);
}
