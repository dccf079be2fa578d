// A word count, its reference, and short ways to run jobs on text in memory.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <millrace/job.h>
#include <millrace/text.h>

#include "base/messages.h"
#include "support/reference.h"
#include "support/temporary_directory.h"

namespace millrace::test {

struct BlockWords : Mapper<std::string_view, std::uint64_t> {
  static void map(Lines text, Context& context) {
    for (const Word word : words(text)) context.write(word, 1);
  }

  static std::size_t cut(std::string_view text) { return WordRule().last_boundary(text); }
};

inline auto word_count() {
  return job<BlockWords>("count").reducer<Sum>();
}

/// Returns the files that Hadoop's WordCount would write.
inline Files reference_count(const Strings& texts, unsigned reducers) {
  std::map<std::string, std::uint64_t> counts;
  for (const std::string& text : texts) {
    for (const std::string& word : reference_words(text)) ++counts[word];
  }
  Files files{{"_SUCCESS", ""}};
  for (unsigned part = 0; part < reducers; ++part) files[str_format("part-r-{:05}", part)];
  for (const auto& [word, count] : counts) {
    std::int64_t hash = 1;
    for (const char byte : word) hash = (hash * 31 + static_cast<signed char>(byte)) & 0x7FFFFFFF;
    files[str_format("part-r-{:05}", hash % reducers)] += str_format("{}\t{}\n", word, count);
  }
  return files;
}

inline Options make_memory_options(std::string_view text) {
  Options options;
  options.inputs = {Input::memory(text)};
  options.threads = 3;
  return options;
}

/// Each result as "key=value".
template <class Job>
Strings collect_results(const Job& job, const Options& options, Report* report = nullptr) {
  Strings rows;
  Buffer row;
  Report done = run(job, options, [&]<class K, class V>(const K& key, const V& value) {
    row.clear();
    Codec<K>::print(key, row);
    row.append('=');
    Codec<V>::print(value, row);
    rows.emplace_back(row.view());
  });
  if (report != nullptr) *report = std::move(done);
  return rows;
}

/// The message of a job that must fail.
inline std::string get_failure_message(const AnyJob& job, const Options& options) {
  try {
    run(job, options);
  } catch (const JobFailed& failed) {
    return failed.what();
  }
  return "it succeeded";
}

}  // namespace millrace::test
