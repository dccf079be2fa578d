// The one header that a job needs. Start reading here, then mapper.h and reducer.h.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <millrace/detail/erasure.h>
#include <millrace/detail/export.h>
#include <millrace/detail/job_spec.h>
#include <millrace/mapper.h>
#include <millrace/options.h>
#include <millrace/reducer.h>
#include <millrace/report.h>

namespace millrace {
namespace detail {

MILLRACE_API JobSpec chain(JobSpec first, const JobSpec& next);
MILLRACE_API SideOutputFactory make_masked_copies(const Phrases& (*phrases)(TaskContext&));

MILLRACE_API Report run_for_pairs(const JobSpec& job, const Options& options,
                                  const std::function<void(std::string_view pairs)>& on_pairs);

}  // namespace detail

/// A job of any types. It is a plain value: copy it, and run it any number of times, even at once.
class AnyJob {
 public:
  explicit AnyJob(detail::JobSpec spec) : spec_(std::move(spec)) {}

  const detail::JobSpec& spec() const { return spec_; }

 protected:
  detail::JobSpec spec_;
};

/// A job that `millrace::job` started. Each method returns a changed copy. The parameters are the
/// key and value types that it takes (void for text), that it shuffles, and that it writes.
template <class In, class Shuffled, class Out>
class [[nodiscard]] Job : public AnyJob {
  using K = typename Shuffled::Key;
  using V = typename Shuffled::Value;

 public:
  using AnyJob::AnyJob;

  /// C is a Combiner such as Sum, which is fastest, or a Reducer that keeps its keys and types.
  template <class C>
  Job combiner() const {
    return with([]([[maybe_unused]] detail::Stage& stage) {
      stage.combiner_is_implied = false;
      if constexpr (detail::Combines<C, V>) {
        use_combiner<C>(stage);
      } else if constexpr (reduces_shuffled<C>()) {
        static_assert(std::is_same_v<detail::Types<typename C::Key, typename C::Value>, Shuffled>,
                      "millrace: a combiner must write the same key and value types as the mapper");
        stage.aggregator.reset();
        stage.combiner = detail::reducer_spec<C>();
      }
    });
  }

  /// R is a Reducer, or a Combiner such as Sum, which then does both jobs.
  template <class R>
  auto reducer() const {
    if constexpr (detail::Combines<R, V>) {
      detail::check_combiner<R, V>();
      using Total = detail::CombiningReducer<R, K, V>;
      return with<detail::Types<typename Total::Key, V>>([](detail::Stage& stage) {
        use_reducer<Total>(stage);
        stage.combiner_is_implied = !stage.combiner;
        if (stage.combiner_is_implied) use_combiner<R>(stage);
      });
    } else if constexpr (reduces_shuffled<R>()) {
      return with<detail::Types<typename R::Key, typename R::Value>>(use_reducer<R>);
    } else {
      return *this;
    }
  }

  template <class P>
  Job partitioner() const {
    constexpr bool types_match = std::is_same_v<typename P::Key, K>;
    static_assert(types_match, "millrace: the partitioner's key type differs from the mapper's");
    return with([]([[maybe_unused]] detail::Stage& stage) {
      if constexpr (types_match) stage.start_partitioner = &detail::TypedPartitioner<P, K>::start;
    });
  }

  /// Fixes the number of partitions, for a job that is only right with so many.
  Job reducers(unsigned count) const {
    return with([&](detail::Stage& stage) { stage.reducers = count; });
  }

  /// Skips the shuffle: the mapper's pairs are the output, in input order.
  auto map_only() const {
    return with<Shuffled>([](detail::Stage& stage) { stage.reducer.reset(); });
  }

  /// A default for a setting that tasks read from `context.config()`.
  Job set(std::string key, std::string value) const {
    Job changed = *this;
    changed.spec_.settings.set(std::move(key), std::move(value));
    return changed;
  }

  /// Makes the file at `path` available to tasks as `context.side_file(name)`.
  Job side_file(std::string name, std::string path) const {
    Job changed = *this;
    changed.spec_.side_files[std::move(name)] = {std::move(path), nullptr};
    return changed;
  }

  /// The same for bytes in memory. `file.path` is only used in messages.
  Job side_file(std::string name, SideFile file) const {
    Job changed = *this;
    changed.spec_.side_files[std::move(name)] = {file.path,
                                                 std::make_shared<SideFile>(std::move(file))};
    return changed;
  }

  /// Text to put at the start of standard output, or of every part file.
  Job header(std::string text) const {
    Job changed = *this;
    changed.spec_.header = std::move(text);
    return changed;
  }

