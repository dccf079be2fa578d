#pragma once

#include "text/matcher/phrase_table.h"
#include "text/matcher/teddy_masks.h"

namespace millrace::phrases {

/// Returns masks for the first characters of the phrases with an empty match key, in every form
/// that they can have in unfolded text.
TeddyMasks find_first_symbols(const PhraseTable& table);

}  // namespace millrace::phrases
