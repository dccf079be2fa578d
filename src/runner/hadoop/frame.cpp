#include "runner/hadoop/frame.h"

#include <charconv>
#include <utility>

#include "base/messages.h"

namespace millrace::hadoop {
namespace {

[[noreturn]] void throw_malformed() {
  fail(Error::Kind::input, "a message between millrace and its Hadoop adapter is malformed");
}

}  // namespace

void append_size(std::string& out, std::size_t size) {
  if (size > INT32_MAX) fail(Error::Kind::limit, "Hadoop's JVM takes at most 2 GiB at a time");
  for (int shift = 24; shift >= 0; shift -= 8) out.push_back(static_cast<char>(size >> shift));
}

std::size_t load_size(const char* bytes) {
  std::size_t size = 0;
  for (const char byte : std::string_view(bytes, size_bytes)) {
    size = size << 8 | static_cast<unsigned char>(byte);
  }
  return size;
}

Frame Frame::decode(std::string encoded) {
  if (encoded.size() < size_bytes) throw_malformed();
  Frame frame;
  frame.encoded_ = std::move(encoded);
  for (std::size_t remaining_count = load_size(frame.encoded_.data()); remaining_count != 0;
       --remaining_count)
    frame.read_string();
  if (frame.has_more()) throw_malformed();
  frame.next_ = size_bytes;
  return frame;
}

void Frame::add(std::string_view field) {
  std::string count;
  append_size(count, load_size(encoded_.data()) + 1);
  encoded_.replace(0, size_bytes, count);
  append_size(encoded_, field.size());
  encoded_.append(field);
}

void Frame::add(const std::vector<std::string>& fields) {
  add(fields.size());
  for (const std::string& field : fields) add(field);
}

std::string_view Frame::read_string() {
  const std::string_view rest = std::string_view(encoded_).substr(next_);
  if (rest.size() < size_bytes) throw_malformed();
  const std::size_t size = load_size(rest.data());
  if (size > rest.size() - size_bytes) throw_malformed();
  next_ += size_bytes + size;
  return rest.substr(size_bytes, size);
}

std::uint64_t Frame::read_number() {
  const std::string_view digits = read_string();
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end()) throw_malformed();
  return value;
}

std::vector<std::string> Frame::read_strings() {
  std::vector<std::string> fields;
  for (std::uint64_t remaining_count = read_number(); remaining_count != 0; --remaining_count)
    fields.emplace_back(read_string());
  return fields;
}

}  // namespace millrace::hadoop
