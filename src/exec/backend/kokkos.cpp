#include <Kokkos_Core.hpp>

#include <cstdlib>
#include <type_traits>

#include "exec/host.hpp"
#include "exec/memory.hpp"

namespace tumult::backend {
namespace {

using Executor = Kokkos::DefaultExecutionSpace;
using DeviceMemory = Executor::memory_space;

template <class Memory>
auto bytes_at(const void* data, std::size_t bytes) {
  using View = Kokkos::View<char*, Memory, Kokkos::MemoryUnmanaged>;
  return View(static_cast<char*>(const_cast<void*>(data)), bytes);
}

template <class To>
void copy_to(const To& to, const void* from, Space from_space, std::size_t bytes) {
  if (from_space == Space::host) {
    Kokkos::deep_copy(to, bytes_at<Kokkos::HostSpace>(from, bytes));
  } else {
    Kokkos::deep_copy(to, bytes_at<DeviceMemory>(from, bytes));
  }
}

}  // namespace

// Kokkos chooses the rank's GPU itself, from the variables that MPI launchers set.
void initialise(int /*rank_on_node*/, int cores) {
  if (Kokkos::is_initialized()) return;
  host::use_cores(cores);
  Kokkos::initialize();
  std::atexit([] { Kokkos::finalize(); });
}

DeviceId device_id() { return {}; }

const char* name() { return "kokkos"; }
std::string device_name() {
  return shares_host_memory() ? host::processor_name() : Executor::name();
}
int threads() { return shares_host_memory() ? Executor().concurrency() : 1; }

// Unified memory does not count: kernels there are still running when a launch returns.
bool shares_host_memory() { return std::is_same_v<DeviceMemory, Kokkos::HostSpace>; }

// Kokkos cannot tell how much memory a GPU has; the deck's memory limit stands in for it.
std::size_t free_bytes(int sharers) {
  return shares_host_memory() ? host::free_bytes(sharers) : std::size_t{1} << 60;
}

void* allocate(std::size_t bytes) { return Kokkos::kokkos_malloc<DeviceMemory>("tumult", bytes); }
void release(void* data) {
  if (Kokkos::is_initialized()) Kokkos::kokkos_free<DeviceMemory>(data);  // statics outlive Kokkos
}

void copy(void* to, Space to_space, const void* from, Space from_space, std::size_t bytes) {
  if (to_space == Space::host) {
    copy_to(bytes_at<Kokkos::HostSpace>(to, bytes), from, from_space, bytes);
  } else {
    copy_to(bytes_at<DeviceMemory>(to, bytes), from, from_space, bytes);
  }
}

void fence() { Kokkos::fence(); }

void begin_mark(const char* label) { Kokkos::Profiling::pushRegion(label); }

void end_mark() {
  Kokkos::fence();
  Kokkos::Profiling::popRegion();
}

}  // namespace tumult::backend
