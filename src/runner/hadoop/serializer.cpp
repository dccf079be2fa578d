#include "runner/hadoop/serializer.h"

#include <map>
#include <optional>
#include <type_traits>
#include <utility>

#include "engine/input/serialization.h"
#include "runner/hadoop/frame.h"
#include "runner/hadoop/loaded_code.h"

namespace millrace::hadoop {
namespace {

/// Writes values to a frame, or reads them back, so that each type lists its fields only once.
class Serializer {
 public:
  enum class Direction { write, read };

  Serializer(Direction direction, Frame& frame)
      : is_reading_(direction == Direction::read), frame_(frame) {}

  template <class... Values>
  void operator()(Values&... values) {
    (serialize(values), ...);
  }

  /// The builds of the objects whose functions have been serialized.
  std::set<std::uint64_t> builds;

 private:
  // These bind every field, so that a new field does not compile until it is listed here.
  void serialize(SerializedJob& job) {
    auto& [spec, options, form] = job;
    (*this)(spec, options, form);
  }

  void serialize(detail::JobSpec& job) {
    auto& [name, stages, settings, side_files, header, side_outputs] = job;
    (*this)(stages, side_files, header);  // The settings have been merged into the options.
  }

  void serialize(detail::Stage& stage) {
    auto& [mappers, aggregator, combiner, combiner_is_implied, reducer, start_partitioner,
           group_size, reducers] = stage;
    (*this)(mappers, aggregator, combiner, reducer, start_partitioner, group_size, reducers);
  }

  void serialize(detail::MapperSpec& mapper) {
    auto& [start, shares_splits, takes_blocks, takes_pairs, takes_raw_bytes] = mapper;
    (*this)(start, shares_splits, takes_blocks, takes_pairs, takes_raw_bytes);
  }

  void serialize(detail::AggregatorSpec& aggregator) {
    auto& [start, value_size, sums_u64] = aggregator;
    (*this)(start, value_size, sums_u64);
  }

  void serialize(detail::ReducerSpec& reducer) {
    auto& [reduce, independent_keys] = reducer;
    (*this)(reduce, independent_keys);
  }

  void serialize(detail::SideFileSpec& file) {
    serialize(file.path);
  }  // The bytes are in the bundle.

  /// Every plain value is sent, whether or not a task reads it.
  void serialize(Options& options) {
    visit_fields(static_cast<InputOptions&>(options), *this);
    (*this)(static_cast<OutputOptions&>(options), static_cast<ExecutionOptions&>(options));
  }

  void serialize(OutputOptions& options) {
    auto& [output, reducers, separator, part_name, compression, mark_success, escape_controls, mask,
           replace, write_clean, write_flagged] = options;
    (*this)(output, reducers, separator, part_name, compression, mark_success, escape_controls,
            mask, replace, write_clean, write_flagged);
  }

  void serialize(ExecutionOptions& options) {
    auto& [name, settings, threads, memory, temp_dir, engine, hadoop_classpath, stop, on_progress,
           on_warning, on_note, accumulators, on_output, pre_commit_check, on_commit] = options;
    (*this)(name, settings, threads, memory, temp_dir, engine, hadoop_classpath);
  }

  void serialize(InputFile& file) { visit_fields(file, *this); }

  void serialize(Config& config) {
    Config::Map values = config.all();
    serialize(values);
    for (auto& [key, value] : values) config.set(key, std::move(value));
  }

  void serialize(std::string& text) {
    if (is_reading_) {
      text = frame_.read_string();
    } else {
      frame_.add(text);
    }
  }

  template <class T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  void serialize(T& number) {
    if (is_reading_) {
      number = static_cast<T>(frame_.read_number());
    } else {
      frame_.add(static_cast<std::uint64_t>(number));
    }
  }

  template <class Result, class... Parameters>
  void serialize(Result (*&function)(Parameters...)) {
    CodeAddress address = CodeAddress::of(reinterpret_cast<std::uintptr_t>(function));
    (*this)(address.build, address.offset);
    if (address.build != 0) builds.insert(address.build);
    function = reinterpret_cast<Result (*)(Parameters...)>(address.resolve());
  }

  template <class T>
  void serialize(std::optional<T>& value) {
    bool is_set = value.has_value();
    serialize(is_set);
    if (is_set) serialize(is_reading_ ? value.emplace() : *value);
  }

  template <class T>
  void serialize(std::vector<T>& values) {
    std::size_t count = values.size();
    serialize(count);
    for (std::size_t i = 0; i < count; ++i)
      serialize(is_reading_ ? values.emplace_back() : values[i]);
  }

  template <class T>
  void serialize(std::pair<std::string, T>& entry) {
    (*this)(entry.first, entry.second);
  }

  template <class T>
  void serialize(std::map<std::string, T, std::less<>>& map) {
    std::vector<std::pair<std::string, T>> entries(map.begin(), map.end());
    serialize(entries);
    map.insert(entries.begin(), entries.end());
  }

  bool is_reading_;
  Frame& frame_;
};

}  // namespace

std::string encode_job(SerializedJob job) {
  Frame frame;
  Serializer(Serializer::Direction::write, frame)(job);
  return std::string(frame.encoded());
}

std::set<std::uint64_t> get_code_builds(detail::JobSpec job) {
  Frame frame;
  Serializer serializer(Serializer::Direction::write, frame);
  serializer(job);
  return serializer.builds;
}

SerializedJob decode_job(std::string encoded) {
  Frame frame = Frame::decode(std::move(encoded));
  SerializedJob job;
  Serializer(Serializer::Direction::read, frame)(job);
  return job;
}

std::string encode_work(std::span<const Split> all_splits,
                        std::span<const std::size_t> split_indexes) {
  Frame frame;
  Serializer write(Serializer::Direction::write, frame);
  for (std::size_t split_index : split_indexes) {
    std::size_t range_count = all_splits[split_index].size();
    write(split_index, range_count);
    for (FileRange range : all_splits[split_index]) {
      InputFile file = *range.file;
      write(file, range.begin, range.end);
    }
  }
  return std::string(frame.encoded());
}

MapWork decode_work(std::string encoded) {
  Frame frame = Frame::decode(std::move(encoded));
  Serializer read(Serializer::Direction::read, frame);
  MapWork work;
  while (frame.has_more()) {
    std::size_t range_count = 0;
    read(work.split_indexes.emplace_back(), range_count);
    for (Split& split = work.splits.emplace_back(); split.size() < range_count;) {
      FileRange range{&work.files.emplace_back()};
      read(work.files.back(), range.begin, range.end);
      split.push_back(range);
    }
  }
  return work;
}

}  // namespace millrace::hadoop
