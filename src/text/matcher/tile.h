#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace millrace::phrases {

/// The range of unfolded text that an AnchorFilter scans at once. The byte before it and `padding`
/// bytes after it are readable, and are NUL outside the text.
struct Tile {
  /// A tile's match key and tokens fit in the L1 cache. A tile is shorter than `Phrases::reach`, so
  /// in ordinary text every phrase that starts in it is decided within that distance.
  static constexpr std::size_t max_size = 6144;
  static constexpr std::size_t padding = 192;

  /// Tests whether `count` positions are on average less than `min_spacing` bytes apart, in which
  /// case examining each is slower than building the match key of the whole tile.
  bool is_dense(std::size_t count, std::size_t min_spacing) const {
    return count > 16 + size / min_spacing;
  }

  const char* data;
  std::size_t size;
  std::size_t remaining_size;  ///< From `data` to the end of the text.
};

/// Offsets in a Tile.
using TileOffsets = std::vector<std::uint32_t>;

}  // namespace millrace::phrases
