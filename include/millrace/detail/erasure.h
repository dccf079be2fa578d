// The typed loops around a job's classes. They are compiled into the user's program, where the
// calls to `map`, `combine` and `reduce` inline.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include <millrace/detail/job_spec.h>
#include <millrace/mapper.h>
#include <millrace/reducer.h>
#include <millrace/text.h>

namespace millrace::detail {

template <class T, class Context>
concept HasSetup = requires(T& object, Context& context) { object.setup(context); };

template <class T, class Context>
concept HasCleanup = requires(T& object, Context& context) { object.cleanup(context); };

struct HookNames {
  int setup;
  int cleanup;
};

/// A hook's name is ambiguous here if T declares it in any way, even as protected, as Java does.
template <class T>
struct HookProbe : std::conditional_t<std::is_final_v<T>, None, T>, HookNames {};

// A hook with the wrong parameters or access would otherwise be silently ignored.
template <class T, class Context>
void set_up(T& object, Context& context) {
  if constexpr (HasSetup<T, Context>) {
    object.setup(context);
  } else {
    static_assert(
        !requires { &T::setup; } && requires { &HookProbe<T>::setup; },
        "millrace: setup must be public and take the context");
  }
}

template <class T, class Context>
void clean_up(T& object, Context& context) {
  if constexpr (HasCleanup<T, Context>) {
    object.cleanup(context);
  } else {
    static_assert(
        !requires { &T::cleanup; } && requires { &HookProbe<T>::cleanup; },
        "millrace: cleanup must be public and take the context");
  }
}

template <class M, class... Input>
concept Maps = requires(M& mapper, const Input&... input, typename M::Context& context) {
  mapper.map(input..., context);
};

template <class C, class V>
concept Combines =
    requires(C& combiner, V& total, const V& next) { combiner.combine(total, next); };

/// A `combine` that takes its total by value would compile, and discard its result.
template <class C, class V>
void check_combiner() {
  constexpr bool takes_copy =
      requires(C& combiner, V total, const V& next) { combiner.combine(std::move(total), next); };
  static_assert(
      !takes_copy,
      "millrace: a combiner changes its first argument: combine(V& total, const V& next)");
}

template <class R>
concept Reduces = requires(R& reducer, typename R::Values& values, typename R::Context& context) {
  reducer.reduce(values.group(), values, context);
};

template <class K, class V>
struct Types {
  using Key = K;
  using Value = V;
};

/// What a mapper takes: the Types of the job before it, or void for text.
template <class M, class K, class V, class Context>
Types<std::remove_cvref_t<K>, std::remove_cvref_t<V>> input_of(void (M::*)(K, V, Context&));
template <class M, class K, class V, class Context>
Types<std::remove_cvref_t<K>, std::remove_cvref_t<V>> input_of(void (M::*)(K, V, Context&) const);
template <class K, class V, class Context>
Types<std::remove_cvref_t<K>, std::remove_cvref_t<V>> input_of(void (*)(K, V, Context&));

/// Hadoop's signature: map(offset, Line, Context&).
template <class M>
concept MapsOffsetAndLine = std::same_as<typename decltype(input_of(&M::map))::Value, Line>;

template <class M>
concept MapsLine = Maps<M, Line> || MapsOffsetAndLine<M>;

template <class M>
concept MapsPairs = requires { input_of(&M::map); } && !MapsOffsetAndLine<M>;

/// A `map` that takes a plain string_view would accept both Line and Lines, and is rejected.
template <class M>
concept IsMapper = MapsLine<M> != Maps<M, Lines> || MapsPairs<M>;

template <class M>
constexpr bool needs_whole_split() {
  if constexpr (requires { M::whole_split; }) return M::whole_split;
  return MapsLine<M> && !std::is_empty_v<M>;
}

template <class M>
auto mapper_input() {
  if constexpr (MapsPairs<M>) return decltype(input_of(&M::map))();
}

template <class M>
class TypedMapper final : public MapperInstance {
 public:
  TypedMapper(TaskServices& services, Sink& sink) : context_(services, sink) {
    set_up(mapper_, context_);
  }

  static MapperSpec spec() {
    return {.start = [](TaskServices& services, Sink& sink) -> std::unique_ptr<MapperInstance> {
              return std::make_unique<TypedMapper>(services, sink);
            },
            .shares_splits = !needs_whole_split<M>(),
            .takes_blocks = Maps<M, Lines>,
            .takes_pairs = MapsPairs<M>,
            .takes_raw_bytes = requires { requires M::raw_bytes; }};
  }

  void map([[maybe_unused]] const Lines& text) override {
    context_.set_input(text);
    if constexpr (MapsLine<M>) {
      TokenLookahead lookahead(text);
      for (const PaddedView line : lines(text)) {
        offset = text.offset() + (line.data() - text.data());
        lookahead.line_size = line.size();
        if constexpr (MapsOffsetAndLine<M>) {
          mapper_.map(offset, Line(line, text.document(), offset, &lookahead), context_);
        } else {
          mapper_.map(Line(line, text.document(), offset, &lookahead), context_);
        }
      }
    } else if constexpr (Maps<M, Lines>) {
      offset = text.offset();
      mapper_.map(text, context_);
    }
    context_.set_input({});
  }

