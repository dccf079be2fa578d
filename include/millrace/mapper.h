#pragma once

#include <millrace/context.h>
#include <millrace/document.h>

namespace millrace {

/// The base of a mapper that writes keys K and values V. Define one of:
///
///     void map(Line line, Context&)                        for each line
///     void map(std::uint64_t offset, Line line, Context&)  the same, with Hadoop's signature
///     void map(Lines text, Context&)                       for each block of lines: the fastest
///     void map(K0 key, V0 value, Context&)                 for each pair of the previous job
///
/// and any of:
///
///     void setup(Context&), cleanup(Context&)  called before and after a task's input
///     std::size_t cut(std::string_view text)   lets a mapper of Lines receive a long line in
///     parts:
///                                              the size of a prefix to map alone, or 0 for none
///     std::size_t margin()                     the bytes of context needed on each side of Lines
///     static constexpr bool whole_split        whether one mapper must see all of a split, in
///     order static constexpr bool raw_bytes          whether plain text is passed on without UTF-8
///     checks
///
/// Each task constructs its own mapper and calls it from one thread. `whole_split` defaults to true
/// for a mapper of Line that has data members. Any other mapper may share a split with other tasks.
template <class K, class V>
struct Mapper {
  using Key = K;
  using Value = V;
  using Context = millrace::Context<K, V>;
};

/// The base of a partitioner, which picks the part file of each key. Define
///
///     unsigned partition(const K& key, unsigned partitions)  from 0 to partitions - 1
///
/// and optionally `setup(TaskContext&)` and `cleanup(TaskContext&)`. Equal keys, and Ordered keys
/// of one group, must get equal answers. Each thread makes its own partitioner.
template <class K>
struct Partitioner {
  using Key = K;
};

/// The default: Hadoop's HashPartitioner.
template <class K>
struct HashPartitioner : Partitioner<K> {
  static unsigned partition(const K& key, unsigned partitions) {
    return (Codec<K>::hash(key) & 0x7FFFFFFF) % partitions;
  }
};

}  // namespace millrace
