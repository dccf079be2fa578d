#pragma once

#include <string_view>

/// The built-in counters, under Hadoop's names where it has one. In a chain of jobs they describe
/// the first, except that output and spills are those of the whole chain.
namespace millrace::counters {

inline constexpr std::string_view map_input_records = "Map input records";
inline constexpr std::string_view map_output_records = "Map output records";
inline constexpr std::string_view combine_input_records = "Combine input records";
inline constexpr std::string_view combine_output_records = "Combine output records";
inline constexpr std::string_view reduce_input_records = "Reduce input records";
inline constexpr std::string_view reduce_input_groups = "Reduce input groups";
inline constexpr std::string_view reduce_output_records = "Reduce output records";
inline constexpr std::string_view spilled_records = "Spilled Records";
inline constexpr std::string_view spilled_bytes = "Spilled Bytes";
inline constexpr std::string_view bytes_read = "Bytes Read";
inline constexpr std::string_view bytes_written = "Bytes Written";
inline constexpr std::string_view documents_read = "Documents read";
inline constexpr std::string_view files_read = "Files read";
inline constexpr std::string_view files_skipped = "Files skipped";
inline constexpr std::string_view records_without_field = "Records without the field";
inline constexpr std::string_view bad_bytes_replaced = "Bad sequences replaced";

}  // namespace millrace::counters
