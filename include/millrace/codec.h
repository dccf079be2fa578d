#pragma once

#include <bit>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <millrace/buffer.h>
#include <millrace/detail/encoding.h>

namespace millrace {

/// No value, or no key: Hadoop's NullWritable. It prints as nothing, with no separator.
struct None {};

/// A key for a secondary sort. Pairs are partitioned and grouped by `group`, and a reducer gets a
/// group's values sorted by `order`.
template <class Group, class Order>
struct Ordered {
  Group group;
  Order order;
};

/// A cursor over encoded bytes. Views in a decoded value are valid until the next `read`.
struct Decoder {
  template <class T>
  T read(std::string_view encoded);

  std::string_view bytes;
  std::string scratch;
};

/// How a key or value type is stored, sorted, partitioned and printed. For a struct of your own,
/// derive its codec from Fields. Every codec has these static members:
///
///     void encode(const T&, Buffer&, bool last)  so that byte order is key order;
///     T decode(Decoder&, bool last)              `last` says that nothing follows the value
///     std::uint32_t hash(const T&)               for the default partitioner
///     void print(const T&, Buffer&)              as text
///     bool borrows                               whether a decoded value holds views
template <class T>
struct Codec;

template <class T>
concept Encodable = requires { Codec<T>::borrows; };

template <class T>
T Decoder::read(std::string_view encoded) {
  bytes = encoded;
  scratch.clear();
  return Codec<T>::decode(*this, true);
}

/// Hashes and sorts as Hadoop's Text does.
template <class T>
  requires std::same_as<T, std::string_view> || std::same_as<T, std::string>
struct Codec<T> {
  static constexpr bool borrows = std::same_as<T, std::string_view>;

  static void encode(std::string_view text, Buffer& out, bool last) {
    last ? out.append(text) : detail::encode_terminated(text, out);
  }

  static T decode(Decoder& in, bool last) {
    return T(last ? in.bytes : detail::decode_terminated(in.bytes, in.scratch));
  }

  static std::uint32_t hash(std::string_view text) {
    std::uint32_t hash = 1;
    for (const char byte : text) hash = 31 * hash + static_cast<std::int8_t>(byte);
    return hash;
  }

  static void print(std::string_view text, Buffer& out) { out.append(text); }
};

/// Hashes and sorts as Hadoop's IntWritable and LongWritable do.
template <std::integral T>
struct Codec<T> {
  static constexpr bool borrows = false;

  static void encode(T number, Buffer& out, bool /*last*/) {
    detail::encode_integer(static_cast<std::uint64_t>(number), std::cmp_less(+number, 0), out);
  }

  static T decode(Decoder& in, bool /*last*/) {
    return static_cast<T>(detail::decode_integer(in.bytes));
  }

  static std::uint32_t hash(T number) { return static_cast<std::uint32_t>(number); }

  static void print(T number, Buffer& out) {
    if (static_cast<std::uint64_t>(number) < 10) return out.append(static_cast<char>('0' + number));
    char* const cursor = out.ensure_capacity(20);
    out.set_end(std::to_chars(cursor, cursor + 20, +number).ptr);
  }
};

/// Prints the fewest digits that read back as the same number.
template <>
struct Codec<double> {
  static constexpr bool borrows = false;

  static void encode(double number, Buffer& out, bool /*last*/) {
    detail::encode_double(number, out);
  }

  static double decode(Decoder& in, bool /*last*/) { return detail::decode_double(in.bytes); }

  static std::uint32_t hash(double number) {
    return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(number));
  }

  static void print(double number, Buffer& out) { detail::print_double(number, out); }
};

template <>
struct Codec<None> {
  static constexpr bool borrows = false;

  static void encode(None /*none*/, Buffer& /*out*/, bool /*last*/) {}
  static None decode(Decoder& /*in*/, bool /*last*/) { return {}; }
  static std::uint32_t hash(None /*none*/) { return 0; }
  static void print(None /*none*/, Buffer& /*out*/) {}
};

