// Guard pages by mmap, and guard zones by a byte pattern.
#include "guarded_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace lanewise::simulator {
namespace {

constexpr std::byte poison{0xA5};  // as a counter or an index, far out of range at every width
constexpr std::size_t lower_guard_bytes = 256;

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

bool check_zone(std::byte* first, std::byte* last) {
  const bool intact = std::count(first, last, poison) == last - first;
  std::fill(first, last, poison);
  return intact;
}

}  // namespace

guarded_memory::guarded_memory(std::size_t capacity) {
  const std::size_t bytes = round_up(capacity + lower_guard_bytes, page_bytes());
  void* mapping = mmap(nullptr, bytes + 2 * page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  pages_ = {static_cast<std::byte*>(mapping) + page_bytes(), bytes};
  if (mprotect(pages_.data(), bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, bytes + 2 * page_bytes());
    throw std::bad_alloc();
  }
}

guarded_memory::~guarded_memory() { munmap(pages_.data() - page_bytes(), pages_.size() + 2 * page_bytes()); }

std::byte* guarded_memory::place(std::size_t bytes, std::size_t alignment) {
  const std::size_t padded = round_up(bytes, alignment);
  std::ranges::fill(pages_.last(lower_guard_bytes + padded), poison);
  placed_ = pages_.last(padded).first(bytes);
  return placed_.data();
}

bool guarded_memory::check_guards() {
  const bool lower_intact = check_zone(placed_.data() - lower_guard_bytes, placed_.data());
  return check_zone(placed_.data() + placed_.size(), pages_.data() + pages_.size()) && lower_intact;
}

}  // namespace lanewise::simulator
