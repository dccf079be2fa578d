#include <millrace/job.h>

namespace millrace {

detail::JobSpec detail::chain(JobSpec first, const JobSpec& next) {
  first.stages.insert(first.stages.end(), next.stages.begin(), next.stages.end());
  for (const auto& [key, value] : next.settings.all()) first.settings.set(key, value);
  for (const auto& [name, file] : next.side_files) first.side_files[name] = file;
  first.header = next.header;
  first.side_outputs.append_range(next.side_outputs);
  return first;
}

}  // namespace millrace