  void map_pairs([[maybe_unused]] std::string_view pairs) override {
    if constexpr (MapsPairs<M>) {
      using Input = decltype(mapper_input<M>());
      Decoder keys;
      Decoder values;
      for_each_pair(pairs, [&](Pair pair) {
        mapper_.map(keys.read<typename Input::Key>(pair.key),
                    values.read<typename Input::Value>(pair.value), context_);
      });
    }
  }

  std::size_t cut([[maybe_unused]] std::string_view text) override {
    if constexpr (!MapsLine<M> && requires { &M::cut; }) return mapper_.cut(text);
    return 0;
  }

  std::size_t margin() override {
    if constexpr (requires { &M::margin; }) return mapper_.margin();
    return 0;
  }

  void finish() override {
    clean_up(mapper_, context_);
    context_.flush();
  }

 private:
  typename M::Context context_;
  M mapper_{};
};

/// A partitioner or combiner behind its interface, between `setup` and `cleanup`.
template <class Interface, class T>
class HookedInstance : public Interface {
 public:
  explicit HookedInstance(TaskServices& services) : context_(services) {
    set_up(object_, context_);
  }
  void finish() override { clean_up(object_, context_); }

 protected:
  TaskContext context_;
  T object_{};
};

template <class P, class K>
class TypedPartitioner final : public HookedInstance<PartitionerInstance, P> {
 public:
  using HookedInstance<PartitionerInstance, P>::HookedInstance;

  static std::unique_ptr<PartitionerInstance> start(TaskServices& services) {
    return std::make_unique<TypedPartitioner>(services);
  }

  unsigned partition(std::string_view key, unsigned partitions) override {
    return static_cast<unsigned>(this->object_.partition(keys_.read<K>(key), partitions));
  }

 private:
  Decoder keys_;
};

template <class C, class V>
class TypedAggregator final : public HookedInstance<Aggregator, C> {
 public:
  using HookedInstance<Aggregator, C>::HookedInstance;

  static AggregatorSpec spec() {
    return {.start = [](TaskServices& services) -> std::unique_ptr<Aggregator> {
              return std::make_unique<TypedAggregator>(services);
            },
            .value_size = sizeof(V),
            .sums_u64 = std::is_same_v<C, Sum> && std::is_same_v<V, std::uint64_t>};
  }

  void combine(void* total, const void* next) override {
    this->object_.combine(*static_cast<V*>(total), *static_cast<const V*>(next));
  }

  void encode(const void* value, Buffer& out) override {
    Codec<V>::encode(*static_cast<const V*>(value), out, true);
  }
};

template <class T, class Context>
constexpr bool has_independent_keys() {
  if constexpr (requires { T::independent_keys; }) return T::independent_keys;
  return std::is_empty_v<T> && !HasSetup<T, Context> && !HasCleanup<T, Context>;
}

template <class R>
void reduce_all(TaskServices& services, PairCursor& pairs, Sink& sink) {
  typename R::Context context(services, sink);
  typename R::Values values(pairs);
  R reducer{};
  set_up(reducer, context);
  while (values.next_group()) {
    ++services.group_count;
    context.set_input(values.get_group_bytes());
    try {
      reducer.reduce(values.group(), values, context);
    } catch (...) {
      Buffer text;
      Codec<decltype(values.group())>::print(values.group(), text);
      services.failed_key = text.view().substr(0, 100);
      throw;
    }
  }
  clean_up(reducer, context);
  context.flush();
}

template <class R>
ReducerSpec reducer_spec() {
  return {&reduce_all<R>, has_independent_keys<R, typename R::Context>()};
}

/// The default reducer, as in Hadoop: writes each pair as it comes.
template <class K, class V>
struct IdentityReducer : Reducer<K, V, K, V> {
  template <class Group>
  static void reduce(const Group& group, Values<K, V>& values, Context<K, V>& context) {
    for (const V& value : values) {
      if constexpr (Grouping<K>::whole_key) {
        context.write(group, value);
      } else {
        context.write({group, values.order()}, value);
      }
    }
  }
};

/// A combiner as a reducer.
template <class C, class K, class V>
class CombiningReducer : public Reducer<K, V> {
 public:
  static constexpr bool independent_keys = true;

  void setup(TaskContext& context) { set_up(combiner_, context); }
  void cleanup(TaskContext& context) { clean_up(combiner_, context); }

  template <class Group>
  void reduce(const Group& group, Values<K, V>& values, Context<Group, V>& context) {
    auto value = values.begin();
    V total = copy_value(*value);
    while (++value != values.end()) {
      combiner_.combine(total, *value);
      if constexpr (Codec<V>::borrows) total = copy_value(total);
    }
    context.write(group, total);
  }

 private:
  /// Returns `value` with its views pointing into a copy, since the originals are invalidated when
  /// the iterator advances.
  V copy_value(V value) {
    if constexpr (Codec<V>::borrows) {
      std::swap(current_copy_, previous_copy_);
      current_copy_.clear();
      Codec<V>::encode(value, current_copy_, true);
      return decoder_.read<V>(current_copy_.view());
    }
    return value;
  }

  C combiner_{};
  Buffer current_copy_;
  Buffer previous_copy_;
  Decoder decoder_;
};

}  // namespace millrace::detail
