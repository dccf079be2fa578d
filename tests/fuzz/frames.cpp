// Any bytes from the adapter are a frame that encodes back to them, or are refused. So are any
// fields in place of a job or of a map task's work.
#include <unistd.h>

#include <array>
#include <cstdio>

#include "fuzz/fuzz.h"
#include "runner/hadoop/rpc_client.h"
#include "runner/hadoop/serializer.h"
#include "support/jobs.h"

namespace millrace::test {
namespace {

using hadoop::Frame;

void decode_frame(std::string_view bytes) {
  Frame frame = Frame::decode(std::string(bytes));
  Frame copy;
  while (frame.has_more()) copy.add(frame.read_string());
  require(copy.encoded() == bytes);
}

/// The bytes must fit a pipe.
void receive_reply(std::string_view bytes) {
  static const int null_descriptor = ::fileno(std::fopen("/dev/null", "we"));
  std::array<int, 2> ends{};
  require(::pipe(ends.data()) == 0);
  require(::write(ends[1], bytes.data(), bytes.size()) == std::ssize(bytes));
  ::close(ends[1]);
  try {
    hadoop::RpcClient rpc(ends[0], null_descriptor, {}, [] { return "lost"; });
    const Frame reply = rpc.call(Frame::of("ask"), {Error::Kind::input, "asking"});
    const std::size_t count_and_ok = Frame::of("ok").encoded().size();
    require(bytes.substr(count_and_ok).starts_with(reply.encoded().substr(hadoop::size_bytes)));
  } catch (const Error&) {  // A refusal.
  }
  ::close(ends[0]);
}

/// Returns a valid job with a few fields replaced, since random bytes would fail at the first
/// field.
std::string changed_job(FuzzInput& input) {
  static const std::string valid_job = hadoop::encode_job({word_count().spec(), {}});
  Frame changed;
  Frame frame = Frame::decode(valid_job);
  for (std::size_t unchanged_count = input.byte(); frame.has_more(); --unchanged_count) {
    const std::string_view field = frame.read_string();
    changed.add(unchanged_count == 0 ? input.take_until(' ') : field);
    if (unchanged_count == 0) unchanged_count = 1 + input.byte();
  }
  return std::string(changed.encoded());
}

void decode_work(FuzzInput& input) {
  Frame frame;
  while (!input.rest.empty()) frame.add(input.take_until(' '));
  const hadoop::MapWork work = hadoop::decode_work(std::string(frame.encoded()));
  require(work.splits.size() == work.split_indexes.size());
}

}  // namespace

void fuzz(FuzzInput input) {
  const std::size_t chosen = input.byte() % 4;
  if (chosen == 0) decode_frame(input.rest);
  if (chosen == 1) receive_reply(input.rest.substr(0, 4096));
  if (chosen == 2) hadoop::decode_job(changed_job(input));
  if (chosen == 3) decode_work(input);
}

}  // namespace millrace::test
