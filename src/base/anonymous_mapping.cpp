#include "base/anonymous_mapping.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <new>

#include <millrace/buffer.h>

#include "base/numbers.h"

namespace millrace {
namespace {

constexpr std::size_t huge_page = 2 * mib;

/// Linux aligns a mapping for huge pages only when its length is a multiple of theirs.
std::size_t round_up_to_pages(std::size_t size) {
  const std::size_t page = size >= huge_page ? huge_page : 4 * kib;
  return (size + page - 1) / page * page;
}

void* remap(char* data, std::size_t old_size, std::size_t size) {
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer does not track mremap, and would report races with the addresses' earlier user.
  void* moved = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (moved != MAP_FAILED) {
    std::memcpy(moved, data, old_size);
    ::munmap(data, old_size);
  }
  return moved;
#else
  return ::mremap(data, old_size, size, MREMAP_MAYMOVE);
#endif
}

/// Makes or enlarges a mapping. `size` comes from `round_up_to_pages`.
char* map_pages(char* data, std::size_t old_size, std::size_t size) {
  void* pages = data != nullptr ? remap(data, old_size, size)
                                : ::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  // Huge pages reduce page faults and TLB misses. The kernel may ignore the advice.
  if (size >= huge_page) ::madvise(pages, size, MADV_HUGEPAGE);
  return static_cast<char*>(pages);
}

}  // namespace

AnonymousMapping::AnonymousMapping(std::size_t size) {
  reserve(size);
}

AnonymousMapping::~AnonymousMapping() {
  if (data_ != nullptr) ::munmap(data_, size_);
}

void AnonymousMapping::reserve(std::size_t size) {
  if (size <= size_) return;
  data_ = map_pages(data_, size_, round_up_to_pages(size));
  size_ = round_up_to_pages(size);
}

Buffer::~Buffer() {
  if (data_ != nullptr) ::munmap(data_, limit_ - data_ + PaddedView::padding);
}

void Buffer::grow(std::size_t count) {
  const std::size_t used = size();
  const std::size_t old_size = data_ == nullptr ? 0 : limit_ - data_ + PaddedView::padding;
  const std::size_t needed = used + count + 1 + PaddedView::padding;
  const std::size_t new_size =
      round_up_to_pages(std::max({needed, old_size + old_size / 2, 64 * kib}));
  data_ = map_pages(data_, old_size, new_size);
  end_ = data_ + used;
  limit_ = data_ + new_size - PaddedView::padding;
}

}  // namespace millrace
