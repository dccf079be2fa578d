#include "runner/hadoop_keys.h"

#include <array>
#include <initializer_list>

#include "base/messages.h"
#include "base/numbers.h"
#include "engine/output/part_file.h"
#include "io/compression/compression.h"

namespace millrace {
namespace {

// clang-format off
/// Each key is followed by its deprecated alias, if it has one.
constexpr std::array unsupported_keys = {
    "textinputformat.record.delimiter",
    "mapreduce.input.linerecordreader.line.maxlength", "mapred.linerecordreader.maxlength",
    "mapreduce.input.pathFilter.class", "mapred.input.pathFilter.class",
    "mapreduce.input.fileinputformat.inputdir", "mapred.input.dir",
    "mapreduce.output.fileoutputformat.outputdir", "mapred.output.dir",
    "mapreduce.job.inputformat.class", "mapreduce.inputformat.class",
    "mapreduce.job.outputformat.class", "mapreduce.outputformat.class",
    "mapreduce.job.map.class", "mapreduce.map.class",
    "mapreduce.job.combine.class", "mapreduce.combine.class",
    "mapreduce.job.reduce.class", "mapreduce.reduce.class",
    "mapreduce.job.partitioner.class", "mapreduce.partitioner.class",
    "mapreduce.job.output.key.comparator.class", "mapred.output.key.comparator.class",
    "mapreduce.job.output.group.comparator.class", "mapred.output.value.groupfn.class",
    "mapreduce.job.combiner.group.comparator.class",
    "mapreduce.map.failures.maxpercent", "mapred.max.map.failures.percent",
    "mapreduce.reduce.failures.maxpercent", "mapred.max.reduce.failures.percent",
    "io.compression.codecs",
};
// clang-format on

/// Returns the first of `aliases` that is set. The current name comes first.
std::optional<std::string_view> find_set_key(const Config& settings,
                                             std::initializer_list<std::string_view> aliases) {
  for (const std::string_view key : aliases) {
    if (settings.find(key)) return key;
  }
  return std::nullopt;
}

void apply_input_keys(const Config& settings, Options& options) {
  const auto set_size = [&](auto& size, std::initializer_list<std::string_view> aliases) {
    const auto key = find_set_key(settings, aliases);
    if (key && !size) size = settings.text(*key) == "0" ? 0 : parse_size(*key, settings.text(*key));
  };
  set_size(options.min_split,
           {"mapreduce.input.fileinputformat.split.minsize", "mapred.min.split.size"});
  set_size(options.max_split,
           {"mapreduce.input.fileinputformat.split.maxsize", "mapred.max.split.size"});
  const auto recursive = find_set_key(
      settings,
      {"mapreduce.input.fileinputformat.input.dir.recursive", "mapred.input.dir.recursive"});
  // Hadoop's default is to fail on a subdirectory. Here it is read.
  if (settings.flag("mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs") &&
      !(recursive && settings.flag(*recursive))) {
    options.subfolders = false;
  }
}

void apply_output_keys(const Config& settings, Options& options) {
  const auto reducers = find_set_key(settings, {"mapreduce.job.reduces", "mapred.reduce.tasks"});
  if (reducers && !options.reducers) {
    options.reducers = parse_count(*reducers, settings.text(*reducers), 0, max_reducer_count);
  }
  if (const auto key = find_set_key(settings, {"mapreduce.output.textoutputformat.separator",
                                               "mapred.textoutputformat.separator"})) {
    options.separator = settings.text(*key);
  }
  if (const auto name = settings.find("mapreduce.output.basename")) options.part_name = *name;
  options.mark_success =
      settings.flag("mapreduce.fileoutputcommitter.marksuccessfuljobs", options.mark_success);
  const auto compress = find_set_key(
      settings, {"mapreduce.output.fileoutputformat.compress", "mapred.output.compress"});
  if (compress && settings.flag(*compress) && options.compression.empty()) {
    const auto codec = find_set_key(settings, {"mapreduce.output.fileoutputformat.compress.codec",
                                               "mapred.output.compression.codec"});
    options.compression =
        codec ? Compression::from_name(settings.text(*codec), *codec).name : "deflate";
  }
}

}  // namespace

void apply_hadoop_keys(Options& options) {
  const Config& settings = options.settings;
  for (const std::string_view key : unsupported_keys) {
    if (settings.find(key)) {
      fail(Error::Kind::usage,
           "{} would change Hadoop's result, and millrace does not support it; leave it out", key);
    }
  }
  const auto name = find_set_key(settings, {"mapreduce.job.name", "mapred.job.name"});
  if (name && options.name.empty()) options.name = settings.text(*name);
  apply_input_keys(settings, options);
  apply_output_keys(settings, options);
}

}  // namespace millrace
