#include "formats/input_format.h"

namespace millrace {

// It has no `open`, because each member is opened with the format that its own name selects.
constexpr InputFormat archive_format{
    .name = "archive",
    .option_value = InputOptions::Format::archive,
    .suffixes = {".zip", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst"},
    .fields = InputFormat::Fields::optional,
    .is_binary = true,
    .editing = InputFormat::Editing::unsupported};

}  // namespace millrace
