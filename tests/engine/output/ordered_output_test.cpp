#include "engine/output/ordered_output.h"

#include <unistd.h>

#include <fstream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "base/workers.h"

namespace millrace::test {
namespace {

std::size_t resident_bytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * ::sysconf(_SC_PAGESIZE);
}

/// Compresses as well as anything could.
struct FirstBytes final : Destination {
  void prepare(Buffer& chunk) const override { chunk.truncate(1); }
  void write(std::size_t /*part*/, std::string_view bytes) override { written += bytes; }

  std::string written;
};

TEST(OrderedOutput, BuffersCompressedRecordsAtTheirNewSize) {
  FirstBytes destination;
  const MemoryBudget budget(64 * mib, 2);
  OrderedOutput output(destination, {{.part = 0}, {.part = 1}}, "\t", budget, {});
  const std::string record(mib, 'b');
  const std::size_t before = resident_bytes();
  output.write_segment(1, [&](detail::Sink& sink) {
    for (int i = 0; i < 60; ++i) sink.write_batch(record);
  });
  EXPECT_LT(resident_bytes(), before + budget.buffered_output_bytes());
  output.write_segment(0, [](detail::Sink& sink) { sink.write_batch("a"); });
  EXPECT_EQ(destination.written, "a" + std::string(60, 'b'));
}

TEST(OrderedOutput, KeepsTheOrderWithAWriterThread) {
  const MemoryBudget budget(MemoryBudget::min_total_bytes, 1);
  const std::vector<std::size_t> chunks = {90, 0, 1, 70, 3, 200};
  std::string expected;
  const auto letter = [](std::size_t segment_index, std::size_t chunk) {
    return static_cast<char>('a' + (7 * segment_index + chunk) % 26);
  };
  for (std::size_t segment_index = 0; segment_index < chunks.size(); ++segment_index) {
    for (std::size_t chunk = 0; chunk < chunks[segment_index]; ++chunk)
      expected += letter(segment_index, chunk);
  }
  for (const unsigned threads : {1, 2, 3, 9}) {
    FirstBytes destination;
    Workers workers(threads, {}, [] {});
    OrderedOutput output(destination, std::vector<OutputSegment>(chunks.size()), "\t", budget, {});
    const auto produce = [&](std::size_t segment_index, unsigned /*worker*/) {
      output.write_segment(segment_index, [&](detail::Sink& sink) {
        for (std::size_t chunk = 0; chunk < chunks[segment_index]; ++chunk) {
          sink.write_batch(std::string(200 * kib, letter(segment_index, chunk)));
        }
      });
    };
    workers.for_each(chunks.size(), produce, [&] { output.run_writer_loop(); });
    EXPECT_EQ(destination.written, expected);
  }
}

}  // namespace
}  // namespace millrace::test
