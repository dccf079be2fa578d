// Whatever goes wrong in a job's own code fails the job, says where, and leaves no output.
#include <stdexcept>

#include <gmock/gmock.h>

#include "support/jobs.h"

namespace millrace::test {
namespace {

using testing::HasSubstr;

class Failure : public testing::Test {
 protected:
  Failure() {
    options_.output = directory_.path("new/out");
    options_.reducers = 2;
  }

  void TearDown() override { EXPECT_EQ(directory_.read(), Files{}); }

  TemporaryDirectory directory_;
  Options options_ = make_memory_options("fine\nbad\nfine\n");
};

struct ThrowingMapper : Mapper<std::string_view, std::uint64_t> {
  static void map(Line line, Context& context) {
    if (line == "bad") throw std::runtime_error("no good");
    context.write(line, 1);
  }
};

TEST_F(Failure, InAMapperNamesTheTaskAndTheLine) {
  try {
    run(job<ThrowingMapper>("throwing"), options_);
    FAIL();
  } catch (const JobFailed& failed) {
    EXPECT_STREQ(failed.what(),
                 "map task 0 failed in memory, on the line at byte offset 5: no good");
    EXPECT_EQ(failed.kind(), Error::Kind::job_code);
    EXPECT_EQ(failed.report().name, "throwing");
    EXPECT_FALSE(failed.report().succeeded);
  }
}

struct ThrowingReducer : Reducer<std::string_view, std::uint64_t> {
  static void reduce(std::string_view key, Values& values, Context& context) {
    for (const std::uint64_t value : values) context.write(key, value);
    if (key == "bad") throw 7;
  }
};

TEST_F(Failure, InAReducerOrCombinerNamesTheKey) {
  EXPECT_THAT(get_failure_message(job<BlockWords>().reducer<ThrowingReducer>(), options_),
              HasSubstr("reduce task 0 failed on the key 'bad'"));
  EXPECT_THAT(get_failure_message(job<BlockWords>().combiner<ThrowingReducer>(), options_),
              HasSubstr("the combiner failed on the key 'bad'"));
}

struct AlwaysThrowingReducer : Reducer<std::string_view, std::uint64_t> {
  static void reduce(std::string_view /*key*/, Values& /*values*/, Context& /*context*/) {
    throw std::runtime_error("no good");
  }
};

TEST_F(Failure, OnAKeyWithANulKeepsItsCause) {
  options_.inputs = {Input::memory({"a\0b", 3})};
  EXPECT_THAT(get_failure_message(job<BlockWords>().reducer<AlwaysThrowingReducer>(), options_),
              HasSubstr("on the key 'a\\x00b': no good"));
}

struct KeyChangingCombiner : Reducer<std::string_view, std::uint64_t> {
  static void reduce(std::string_view key, Values& /*values*/, Context& context) {
    context.write(key == "bad" ? "z" : "a", 1);
  }
};

TEST_F(Failure, OfACombinerThatChangesKeys) {
  options_.reducers = 1;
  EXPECT_THAT(get_failure_message(job<BlockWords>().combiner<KeyChangingCombiner>(), options_),
              HasSubstr("the combiner wrote a key other than the one it was given"));
}

struct OutOfRange : Partitioner<std::string_view> {
  static int partition(std::string_view /*key*/, unsigned /*count*/) { return -1; }
};

TEST_F(Failure, OfAPartitionerOutOfRange) {
  EXPECT_THAT(get_failure_message(word_count().partitioner<OutOfRange>(), options_),
              HasSubstr("it returned partition -1, outside the range 0 to 1"));
}

struct LargeInts : Mapper<None, int> {
  static void map(Line /*line*/, Context& context) { context.write({}, INT32_MAX); }
};

TEST_F(Failure, OfASumThatWouldWrap) {
  EXPECT_THAT(get_failure_message(job<LargeInts>().reducer<Sum>(), options_),
              HasSubstr("overflowed"));
}

struct NeedsSideFile : BlockWords {
  static void setup(Context& context) { context.side_file("terms"); }
};

TEST_F(Failure, OfAMissingSideFile) {
  EXPECT_THAT(get_failure_message(job<NeedsSideFile>(), options_),
              HasSubstr("has no side file 'terms'"));
  EXPECT_THAT(get_failure_message(job<NeedsSideFile>().side_file("terms", "absent.txt"), options_),
              HasSubstr("cannot read absent.txt"));
}

struct HugeValues : Mapper<std::string_view, std::string> {
  static void map(Line line, Context& context) { context.write(line, std::string(3 << 20, 'v')); }
};

TEST_F(Failure, OfAPairOverTheLimit) {
  options_.memory = 32 << 20;
  EXPECT_THAT(get_failure_message(job<HugeValues>(), options_),
              testing::AllOf(HasSubstr("byte offset 0"), HasSubstr("more `memory`")));
}

struct ExceptionSwallowingHugeValues : HugeValues {
  static void map(Line line, Context& context) {
    try {
      HugeValues::map(line, context);
    } catch (const std::exception&) {
      ++context.counter("Bad lines");
    }
  }
};

TEST_F(Failure, OfAWriteThatTheMapperCatches) {
  options_.memory = 32 << 20;
  EXPECT_THAT(get_failure_message(job<ExceptionSwallowingHugeValues>(), options_),
              HasSubstr("it wrote a pair of"));
}

TEST_F(Failure, OfACallbackWhateverItThrows) {
  const auto throwing_callback = [](auto...) { throw 7; };
  EXPECT_THROW(run(word_count(), make_memory_options("a"), throwing_callback), JobFailed);
}

TEST_F(Failure, OfMoreInputsThanTheBudgetCanList) {
  options_.memory = 32 << 20;
  options_.inputs.resize(40'000, Input::memory("", std::string(1000, 'n')));
  EXPECT_THAT(get_failure_message(word_count(), options_), HasSubstr("40000 files does not fit"));
}

TEST_F(Failure, OfAStopRequest) {
  std::stop_source stop;
  options_.stop = stop.get_token();
  stop.request_stop();
  EXPECT_EQ(get_failure_message(word_count(), options_), "interrupted");
}

TEST_F(Failure, OfMappersWithoutAnInputEach) {
  EXPECT_THAT(get_failure_message(job<BlockWords, ThrowingMapper>(), options_),
              HasSubstr("takes 2 inputs"));
}

}  // namespace
}  // namespace millrace::test
