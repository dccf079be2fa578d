// Counts the phrases of terms.txt, in the current directory, with the matcher of `millrace screen`.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <millrace/job.h>
#include <millrace/lists.h>
#include <millrace/phrases.h>

namespace mr = millrace;

namespace {

mr::Phrases read_terms(const mr::SideFile& list) {
  mr::Phrases::Builder builder;
  mr::read_list(list.bytes, list.path, {}, [&](const mr::ListEntry& e) { builder.add(e.text); });
  return std::move(builder).build();
}

class TermMapper : public mr::Mapper<std::string_view, std::uint64_t> {
 public:
  void setup(Context& context) {
    const mr::SideFile& list = context.side_file("terms");
    terms_ = &context.side_data<mr::Phrases>("terms", [&] { return read_terms(list); });
    finder_.emplace(*terms_);
  }

  void map(mr::Lines text, Context& context) {
    const auto count = [&](const mr::Lines& /*slice*/, std::span<const mr::Hit> hits) {
      for (const mr::Hit& hit : hits) context.write(terms_->term(hit.term), 1);
    };
    finder_->find_in_slices(text, mr::PhraseFinder::Order::any, count);
  }

  // With a margin, a phrase is found once wherever the text is cut.
  std::size_t margin() const { return terms_->margin(); }
  static std::size_t cut(std::string_view text) { return text.size(); }

 private:
  const mr::Phrases* terms_ = nullptr;
  std::optional<mr::PhraseFinder> finder_;
};

}  // namespace

int main(int argc, char** argv) {
  const auto job = mr::job<TermMapper>("listed terms").reducer<mr::Sum>();
  return mr::main(job.side_file("terms", "terms.txt"), argc, argv);
}