namespace detail {

/// The codec of a T made of parts, which `Parts::of(value)` gives as a tuple of references.
template <class T, class Parts, class... Part>
struct CompositeCodec {
  static constexpr bool borrows = (Codec<Part>::borrows || ...);

  static void encode(const T& value, Buffer& out, bool last) {
    for_each_part(value, [&]<class P>(const P& part, bool is_last_part) {
      Codec<P>::encode(part, out, last && is_last_part);
    });
  }

  static T decode(Decoder& in, bool last) {
    T value{};
    for_each_part(value, [&]<class P>(P& part, bool is_last_part) {
      part = Codec<P>::decode(in, last && is_last_part);
    });
    return value;
  }

  static std::uint32_t hash(const T& value) {
    std::uint32_t hash = 1;
    for_each_part(value,
                  [&]<class P>(const P& part, bool) { hash = 31 * hash + Codec<P>::hash(part); });
    return hash;
  }

  static void print(const T& value, Buffer& out) {
    for_each_part(value, [&]<class P>(const P& part, bool is_last_part) {
      Codec<P>::print(part, out);
      if (!is_last_part) out.append('\t');
    });
  }

 private:
  template <class Value, class Visit>
  static void for_each_part(Value& value, const Visit& visit) {
    std::size_t remaining_count = sizeof...(Part);
    std::apply([&](auto&... part) { (visit(part, --remaining_count == 0), ...); },
               Parts::of(value));
  }
};

struct TupleParts {
  static auto& of(auto& tuple) { return tuple; }
};

template <auto... Member>
struct MemberParts {
  static auto of(auto& value) { return std::tie(value.*Member...); }
};

template <auto... Member, class T, class... Part>
CompositeCodec<T, MemberParts<Member...>, Part...> fields_codec(Part T::*... member);

}  // namespace detail

/// The codec of a struct: it sorts by the listed members in order and prints them between tabs.
///
///     template <> struct millrace::Codec<Mean> : millrace::Fields<&Mean::sum, &Mean::count> {};
template <auto... Member>
using Fields = decltype(detail::fields_codec<Member...>(Member...));

template <Encodable A, Encodable B>
struct Codec<std::pair<A, B>> : detail::CompositeCodec<std::pair<A, B>, detail::TupleParts, A, B> {
};

template <Encodable... T>
struct Codec<std::tuple<T...>>
    : detail::CompositeCodec<std::tuple<T...>, detail::TupleParts, T...> {};

/// Sorts lexicographically, and prints its elements between commas.
template <Encodable T>
struct Codec<std::vector<T>> {
  static constexpr bool borrows = Codec<T>::borrows;

  static void encode(const std::vector<T>& elements, Buffer& out, bool /*last*/) {
    for (const T& element : elements) {
      out.append('\1');
      Codec<T>::encode(element, out, false);
    }
    out.append('\0');
  }

  static std::vector<T> decode(Decoder& in, bool /*last*/) {
    std::vector<T> elements;
    while (std::exchange(in.bytes, in.bytes.substr(1)).front() != '\0') {
      elements.push_back(Codec<T>::decode(in, false));
    }
    return elements;
  }

  static std::uint32_t hash(const std::vector<T>& elements) {
    std::uint32_t hash = 1;
    for (const T& element : elements) hash = 31 * hash + Codec<T>::hash(element);
    return hash;
  }

  static void print(const std::vector<T>& elements, Buffer& out) {
    for (bool is_first = true; const T& element : elements) {
      if (!std::exchange(is_first, false)) out.append(',');
      Codec<T>::print(element, out);
    }
  }
};

template <Encodable G, Encodable O>
struct Codec<Ordered<G, O>> : Fields<&Ordered<G, O>::group, &Ordered<G, O>::order> {
  static std::uint32_t hash(const Ordered<G, O>& key) { return Codec<G>::hash(key.group); }
};

}  // namespace millrace
