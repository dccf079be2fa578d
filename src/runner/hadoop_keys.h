#pragma once

#include <millrace/options.h>

namespace millrace {

/// Sets the options that correspond to Hadoop's keys in `options.settings`. Fails on an unsupported
/// key that would change Hadoop's result. Keys that only tune Hadoop are ignored.
void apply_hadoop_keys(Options& options);

}  // namespace millrace
