#include "io/compression/compression.h"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

#include "base/numbers.h"
#include "support/compressed.h"
#include "support/fails_with.h"
#include "support/reference.h"

namespace millrace::test {
namespace {

using namespace std::string_literals;

struct ReaderConfig {
  const char* format;
  unsigned threads;
};

class Format : public testing::TestWithParam<ReaderConfig> {
 protected:
  std::string decompress_bytes(std::string_view bytes, std::size_t max_read_size = mib) const {
    return decompress_with_threads(GetParam().threads, format_, bytes, max_read_size);
  }

  std::string compress_text(std::string_view text) const {
    std::string bytes;
    format_.compress(text, bytes);
    return bytes;
  }

  const Compression& format_ = Compression::from_name(GetParam().format, "`compress`");
  std::mt19937 rng_{1};
};

TEST_P(Format, ReadsEveryMemberAtAnyReadSize) {
  std::string text;
  std::string bytes;
  for (const std::size_t size : {0, 1, 0, 0, 2, 3, 50, 333, 7000, 0, 9}) {
    const std::string member = random_text(rng_, size);
    text += member;
    bytes += compress_text(member);
  }
  for (std::size_t max_read_size = 1; max_read_size < 40; ++max_read_size) {
    ASSERT_EQ(decompress_bytes(bytes, max_read_size), text) << max_read_size;
  }
  EXPECT_EQ(decompress_bytes(bytes), text);
}

TEST_P(Format, RoundTripsALargeIncompressibleMember) {
  std::string text(mib + 5, '\0');
  std::ranges::generate(text, std::ref(rng_));
  EXPECT_TRUE(decompress_bytes(compress_text(text)) == text);
}

TEST_P(Format, TruncationAtAnyByteIsAnError) {
  const std::string first = compress_text(random_text(rng_, 300));
  const std::string bytes = first + compress_text(random_text(rng_, 300));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    if (size == first.size()) continue;  // This prefix is a valid file.
    ASSERT_TRUE(fails_with([&] { decompress_bytes(bytes.substr(0, size)); }, "a.x is truncated"))
        << size;
  }
}

TEST_P(Format, AFlippedBitNeverChangesTheText) {
  const std::string text = random_text(rng_, 200);
  const std::string bytes = compress_text(text);
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string corrupt = bytes;
    corrupt[bit / 8] = static_cast<char>(corrupt[bit / 8] ^ (1 << bit % 8));
    try {
      ASSERT_EQ(decompress_bytes(corrupt), text) << bit;
    } catch (const Error& error) {
      ASSERT_TRUE(std::string_view(error.what()).starts_with("a.x ")) << error.what();
    }
  }
}

TEST_P(Format, RejectsPlainTextAndTrailingBytes) {
  EXPECT_TRUE(fails_with([&] { decompress_bytes("just some plain text"); }, "a.x is corrupt or"));
  for (const std::string& tail : {"x"s, "\0"s, "\0x"s, "trailing garbage"s}) {
    const std::string bytes = compress_text("zorp") + tail;
    if (tail == "\0"s && bytes.starts_with("\x1F\x8B")) {
      EXPECT_EQ(decompress_bytes(bytes), "zorp");  // gzip allows zero padding.
    } else {
      EXPECT_TRUE(fails_with([&] { decompress_bytes(bytes); }, "a.x is "));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Compression, Format,
                         testing::ValuesIn<std::vector<ReaderConfig>>({{"gzip", 1},
                                                                       {"deflate", 1},
                                                                       {"bzip2", 1},
                                                                       {"bzip2", 2},
                                                                       {"zstd", 1},
                                                                       {"xz", 1},
                                                                       {"xz", 2}}),
                         [](const auto& config_info) {
                           return config_info.param.format +
                                  std::to_string(config_info.param.threads);
                         });

TEST(Compression, ParallelBzip2ReadsFalseMarkersAndLongBlocks) {
  const Compression& bzip2 = Compression::from_name("bzip2", "");
  for (const std::uint64_t marker : {0x314159265359, 0x177245385090}) {
    const std::string values = make_text_with_marker(marker);
    std::string bytes;
    bzip2.compress(values, bytes);
    const std::string runs(3 * mib, 'z');
    bzip2.compress(runs, bytes);
    bzip2.compress(values, bytes);
    EXPECT_TRUE(decompress_with_threads(2, bzip2, bytes) ==
                std::string(values).append(runs).append(values));
  }
}

TEST(Compression, ParallelAndSerialBzip2RejectCorruptData) {
  const Compression& bzip2 = Compression::from_name("bzip2", "");
  std::mt19937 rng(1);
  std::string longer_than_stated;
  bzip2.compress(random_text(rng, 400'000), longer_than_stated);
  longer_than_stated[3] = '1';
  std::string wrong_checksum;
  bzip2.compress("zorp", wrong_checksum);
  wrong_checksum[11] ^= 1;
  for (const std::string& bytes : {longer_than_stated, wrong_checksum}) {
    for (const unsigned threads : {1, 2}) {
      EXPECT_TRUE(
          fails_with([&] { decompress_with_threads(threads, bzip2, bytes); }, "a.x is corrupt"));
    }
  }
}

TEST(Compression, ReadsAGzipHeaderWithEveryOptionalPart) {
  const std::string member =
      "\x1F\x8B\x08\x1E\x00\x00\x00\x00\x00\x03\x04\x00\x41\x42\x00\x00\x6E\x2E\x74\x78\x74\x00\x6E\x6F\x74\x65\x00\x27\x99\xAB\xCA\x2F\x2A\xE0\x02\x00\xF0\xC4\x9A\x8E\x05\x00\x00\x00"s;
  for (std::size_t max_read_size = 1; max_read_size <= 2 * member.size(); ++max_read_size) {
    ASSERT_EQ(
        decompress_with_threads(1, *Compression::from_path("a.gz"), member + member, max_read_size),
        "zorp\nzorp\n")
        << max_read_size;
  }
}

TEST(Compression, TheLastSuffixSelectsTheFormat) {
  EXPECT_EQ(Compression::from_path("a.txt.GZ")->name, "gzip");
  EXPECT_EQ(Compression::from_path("a.gz.txt"), nullptr);
  EXPECT_TRUE(fails_with([] { Compression::from_path("a.LZ4"); }, "`exclude` '*.LZ4'"));
}

TEST(Compression, AcceptsHadoopCodecNames) {
  EXPECT_EQ(Compression::from_name("org.apache.hadoop.io.compress.BZip2Codec", "").suffix, ".bz2");
  EXPECT_TRUE(fails_with([] { Compression::from_name("SnappyCodec", "-D"); }, "-D: cannot write"));
}

}  // namespace
}  // namespace millrace::test
