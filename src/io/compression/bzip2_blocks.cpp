#include "io/compression/bzip2_blocks.h"

#include <endian.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "base/numbers.h"

namespace millrace {
namespace {

using Kind = Bzip2Chunk::Kind;

constexpr std::uint64_t block_marker = 0x314159265359;
constexpr std::uint64_t end_marker = 0x177245385090;
constexpr std::size_t marker_bits = 48;
constexpr std::size_t checksum_bits = 32;

/// An upper bound for 900,000 symbols of 20 bits each, with their Huffman tables.
constexpr std::size_t max_block_size = 3 * mib;

/// Reads `count` bits, from 1 to 56, most significant first. Bits past the end of `bytes` are 0.
std::uint64_t read_bits(std::string_view bytes, std::size_t bit, std::size_t count) {
  std::uint64_t word = 0;
  bytes.substr(std::min(bit / 8, bytes.size())).copy(reinterpret_cast<char*>(&word), sizeof word);
  return be64toh(word) << bit % 8 >> (64 - count);
}

/// Whether a marker could start in the byte before the two at `pair`.
bool may_follow_marker_start(const char* pair) {
  static const auto pairs = [] {
    std::bitset<1 << 16> all;
    for (const std::uint64_t marker : {block_marker, end_marker}) {
      for (std::size_t bit = 0; bit < 8; ++bit) all.set(marker >> (24 + bit) & 0xFFFF);
    }
    return all;
  }();
  return pairs[static_cast<unsigned char>(pair[0]) << 8 | static_cast<unsigned char>(pair[1])];
}

}  // namespace

bool has_bzip2_signature(std::string_view first_bytes) {
  const std::uint64_t marker = read_bits(first_bytes, 32, marker_bits);
  return first_bytes.starts_with("BZh") && (marker == block_marker || marker == end_marker);
}

std::uint32_t Bzip2Chunk::checksum() const {
  return read_bits(bytes, first_bit + marker_bits, checksum_bits);
}

std::string Bzip2Chunk::to_member(std::string_view header) const {
  std::string member(header);
  member.reserve(bytes.size() + 16);
  std::uint64_t bit_buffer = 0;
  std::size_t buffered_bit_count = 0;
  const auto write_bits = [&](std::uint64_t bits, std::size_t count) {
    bit_buffer = bit_buffer << count | bits;
    for (buffered_bit_count += count; buffered_bit_count >= 8; buffered_bit_count -= 8) {
      member += static_cast<char>(bit_buffer >> (buffered_bit_count - 8));
    }
  };
  for (std::size_t bit = first_bit; bit < end_bit; bit += 56) {
    const std::size_t count = std::min<std::size_t>(56, end_bit - bit);
    write_bits(read_bits(bytes, bit, count), count);
  }
  write_bits(end_marker, marker_bits);
  write_bits(checksum(), checksum_bits);
  write_bits(0, 7);
  return member;
}

bool Bzip2Chunk::starts_member() const {
  if (kind == Kind::block || end_bit % 8 != 0) return false;
  const std::string_view header = get_next_header().value_or("");
  return header.size() == 4 && header.starts_with("BZh") && header[3] >= '1' && header[3] <= '9';
}

std::optional<std::string_view> Bzip2Chunk::get_next_header() const {
  const std::size_t start =
      kind == Kind::file_start ? 0 : (first_bit + marker_bits + checksum_bits + 7) / 8;
  if (start > bytes.size()) return std::nullopt;
  return std::string_view(bytes).substr(start);
}

void Bzip2Chunk::append(const Bzip2Chunk& next) {
  bytes.resize(end_bit / 8);
  end_bit = 8 * bytes.size() + next.end_bit;
  bytes += next.bytes;
  ends_file = next.ends_file;
}

std::optional<Bzip2Chunk> Bzip2BlockScanner::next(std::string_view& in, bool last) {
  if (ended_) return std::nullopt;
  while (true) {
    const std::string_view bytes = pending_.bytes;
    // A marker extends into the next five bytes, or six if it is not byte-aligned.
    const std::size_t end = bytes.size() - std::min<std::size_t>(bytes.size(), last ? 5 : 6);
    for (std::size_t offset = scanned_size_; offset < end; ++offset) {
      if (!may_follow_marker_start(&bytes[offset + 1])) continue;
      for (std::size_t bit = 8 * offset; bit < 8 * offset + 8; ++bit) {
        const std::uint64_t bits = read_bits(bytes, bit, marker_bits);
        if (bits == block_marker) return split_at(bit, Kind::block);
        if (bits == end_marker) return split_at(bit, Kind::member_end);
      }
    }
    scanned_size_ = std::max(scanned_size_, end);
    if (in.empty() || bytes.size() > max_block_size) break;
    // Append 4 KiB at a time, because the bytes after a split are copied again.
    const std::string_view next_bytes = in.substr(0, 4 * kib);
    pending_.bytes += next_bytes;
    in.remove_prefix(next_bytes.size());
  }
  if (!last && pending_.bytes.size() <= max_block_size) return std::nullopt;
  ended_ = true;
  pending_.end_bit = 8 * pending_.bytes.size();
  pending_.ends_file = last;
  return std::move(pending_);
}

Bzip2Chunk Bzip2BlockScanner::split_at(std::size_t bit, Kind next_kind) {
  Bzip2Chunk chunk = std::exchange(pending_, {next_kind, pending_.bytes.substr(bit / 8), bit % 8});
  chunk.bytes.resize((bit + 7) / 8);
  chunk.end_bit = bit;
  scanned_size_ = marker_bits / 8;
  return chunk;
}

}  // namespace millrace
