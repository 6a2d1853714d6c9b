#include "exec/memory.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "exec/host.hpp"
#include "exec/profile.hpp"

namespace tumult {
namespace {

std::size_t held = 0, peak = 0;

// Asking a GPU for memory is slow, and giving it back waits for the kernels. So small arrays are
// rounded up to a power of two, and kept for the next of that size.
bool is_recycled(std::size_t bytes) { return bytes <= 1 << 20 && !backend::shares_host_memory(); }

std::vector<void*>& spare(std::size_t bytes) {
  static auto* lists = new std::map<std::size_t, std::vector<void*>>;  // outlives static arrays
  return (*lists)[std::bit_ceil(bytes)];
}

void* take_recycled(std::size_t bytes) {
  std::vector<void*>& list = spare(bytes);
  if (list.empty()) return backend::allocate(std::bit_ceil(bytes));
  void* data = list.back();
  list.pop_back();
  return data;
}

}  // namespace

void* allocate_bytes(Space space, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (space == Space::host) return host::allocate(bytes);
  const profile::Region timed(profile::Region::kernel, "(allocating)");
  void* data = is_recycled(bytes) ? take_recycled(bytes) : backend::allocate(bytes);
  held += bytes;
  peak = std::max(peak, held);
  return data;
}

void release_bytes(Space space, void* data, std::size_t bytes) {
  if (data == nullptr) return;
  if (space == Space::host) return host::release(data);
  const profile::Region timed(profile::Region::kernel, "(allocating)");
  is_recycled(bytes) ? spare(bytes).push_back(data) : backend::release(data);
  held -= bytes;
}

std::size_t device_bytes() { return held; }
std::size_t peak_device_bytes() { return peak; }
void reset_peak_device_bytes() { peak = held; }

}  // namespace tumult
