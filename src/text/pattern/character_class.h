#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <millrace/phrases.h>
#include <unicode/uniset.h>

#include "text/pattern/folded_text.h"
#include "text/pattern/syntax_tree.h"

namespace millrace::patterns {

/// Returns the concatenation of the characters that `literal` folds to.
Node make_literal_node(std::u32string_view literal, Phrases::Matching matching);

/// Builds a character class for folded text. Members are folded first and negated afterwards, so
/// `[^A]` matches neither case.
class CharacterClass {
 public:
  explicit CharacterClass(Phrases::Matching matching)
      : matching_(matching), strict_(Phrases::Matching::strict), folded_(matching) {}

  void add_range(char32_t first, char32_t last);

  /// `name` is a POSIX class such as "alpha".
  void add_ascii_class(std::string_view name, bool is_negated);

  /// `name` is a general category, a script or "Any".
  void add_property(std::string_view name, bool is_negated);

  Node build(bool is_negated) &&;

 private:
  void add_set(const icu::UnicodeSet& set, bool is_negated);
  void add_folded_forms(char32_t first, char32_t last, icu::UnicodeSet& set);

  Phrases::Matching matching_;
  FoldedText strict_;
  FoldedText folded_;
  icu::UnicodeSet members_;
  std::u32string expanding_members_;  ///< Those that fold to several characters.
  bool has_invisible_member_ = false;
};

}  // namespace millrace::patterns
