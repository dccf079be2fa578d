// Sorts lines by their bytes. With no reducer named, the shuffle's order is the result.
#include <millrace/job.h>

namespace mr = millrace;

struct LineAsKey : mr::Mapper<std::string_view, mr::None> {
  void map(mr::Line line, Context& context) { context.write(line, {}); }
};

int main(int argc, char** argv) {
  return mr::main(mr::job<LineAsKey>("sort lines"), argc, argv);
}
