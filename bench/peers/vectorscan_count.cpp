// Compiles a list of literals with Vectorscan, scans one file, and prints the number of matches.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include <hs.h>

namespace {

void require(bool condition, const char* step) {
  if (condition) return;
  std::fprintf(stderr, "vectorscan_count: cannot %s\n", step);
  std::exit(2);
}

hs_database_t* compile_terms(const char* list_path) {
  std::vector<std::string> terms;
  std::ifstream list(list_path);
  for (std::string term; std::getline(list, term);) terms.push_back(term);
  std::vector<const char*> starts;
  std::vector<std::size_t> sizes;
  for (const std::string& term : terms) {
    starts.push_back(term.data());
    sizes.push_back(term.size());
  }
  std::vector<unsigned> ids(terms.size());
  std::iota(ids.begin(), ids.end(), 0);
  const std::vector<unsigned> flags(terms.size());
  hs_database_t* database = nullptr;
  hs_compile_error_t* error = nullptr;
  require(hs_compile_lit_multi(starts.data(), flags.data(), ids.data(), sizes.data(), terms.size(),
                               HS_MODE_BLOCK, nullptr, &database, &error) == HS_SUCCESS,
          "compile the list");
  return database;
}

std::string_view map_file(const char* path) {
  const int file = ::open(path, O_RDONLY);
  require(file >= 0, "open the text");
  const auto size = static_cast<std::size_t>(::lseek(file, 0, SEEK_END));
  const void* bytes = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  require(bytes != MAP_FAILED, "map the text");
  return {static_cast<const char*>(bytes), size};
}

int count_match(unsigned /*id*/, unsigned long long /*from*/, unsigned long long /*to*/,
                unsigned /*flags*/, void* count) {
  ++*static_cast<std::size_t*>(count);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 3, "run without LIST and TEXT");
  const hs_database_t* database = compile_terms(argv[1]);
  hs_scratch_t* scratch = nullptr;
  require(hs_alloc_scratch(database, &scratch) == HS_SUCCESS, "allocate scratch space");
  std::size_t count = 0;
  // hs_scan accepts less than 4 GiB, so a longer text is split at line ends.
  for (std::string_view text = map_file(argv[2]); !text.empty();) {
    const std::size_t size = std::min(text.find('\n', 1U << 30), text.size());
    require(hs_scan(database, text.data(), size, 0, scratch, count_match, &count) == HS_SUCCESS,
            "scan the text");
    text.remove_prefix(size);
  }
  std::printf("%zu\n", count);
}
