#include "engine/input/member_filter.h"

#include <algorithm>

#include "formats/input_format.h"

namespace millrace {

MemberFilter::Decision MemberFilter::decide(
    const std::string& path, std::size_t name_offset, bool is_included,
    const std::function<std::string_view()>& get_prefix) const {
  for (std::size_t begin = name_offset, end = 0; begin < path.size(); begin = end + 1) {
    end = std::min(path.find('/', begin), path.size());
    const std::string_view component = std::string_view(path).substr(begin, end - begin);
    if (component.empty() || component == "." || component == "..") continue;
    const auto reason =
        policy_.get_member_skip_reason(component, end == path.size() ? &get_prefix : nullptr);
    if (reason) return {reason};
    if (include_.empty() && exclude_.empty()) continue;
    const std::string ancestor = path.substr(0, end);
    if (exclude_.matches(ancestor)) return {SkipReason::excluded};
    is_included = is_included || include_.matches(ancestor);
  }
  if (is_included || include_.empty() || is_read_as_archive({path, &options_}, Origin::member)) {
    return {std::nullopt, is_included};
  }
  return {SkipReason::not_included};
}

}  // namespace millrace
