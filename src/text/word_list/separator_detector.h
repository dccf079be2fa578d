#pragma once

#include "text/word_list/list_survey.h"

namespace millrace {

/// Decides what each separator inside the entries means, and sets the label fields of
/// `survey.structure`. Warns and throws as `detect_structure` does.
void detect_separators(ListSurvey& survey);

}  // namespace millrace
