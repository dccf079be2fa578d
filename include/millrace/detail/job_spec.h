// A job with its types erased: all that the engine knows of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/config.h>
#include <millrace/context.h>
#include <millrace/document.h>

namespace millrace {
class Phrases;
class SideOutput;
struct SideOutputContext;
}  // namespace millrace

namespace millrace::detail {

/// A mapper whose `setup` has run.
class MapperInstance {
 public:
  virtual ~MapperInstance() = default;

  virtual void map(const Lines& text) = 0;
  virtual void map_pairs(std::string_view pairs) = 0;
  virtual std::size_t cut(std::string_view text) = 0;
  virtual std::size_t margin() = 0;

  /// Runs `cleanup` and flushes.
  virtual void finish() = 0;

  std::uint64_t offset = 0;  ///< Of the line or block that it was last given.
};

class PartitionerInstance {
 public:
  virtual ~PartitionerInstance() = default;
  virtual unsigned partition(std::string_view key, unsigned partitions) = 0;
  virtual void finish() = 0;
};

/// A combiner over the aligned raw bytes of values that satisfy `is_inline_aggregatable`.
class Aggregator {
 public:
  virtual ~Aggregator() = default;
  virtual void combine(void* total, const void* next) = 0;
  virtual void encode(const void* value, Buffer& out) = 0;
  virtual void finish() = 0;
};

struct MapperSpec {
  std::unique_ptr<MapperInstance> (*start)(TaskServices&, Sink&) = nullptr;
  bool shares_splits = false;
  bool takes_blocks = false;
  bool takes_pairs = false;
  bool takes_raw_bytes = false;
};

struct AggregatorSpec {
  std::unique_ptr<Aggregator> (*start)(TaskServices&) = nullptr;
  std::size_t value_size = 0;
  bool sums_u64 = false;  ///< The hash table has a specialized loop for this case.
};

struct ReducerSpec {
  /// Calls `setup`, `reduce` for each key of `pairs`, and `cleanup`, then flushes the sink.
  void (*reduce)(TaskServices&, PairCursor& pairs, Sink&) = nullptr;
  bool independent_keys = false;
};

/// One map, shuffle and reduce.
struct Stage {
  std::vector<MapperSpec> mappers;  ///< One for all inputs, or one for each.
  std::optional<AggregatorSpec> aggregator;
  std::optional<ReducerSpec> combiner;  ///< For sorted pairs. Set whenever `aggregator` is.
  bool combiner_is_implied = false;     ///< Set by the reducer, and reset with it.
  std::optional<ReducerSpec> reducer;   ///< None in a map-only stage.
  std::unique_ptr<PartitionerInstance> (*start_partitioner)(TaskServices&) = nullptr;
  std::size_t (*group_size)(std::string_view key) = nullptr;  ///< Set if keys are Ordered.
  std::optional<unsigned> reducers;                           ///< If the job fixes their number.
};

struct SideFileSpec {
  std::string path;
  std::shared_ptr<const SideFile> contents;  ///< If null, they are read from `path`.
};

/// Returns null if the options do not ask for the output. It runs only in the submitting process.
using SideOutputFactory = std::function<std::unique_ptr<SideOutput>(const SideOutputContext&)>;

struct JobSpec {
  std::string name;
  std::vector<Stage> stages;
  Config settings;
  std::map<std::string, SideFileSpec, std::less<>> side_files;
  std::string header;
  std::vector<SideOutputFactory> side_outputs;
};

}  // namespace millrace::detail
