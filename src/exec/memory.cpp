#include "exec/memory.hpp"

#include <algorithm>

#include "exec/host.hpp"
#include "exec/profile.hpp"

namespace tumult {
namespace {
std::size_t held = 0, peak = 0;
}

void* allocate_bytes(Space space, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (space == Space::host) return host::allocate(bytes);
  const profile::Region timed(profile::Region::kernel, "(allocating)");
  void* data = backend::allocate(bytes);
  held += bytes;
  peak = std::max(peak, held);
  return data;
}

void release_bytes(Space space, void* data, std::size_t bytes) {
  if (data == nullptr) return;
  if (space == Space::host) return host::release(data);
  backend::release(data);
  held -= bytes;
}

std::size_t device_bytes() { return held; }
std::size_t peak_device_bytes() { return peak; }
void reset_peak_device_bytes() { peak = held; }

}  // namespace tumult
