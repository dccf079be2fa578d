// A user's program for test_hadoop.py. `--job` picks what it runs.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include <millrace/command.h>
#include <millrace/count.h>
#include <millrace/job.h>
#include <millrace/text.h>

namespace mr = millrace;

namespace {

/// Counts words other than those in a side file, and injects a fault at the word "fault" as the
/// setting of that name says. A directory named by "once" lets only the first task do so.
/// The word "pause" always takes as many seconds as its setting says.
struct WordMapper : mr::Mapper<std::string_view, std::uint64_t> {
  void setup(Context& context) {
    ignored = context.side_file("ignored").bytes;
    ignored_count = context.counter("Ignored words");
  }

  void map(mr::Line line, Context& context) {
    for (const std::string_view word : mr::words(line)) {
      if (word == "fault") inject_fault(context);
      if (word == "pause") ::sleep(context.config().integer("pause", 0));
      if (ignored.find(word) == std::string_view::npos) {
        context.write(word, 1);
      } else {
        ++ignored_count;
      }
    }
  }

  static void inject_fault(Context& context) {
    context.note("found fault");
    const mr::Config& config = context.config();
    const auto once = config.find("once");
    if (once && !std::filesystem::create_directory(*once)) return;
    if (config.text("fault") == "throw") throw std::runtime_error("没有 such luck");
    if (config.text("fault") == "rename")
      std::filesystem::rename(config.text("from"), config.text("to"));
    if (config.text("fault") == "die") std::raise(SIGKILL);
    ::sleep(config.integer("sleep", 0));
  }

  std::string_view ignored;
  mr::Counter ignored_count;
};

struct ByLength : mr::Partitioner<std::string_view> {
  static unsigned partition(std::string_view word, unsigned partitions) {
    return word.size() % partitions;
  }
};

struct OffsetMapper : mr::Mapper<std::uint64_t, std::string_view> {
  static void map(mr::Line line, Context& context) { context.write(line.offset(), line); }
};

struct CountMapper : mr::Mapper<std::uint64_t, std::uint64_t> {
  static void map(std::string_view /*word*/, std::uint64_t count, Context& context) {
    context.write(count, 1);
  }
};

mr::Report run(const std::string& name, const std::string& ignored, mr::Options& options) {
  options.on_note = [](std::string_view note) {
    std::fprintf(stderr, "note: %s\n", std::string(note).c_str());
  };
  if (name == "built-in") return mr::count({}, options).report;
  if (name == "rejected") {
    options.pre_commit_check = [](const mr::Report&) {
      throw std::runtime_error("rejected by the check");
    };
  }
  if (name == "offsets" || name == "rejected")
    return mr::run(mr::job<OffsetMapper>().map_only(), options);
  const auto words = mr::job<WordMapper>("words by length")
                         .side_file("ignored", ignored)
                         .partitioner<ByLength>()
                         .reducer<mr::Sum>();
  if (name == "words") return mr::run(words, options);
  const auto spectrum = words.then(mr::job<CountMapper>().reducer<mr::Sum>());
  return mr::run(spectrum, options, [](std::uint64_t count, std::uint64_t word_count) {
    std::puts((std::to_string(word_count) + " words occur " + std::to_string(count)).c_str());
  });
}

}  // namespace

int main(int argc, char** argv) {
  // An interpreter could not become a task either.
  if (std::getenv("MILLRACE_JOB_BUNDLE") != nullptr &&
      std::ranges::contains(argv, argv + argc, std::string_view("built-in")))
    return 9;
  std::string name = "words";
  std::string ignored = "/dev/null";
  mr::Command command({.name = "cluster_jobs"});
  command.add_choice("--job", {"words", "offsets", "spectrum", "rejected", "built-in"},
                     "what to run", name);
  command.add({"--ignore", "FILE", "words to ignore", [&](auto path) { ignored = path; }});
  return command.run(argc, argv, [&](mr::Options& options) { return run(name, ignored, options); });
}