  /// Names the phrases that are starred out in the copies of `Options::mask`.
  Job masking(const Phrases& (*phrases)(TaskContext&)) const {
    Job changed = *this;
    changed.spec_.side_outputs.push_back(detail::make_masked_copies(phrases));
    return changed;
  }

  /// Feeds this job's pairs, in no set order, to the mapper of `next`. Both share their settings,
  /// side files and counters, under this job's name.
  template <class NextIn, class NextShuffled, class NextOut>
  Job<In, NextShuffled, NextOut> then(const Job<NextIn, NextShuffled, NextOut>& next) const {
    static_assert(std::is_same_v<NextIn, Out>,
                  "millrace: the next job's map must take the key and value types of this output");
    return Job<In, NextShuffled, NextOut>(detail::chain(spec_, next.spec()));
  }

 private:
  template <class NewOut = Out, class Change>
  Job<In, Shuffled, NewOut> with(const Change& change) const {
    detail::JobSpec changed = spec_;
    change(changed.stages.back());
    return Job<In, Shuffled, NewOut>(std::move(changed));
  }

  template <class R>
  static constexpr bool reduces_shuffled() {
    constexpr bool types_match = requires {
      requires std::is_same_v<detail::Types<typename R::InputKey, typename R::InputValue>,
                              Shuffled>;
    };
    static_assert(types_match,
                  "millrace: the reducer or combiner takes other key or value types than the "
                  "mapper writes");
    if constexpr (types_match) {
      static_assert(detail::Reduces<R>, "millrace: a reducer needs reduce(key, Values&, Context&)");
      return detail::Reduces<R>;
    }
    return false;
  }

  template <class R>
  static void use_reducer(detail::Stage& stage) {
    stage.reducer = detail::reducer_spec<R>();
    if (std::exchange(stage.combiner_is_implied, false)) {
      stage.aggregator.reset();
      stage.combiner.reset();
    }
  }

  template <class C>
  static void use_combiner(detail::Stage& stage) {
    detail::check_combiner<C, V>();
    if constexpr (detail::is_inline_aggregatable<V>)
      stage.aggregator = detail::TypedAggregator<C, V>::spec();
    // An encoded key reads as a string of the same bytes, so this one never decodes its keys.
    stage.combiner = detail::reducer_spec<detail::CombiningReducer<C, std::string_view, V>>();
  }
};

/// Creates a job that sorts the output of mapper M. With several mappers, mapper i reads input i.
template <class M, class... More>
auto job(std::string name = {}) {
  using K = typename M::Key;
  using V = typename M::Value;
  static_assert(detail::IsMapper<M> && (detail::IsMapper<More> && ...),
                "millrace: a mapper needs one map(Line, Context&), map(offset, Line, Context&), "
                "map(Lines, Context&) or map(key, value, Context&)");
  static_assert((std::is_same_v<typename More::Context, typename M::Context> && ...),
                "millrace: a job's mappers must write the same key and value types");
  detail::JobSpec spec;
  spec.name = std::move(name);
  detail::Stage& stage = spec.stages.emplace_back();
  stage.mappers = {detail::TypedMapper<M>::spec(), detail::TypedMapper<More>::spec()...};
  stage.reducer = detail::reducer_spec<detail::IdentityReducer<K, V>>();
  stage.start_partitioner = &detail::TypedPartitioner<HashPartitioner<K>, K>::start;
  if (!detail::Grouping<K>::whole_key) stage.group_size = &detail::Grouping<K>::size;
  using Pairs = detail::Types<K, V>;
  return Job<decltype(detail::mapper_input<M>()), Pairs, Pairs>(std::move(spec));
}

/// Runs a job and writes its results as text, to `options.output` or standard output. Throws
/// JobFailed, leaving no output, unless the results are complete.
MILLRACE_API Report run(const AnyJob& job, const Options& options);

/// Runs a job and calls `on_result(key, value)` for each result, in order. The calls come from the
/// job's threads, one at a time. Views in the arguments are valid until the call returns.
template <class Shuffled, class Out, class OnResult>
Report run(const Job<void, Shuffled, Out>& job, const Options& options, OnResult&& on_result) {
  Decoder keys;
  Decoder values;
  return detail::run_for_pairs(job.spec(), options, [&](std::string_view pairs) {
    detail::for_each_pair(pairs, [&](detail::Pair pair) {
      on_result(keys.read<typename Out::Key>(pair.key),
                values.read<typename Out::Value>(pair.value));
    });
  });
}

/// A whole program for `job`, with the common options, progress and safe handling of signals.
/// Returns the exit status. To add options of your own, see command.h.
MILLRACE_API int main(const AnyJob& job, int argc, char** argv);

}  // namespace millrace
