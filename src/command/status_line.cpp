#include "command/status_line.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <utility>

#include <millrace/terminal.h>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/unicode/utf8.h"

namespace millrace {
namespace {

constexpr std::string_view erase_line = "\r\x1B[K";

std::string format_duration(double seconds) {
  const auto whole_seconds = static_cast<std::uint64_t>(std::ceil(seconds));
  if (whole_seconds < 60) return str_format("{} s", whole_seconds);
  if (whole_seconds < 3600)
    return str_format("{} min {} s", whole_seconds / 60, whole_seconds % 60);
  return str_format("{} h {} min", whole_seconds / 3600, whole_seconds / 60 % 60);
}

void write_error(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

std::string describe_progress(const Progress& progress, double seconds) {
  constexpr std::array phases = {"map", "sort", "reduce"};
  const std::string_view phase = phases[static_cast<std::size_t>(progress.phase)];
  if (progress.bytes_done == 0 || seconds <= 0) {
    return str_format("{}  {} so far", phase, format_duration(seconds));
  }
  const auto done = static_cast<double>(progress.bytes_done);
  const auto total = static_cast<double>(progress.bytes_total);
  const std::string rate = format_size(static_cast<std::uint64_t>(done / seconds));
  if (total < done)
    return str_format("{}  {}  {}/s", phase, format_size(progress.bytes_done), rate);
  return str_format("{} {:.0f}%  {} of {}  {}/s  {} left", phase, std::floor(100 * done / total),
                    format_size(progress.bytes_done), format_size(progress.bytes_total), rate,
                    format_duration((total - done) / done * seconds));
}

void StatusLine::show(const Progress& progress) {
  const std::lock_guard lock(mutex_);
  if (progress.phase != last_.phase || progress.bytes_done < last_.bytes_done) phase_time_ = {};
  last_ = progress;
  if (is_stopped_ || job_.seconds() < 0.5) return;
  const std::string text = describe_progress(progress, phase_time_.seconds());
  // A line that wrapped could not be erased.
  write_error(std::string(erase_line) + text.substr(0, get_terminal_width(STDERR_FILENO) - 1));
  is_drawn_ = true;
}

void StatusLine::stop() {
  const std::lock_guard lock(mutex_);
  is_stopped_ = true;
  erase();
}

void StatusLine::print(std::string_view message) {
  const std::lock_guard lock(mutex_);
  erase();
  write_error(escape_control_characters(message) + "\n");
}

void StatusLine::erase() {
  if (std::exchange(is_drawn_, false)) write_error(erase_line);
}

}  // namespace millrace
