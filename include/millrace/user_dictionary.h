#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <millrace/detail/export.h>
#include <millrace/lists.h>

namespace millrace {

struct CompiledUserDictionary;

/// Words that override the built-in ones of WordRule::unicode. Cheap to copy, and thread-safe.
class MILLRACE_API UserDictionary {
 public:
  struct File {
    std::string_view bytes;
    std::string_view path;
    std::string_view encoding = {};  ///< If not empty, overrides ListFormat::encoding.
  };

  /// Parses lists in jieba's format: each line has a word, an optional frequency and an optional
  /// part of speech. A frequency decides between overlapping entries, and against a longer built-in
  /// word; 0 removes a word. A later entry overrides an earlier one. Retains no reference to its
  /// arguments, and throws as `read_list` does.
  explicit UserDictionary(const std::vector<File>& files, const ListFormat& format = {});

  /// Returns an estimate of the constructor's peak memory in bytes, including the result.
  static std::size_t estimate_build_memory(const std::vector<File>& files,
                                           const ListFormat& format = {});

  /// Returns the number of unsupported entries: those that contain a space, kana or a script such
  /// as Thai, those with no letter, digit or Han character, and those of more than 32 characters.
  std::size_t skipped_entry_count() const { return skipped_entry_count_; }

  /// Returns the warnings of `read_list` for all files.
  const std::vector<std::string>& warnings() const { return warnings_; }

  std::size_t memory_bytes() const;

 private:
  friend class WordRule;

  std::shared_ptr<const CompiledUserDictionary> compiled_;
  std::size_t skipped_entry_count_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace millrace
