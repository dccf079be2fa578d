#include "base/subprocess.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>
#include <thread>

#include <gtest/gtest.h>
#include <millrace/error.h>

#include "support/temporary_directory.h"

namespace millrace::test {
namespace {

TEST(Subprocess, RedirectsStreamsRelativeToItsWorkingDirectory) {
  const TemporaryDirectory directory;
  directory.write("in", "text");
  directory.write("out", "longer contents");
  Subprocess process(
      {"sh", "-c", "cat; printf warning >&2; exit 3"},
      {.working_directory = directory.path(), .input = "in", .output = "out", .error = "err"});
  EXPECT_EQ(process.wait(), 3);
  EXPECT_EQ(process.wait(), 3);
  EXPECT_EQ(directory.read(), (Files{{"in", "text"}, {"out", "text"}, {"err", "warning"}}));
}

TEST(Subprocess, DoesNotInheritIgnoredSignals) {
  const auto previous = std::signal(SIGUSR1, SIG_IGN);
  EXPECT_EQ(Subprocess({"sh", "-c", "kill -USR1 $$"}, {}).wait(), 128 + SIGUSR1);
  std::signal(SIGUSR1, previous);
}

TEST(Subprocess, ThrowsIfTheProgramDoesNotExist) {
  const TemporaryDirectory directory;
  EXPECT_THROW(Subprocess({directory.path("missing")}, {}), std::system_error);
}

TEST(Subprocess, DestructionTerminatesTheWholeProcessGroup) {
  std::array<int, 2> pipe_fds{};
  ASSERT_EQ(::pipe2(pipe_fds.data(), O_CLOEXEC), 0);
  char byte = 0;
  {
    const Subprocess process({"sh", "-c", "(echo; sleep 20; echo survived) & wait"},
                             {.output = pipe_fds[1]});
    ::close(pipe_fds[1]);
    ASSERT_EQ(::read(pipe_fds[0], &byte, 1), 1);
  }
  EXPECT_EQ(::read(pipe_fds[0], &byte, 1), 0);
  ::close(pipe_fds[0]);
}

TEST(Subprocess, AStopRequestEndsAWaitAndPreventsANewProcess) {
  std::stop_source source;
  const Subprocess::Options options{.stop = source.get_token()};
  Subprocess process({"sleep", "20"}, options);
  const std::jthread waiter([&] { EXPECT_EQ(process.wait(), 128 + SIGTERM); });
  source.request_stop();
  EXPECT_THROW(Subprocess({"true"}, options), Error);
}

}  // namespace
}  // namespace millrace::test
