// Replaces libFuzzer's main in ordinary builds: runs a fuzz target once on each file of a
// directory.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fprintf(stderr, "usage: %s DIRECTORY\n", argv[0]);
    return 2;
  }
  std::size_t input_count = 0;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1], error)) {
    // Printed first, so that the last line before a crash names the input.
    std::fprintf(stderr, "%s\n", entry.path().c_str());
    // The allocation has the input's exact size, so AddressSanitizer detects a read past its end.
    std::vector<std::uint8_t> bytes(entry.file_size());
    std::ifstream file(entry.path(), std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
      std::fprintf(stderr, "cannot read %s\n", entry.path().c_str());
      return 2;
    }
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    ++input_count;
  }
  if (input_count == 0) {
    std::fprintf(stderr, "%s has no inputs; add at least one seed file there\n", argv[1]);
    return 2;
  }
}
