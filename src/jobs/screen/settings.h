// The keys of the settings that carry ScreenOptions to tasks, and the names of the job's counters.
#pragma once

#include <millrace/config.h>
#include <millrace/screen.h>

namespace millrace::jobs::screen_settings {

inline constexpr const char* prefix = "screen.";

inline constexpr const char* terms = "screen.terms";
inline constexpr const char* patterns = "screen.patterns";
inline constexpr const char* dictionaries = "screen.dictionaries";
inline constexpr const char* whole_words = "screen.whole-words";
inline constexpr const char* allow = "screen.allow";
inline constexpr const char* loose = "screen.loose";
inline constexpr const char* by = "screen.by";
inline constexpr const char* context = "screen.context";
inline constexpr const char* kept_fields = "screen.kept-fields";
inline constexpr const char* has_replacements = "screen.has-replacements";
inline constexpr const char* format = "screen.format";
inline constexpr const char* has_report = "screen.has-report";

inline ScreenOptions::By get_by(const Config& config) {
  return static_cast<ScreenOptions::By>(config.integer(by, 0));
}

}  // namespace millrace::jobs::screen_settings

namespace millrace::jobs::screen_counters {

inline constexpr const char* hits = "Hits";
inline constexpr const char* loose_hits = "Hits found only loosely";
inline constexpr const char* flagged_documents = "Documents flagged";

}  // namespace millrace::jobs::screen_counters
