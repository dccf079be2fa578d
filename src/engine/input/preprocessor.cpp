#include "engine/input/preprocessor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "base/messages.h"
#include "base/numbers.h"
#include "base/subprocess.h"
#include "base/unicode/utf8.h"
#include "base/workers.h"
#include "io/local_file.h"

namespace millrace {
namespace {

constexpr std::size_t max_error_tail_size = kib;
constexpr int poll_timeout_milliseconds = 100;

class PreprocessorPipe {
 public:
  enum End { read_end, write_end };

  PreprocessorPipe() {
    if (::pipe2(descriptors_.data(), O_CLOEXEC) != 0) {
      fail_system_call(Error::Kind::input, "create a pipe for", "`pre`");
    }
  }

  ~PreprocessorPipe() {
    close(read_end);
    close(write_end);
  }

  PreprocessorPipe(const PreprocessorPipe&) = delete;
  PreprocessorPipe& operator=(const PreprocessorPipe&) = delete;

  /// Returns -1, which `poll` ignores, if that end is closed.
  int get_descriptor(End end) const { return descriptors_[end]; }
  bool is_open() const { return descriptors_[read_end] >= 0; }

  void close(End end) {
    if (descriptors_[end] >= 0) ::close(std::exchange(descriptors_[end], -1));
  }

  /// Closes the pipe at its end. Returns 0 then, and after a signal.
  std::size_t read(char* buffer, std::size_t size) {
    const ssize_t count = ::read(descriptors_[read_end], buffer, size);
    if (count < 0 && errno != EINTR) fail_system_call(Error::Kind::input, "read from", "`pre`");
    if (count == 0) close(read_end);
    return count < 0 ? 0 : count;
  }

 private:
  std::array<int, 2> descriptors_{};
};

/// The path is an argument of the shell and never a part of its script.
std::vector<std::string> make_preprocessor_command(const std::string& command,
                                                   std::string_view path) {
  // A command would take a leading hyphen for an option.
  const std::string argument = str_format("{}{}", path.starts_with('-') ? "./" : "", path);
  if (command.contains('/') && ::access(command.c_str(), X_OK) == 0) {
    return {"/bin/sh", "-c", R"(exec "$0" "$1")", command, argument};
  }
  const bool has_parameter = command.contains("$1") || command.contains("${1");
  return {"/bin/sh", "-c", has_parameter ? command : command + R"( "$1")", "sh", argument};
}

class PreprocessorStream final : public ByteStream {
 public:
  PreprocessorStream(const InputSource& source, bool is_empty_file, std::stop_token stop)
      : source_(source),
        stop_(std::move(stop)),
        needs_text_(source.is_exhaustive() && !is_empty_file) {
    try {
      process_.emplace(
          make_preprocessor_command(source.options->pre, source.path),
          Subprocess::Options{.input = std::string(source.path),
                              .output = output_.get_descriptor(PreprocessorPipe::write_end),
                              .error = errors_.get_descriptor(PreprocessorPipe::write_end),
                              .stop = stop_,
                              .kills_group = true});
    } catch (const std::system_error& error) {
      fail(Error::Kind::input, "cannot run `pre` on {}: {}", source.path, error.code().message());
    }
    output_.close(PreprocessorPipe::write_end);
    errors_.close(PreprocessorPipe::write_end);
  }

  /// Both pipes are drained together, so that the command never blocks on standard error.
  std::size_t read(char* buffer, std::size_t size) override {
    if (size == 0) return 0;
    while (output_.is_open() || errors_.is_open()) {
      check_stop(stop_);
      std::array<pollfd, 2> pipes{
          {{output_.get_descriptor(PreprocessorPipe::read_end), POLLIN, 0},
           {errors_.get_descriptor(PreprocessorPipe::read_end), POLLIN, 0}}};
      if (::poll(pipes.data(), pipes.size(), poll_timeout_milliseconds) <= 0) continue;
      if (pipes[1].revents != 0) read_errors();
      const std::size_t count = pipes[0].revents == 0 ? 0 : output_.read(buffer, size);
      if (count == 0) continue;
      needs_text_ = needs_text_ && std::string_view(buffer, count).find_first_not_of(" \t\r\n\f") ==
                                       std::string_view::npos;
      return count;
    }
    check_result();
    return 0;
  }

 private:
  void read_errors() {
    std::array<char, 16 * kib> buffer;
    error_tail_.append(buffer.data(), errors_.read(buffer.data(), buffer.size()));
    if (error_tail_.size() > max_error_tail_size) {
      error_tail_.erase(0, error_tail_.size() - max_error_tail_size);
    }
  }

  void check_result() {
    const int status = process_->wait();
    check_stop(stop_);
    if (status != 0) {
      error_tail_.erase(error_tail_.find_last_not_of(" \r\n") + 1);
      std::ranges::replace(error_tail_, '\n', ' ');
      fail(Error::Kind::input, "`pre` failed on {} with exit status {}{}{}", source_.path, status,
           error_tail_.empty() ? "" : ": ", escape_control_characters(error_tail_));
    }
    // The command may have written to a file instead, or the document may be a scanned image.
    if (needs_text_) {
      fail(Error::Kind::input,
           "`pre` printed no text for {}; it must write the text to standard output{}",
           source_.path, source_.get_exclusion_hint());
    }
  }

  InputSource source_;
  std::stop_token stop_;
  bool needs_text_;
  PreprocessorPipe output_;
  PreprocessorPipe errors_;
  std::string error_tail_;
  std::optional<Subprocess> process_;
};

}  // namespace

std::unique_ptr<ByteStream> run_preprocessor(const InputSource& source, bool is_empty_file,
                                             const std::stop_token& stop) {
  return std::make_unique<PreprocessorStream>(source, is_empty_file, stop);
}

}  // namespace millrace
