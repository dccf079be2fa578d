// The zip container of .docx and .xlsx files (ECMA-376 part 2, Open Packaging Conventions).
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/input_format.h"
#include "formats/xml/xml_parser.h"

struct zip;

namespace millrace {

struct Relationship {
  std::string id;
  std::string type;    ///< The last segment of its URI, which Strict and Transitional share.
  std::string target;  ///< The name of a part. Empty if it is outside the package.
};

struct PackageOptions {
  std::string path;
  std::size_t max_record_size = 0;
  std::stop_token stop = {};
  std::string exclusion_hint = {};
};

/// Reads parts through libzip, which verifies their checksums. Every failure throws an Error that
/// names the file. Not thread-safe.
class OfficePackage {
 public:
  /// The parts that are read may total this many times the file's size, plus `expansion_slack`.
  static constexpr std::uint64_t max_expansion_ratio = 250;
  static constexpr std::uint64_t expansion_slack = 64 * mib;

  /// Returns null for the lock file that Word and Excel keep beside an open file.
  static std::unique_ptr<OfficePackage> open(const OpenRequest& request);

  /// `bytes` must outlive the package.
  OfficePackage(std::string_view bytes, PackageOptions options);
  ~OfficePackage();

  const PackageOptions& get_options() const { return options_; }

  /// Returns the name of the main part, such as "word/document.xml".
  std::string find_main_part();

  /// Returns those of `part`, or of the package if it is empty.
  std::vector<Relationship> read_relationships(std::string_view part);

  /// The stream must not outlive the package.
  std::unique_ptr<ByteStream> open_part(std::string_view part);

  /// Returns all of `part`, which must not exceed `max_record_size`.
  std::string read_part(std::string_view part);

  /// Returns options whose errors name `part`.
  XmlOptions make_xml_options(std::string_view part) const;

  /// Writes the package to `copy`, applying to each named part its ordered edits. The other parts
  /// are not recompressed. Call it at most once.
  void write_copy(const std::map<std::string, std::vector<Edit>>& part_edits, File& copy);

 private:
  struct Source;
  class PartStream;
  struct ArchiveDeleter {
    void operator()(zip* archive) const;
  };
  using Archive = std::unique_ptr<zip, ArchiveDeleter>;

  OfficePackage(std::unique_ptr<Source> source, PackageOptions options);

  Archive open_archive(Source& source) const;
  bool has_part(std::string_view part) const;
  std::uint64_t find_part(std::string_view part) const;
  [[noreturn]] void fail_as_corrupt(std::string_view cause) const;

  PackageOptions options_;
  std::unique_ptr<Source> source_;
  Archive archive_;
  std::unordered_map<std::string, std::uint64_t> part_indexes_;  ///< By normalized name.
  std::uint64_t expanded_size_ = 0;
};

/// Returns the name of the part that holds the relationships of `part`.
std::string get_relationships_part(std::string_view part);

}  // namespace millrace
