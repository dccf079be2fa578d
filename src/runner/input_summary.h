#pragma once

#include <millrace/options.h>
#include <millrace/report.h>

#include "engine/input/listing.h"

/// Reports the input that was skipped or altered.
namespace millrace {

/// Adds the counts of read and skipped files to `report`, and warns about the skipped ones.
void report_listing(const Listing& listing, const Options& options, Report& report);

/// Warns about the replaced bytes and missing fields that a finished job's counters show.
void warn_about_input_counters(const Options& options, const Report& report);

}  // namespace millrace
