// The keys of the settings that carry CountOptions to tasks, which may run on other machines.
#pragma once

namespace millrace::jobs::count_settings {

inline constexpr const char* prefix = "count.";

inline constexpr const char* words = "count.words";
inline constexpr const char* delimiter = "count.delimiter";
inline constexpr const char* ignore_case = "count.ignore-case";
inline constexpr const char* dictionaries = "count.dictionaries";
inline constexpr const char* stop_words = "count.stop-words";
inline constexpr const char* min_length = "count.min-length";
inline constexpr const char* ngram = "count.ngram";
inline constexpr const char* within_sentences = "count.within-sentences";
inline constexpr const char* is_grouped = "count.is-grouped";
inline constexpr const char* group_by_file = "count.group-by-file";
inline constexpr const char* documents = "count.documents";
inline constexpr const char* min_count = "count.min-count";
inline constexpr const char* top = "count.top";
inline constexpr const char* format = "count.format";
inline constexpr const char* separator = "count.separator";
inline constexpr const char* has_report = "count.has-report";
inline constexpr const char* samples_script = "count.samples-script";

}  // namespace millrace::jobs::count_settings
