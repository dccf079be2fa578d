#pragma once

#include "formats/block.h"

namespace millrace {

/// Learns which documents the mapper of one task has flagged. If the task fails, the router is
/// destroyed without a call of `end_block`.
class DocumentRouter {
 public:
  virtual ~DocumentRouter() = default;

  /// Called before `block` is parsed.
  virtual void begin_block(Block& block) = 0;

  /// Called after each call of the mapper, of which a whole file may have many.
  virtual void add_text(Block& block, bool is_flagged) = 0;

  virtual void end_block(const Block& block) = 0;
};

}  // namespace millrace
