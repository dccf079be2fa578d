#pragma once

#include <span>
#include <string_view>
#include <utility>

#include <millrace/detail/pairs.h>

#include "base/sticky_error.h"

namespace millrace {

/// Wraps `output` while one mapper, combiner or reducer writes to it. The task must call `check`,
/// since job code may have caught an exception from a write.
class TaskOutput final : public detail::Sink {
 public:
  explicit TaskOutput(Sink& output) : Sink(output.form), output_(output) {
    separator = output.separator;
    std::swap(pending, output.pending);
  }

  ~TaskOutput() override {
    std::swap(pending, output_.pending);
    output_.record_count += record_count;
  }

  TaskOutput(const TaskOutput&) = delete;
  TaskOutput& operator=(const TaskOutput&) = delete;

  void write_batch(std::string_view bytes) override {
    failure_.guard([&] { output_.write_batch(bytes); });
  }

  void aggregate(std::span<const detail::PackedKey> keys, const char* values) override {
    failure_.guard([&] { output_.aggregate(keys, values); });
  }

  void aggregate_tokens(const detail::TokenBatch& tokens) override {
    failure_.guard([&] { output_.aggregate_tokens(tokens); });
  }

  void check() const { failure_.rethrow(); }

 private:
  Sink& output_;
  StickyError failure_;
};

}  // namespace millrace
