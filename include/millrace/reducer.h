#pragma once

#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <string_view>
#include <type_traits>

#include <millrace/context.h>

namespace millrace {
namespace detail {

/// Which part of a key a reducer is called with: all of it, unless it is Ordered.
template <class K>
struct Grouping {
  using Group = K;
  static constexpr bool whole_key = true;
  static std::size_t size(std::string_view key) { return key.size(); }
};

template <class G, class O>
struct Grouping<Ordered<G, O>> {
  using Group = G;
  static constexpr bool whole_key = false;

  static std::size_t size(std::string_view key) {
    Decoder decoder{key, {}};
    Codec<G>::decode(decoder, false);
    return key.size() - decoder.bytes.size();
  }
};

}  // namespace detail

/// The values of one key: a single-pass range that streams, so it need not fit in memory. Views in
/// a value are valid until the iterator advances. The order of values is unspecified unless the key
/// is Ordered.
template <class K, class V>
class Values {
  using Grouping = detail::Grouping<K>;

 public:
  class Iterator {
   public:
    using value_type = V;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Values& values) : values_(&values) {}

    V operator*() const { return values_->value_decoder_.template read<V>(values_->pairs_.value); }
    bool operator==(std::default_sentinel_t /*end*/) const { return !values_->in_group_; }
    void operator++(int) { ++*this; }

    Iterator& operator++() {
      values_->advance();
      return *this;
    }

   private:
    Values* values_;
  };

  explicit Values(detail::PairCursor& pairs) : pairs_(pairs), more_(pairs.next()) {}

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

  /// The `order` of the Ordered key that the current value was written with.
  auto order()
    requires(!Grouping::whole_key)
  {
    if (!in_group_) throw std::logic_error("order() was called after the last value");
    return order_decoder_.read<decltype(K::order)>(pairs_.key.substr(group_.size()));
  }

  /// For the engine: skips what is left of this group and starts the next, if there is one.
  bool next_group() {
    while (in_group_) advance();
    if (!more_) return false;
    const std::string_view group(pairs_.key.data(), Grouping::size(pairs_.key));
    group_.clear();
    group_.set_end(detail::copy_padded(group_.ensure_capacity(group.size()), group));
    return in_group_ = true;
  }

  /// For the engine: the encoded group.
  PaddedView get_group_bytes() const { return group_.view(); }

  /// For the engine: the key to call the reducer with.
  typename Grouping::Group group() {
    group_decoder_.bytes = group_.view();
    group_decoder_.scratch.clear();
    return Codec<typename Grouping::Group>::decode(group_decoder_, Grouping::whole_key);
  }

 private:
  void advance() {
    more_ = pairs_.next();
    in_group_ = more_ &&
                (pairs_.repeats || (!Grouping::whole_key && pairs_.key.starts_with(group_.view())));
  }

  detail::PairCursor& pairs_;
  bool more_;
  bool in_group_ = false;
  Buffer group_;
  Decoder group_decoder_;
  Decoder order_decoder_;
  Decoder value_decoder_;
};

/// The base of a reducer that takes keys K with values V, and writes OutK and OutV. Define
///
///     void reduce(K key, Values& values, Context&)  for an Ordered<G, O> key, it takes the G
///
/// and optionally `setup(Context&)` and `cleanup(Context&)`. Views in `key` are valid until
/// `reduce` returns.
///
/// One reducer sees all the keys of its partition, in order, on one thread. If nothing carries over
/// from key to key, several can share a partition, each with its own range of keys. That is assumed
/// of a reducer with no data members, `setup` or `cleanup`; any other can say so with
///
///     static constexpr bool independent_keys = true;
template <class K, class V, class OutK = typename detail::Grouping<K>::Group, class OutV = V>
struct Reducer {
  using InputKey = K;
  using InputValue = V;
  using Key = OutK;
  using Value = OutV;
  using Values = millrace::Values<K, V>;
  using Context = millrace::Context<OutK, OutV>;
};

/// The base of a combiner, which merges two values of one key as they are written. Define
///
///     void combine(V& total, const V& next)
///
/// and optionally `setup(TaskContext&)` and `cleanup(TaskContext&)`. It runs any number of times,
/// so it must be associative and commutative. Each thread makes its own. It can be a reducer too.
template <class V>
struct Combiner {
  using Value = V;
};

/// Adds values. A sum of integers fails rather than wrap; std::uint64_t, for counts, is unchecked.
struct Sum {
  template <class V>
  static void combine(V& total, const V& next) {
    if constexpr (std::is_integral_v<V> && !std::is_same_v<V, std::uint64_t>) {
      if (__builtin_add_overflow(total, next, &total)) {
        throw std::overflow_error("a sum overflowed its type; use std::uint64_t or double");
      }
    } else {
      total += next;
    }
  }
};

/// Keeps the least value.
struct Min {
  template <class V>
  static void combine(V& total, const V& next) {
    if (next < total) total = next;
  }
};

/// Keeps the greatest value.
struct Max {
  template <class V>
  static void combine(V& total, const V& next) {
    if (total < next) total = next;
  }
};

}  // namespace millrace
