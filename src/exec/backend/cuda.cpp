#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "base/real.hpp"
#include "exec/host.hpp"
#include "exec/memory.hpp"

namespace tumult::backend {

void check(cudaError_t status, const char* label) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a failed allocation would be blamed on the next launch too
  throw std::runtime_error(std::string("CUDA, ") + label + ": " + cudaGetErrorString(status));
}

namespace {

int devices = 0, device = 0;

// A plain copy to the GPU waits for its kernels. One from pinned memory only joins their queue, so
// what is sent waits its turn in a ring of that. Small results come back faster through it too.
constexpr std::size_t ring_bytes = 8 << 20, longest_piece = 1 << 20;

char* take_from_ring(std::size_t bytes) {
  static void* ring = nullptr;
  static std::size_t used = 0;
  if (ring == nullptr) check(cudaMallocHost(&ring, ring_bytes), "allocating");
  if (used + bytes > ring_bytes) {
    fence();
    used = 0;
  }
  return static_cast<char*>(ring) +
         std::exchange(used, used + ceil_div<std::size_t>(bytes, 64) * 64);
}

void upload(char* to, const char* from, std::size_t bytes) {
  for (std::size_t sent = 0; sent < bytes; sent += longest_piece) {
    const std::size_t piece = min(bytes - sent, longest_piece);
    const void* pinned = std::memcpy(take_from_ring(piece), from + sent, piece);
    check(cudaMemcpyAsync(to + sent, pinned, piece, cudaMemcpyHostToDevice), "copying");
  }
}

cudaDeviceProp properties() {
  cudaDeviceProp found{};
  check(cudaGetDeviceProperties(&found, device), "reading the GPU's properties");
  return found;
}

}  // namespace

void initialise(int rank_on_node, int cores) {
  host::use_cores(cores);
  if (devices == 0) {
    check(cudaGetDeviceCount(&devices), "looking for a GPU");
    device = rank_on_node % devices;
  }
  check(cudaSetDevice(device), "choosing a GPU");
}

DeviceId device_id() { return std::bit_cast<DeviceId>(properties().uuid); }

const char* name() { return "cuda"; }
std::string device_name() { return properties().name; }
int threads() { return 1; }
bool shares_host_memory() { return false; }

// Asking is slow, so an answer serves until this rank has taken an eighth of it.
std::size_t free_bytes(int sharers) {
  static std::size_t share = 0, held = 0;
  static int shared_by = 0;
  if (std::exchange(shared_by, sharers) != sharers || device_bytes() < held / 2 ||
      device_bytes() >= held + share / 8) {
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "reading the free memory");
    share = free / sharers;
    held = device_bytes();
  }
  return share + held - device_bytes();
}

void* allocate(std::size_t bytes) {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes), "allocating");
  return data;
}

void release(void* data) { cudaFree(data); }

void* work_space(std::size_t bytes) {
  static void* data = nullptr;
  static std::size_t size = 0;
  if (bytes > size) {
    release(std::exchange(data, allocate(bytes)));
    size = bytes;
  }
  return data;
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, device), "reading the GPU's limits");
  return value;
}

cudaStream_t current_stream() {
  static std::array<cudaStream_t, Lane::count> streams{};
  if (Lane::current() < 0) return cudaStreamLegacy;
  cudaStream_t& stream = streams[Lane::current()];
  if (stream == nullptr) check(cudaStreamCreate(&stream), "creating a stream");
  return stream;
}

void copy(void* to, Space to_space, const void* from, Space from_space, std::size_t bytes) {
  if (to_space == Space::device && from_space == Space::host)
    return upload(static_cast<char*>(to), static_cast<const char*>(from), bytes);
  void* first = to_space == Space::host && bytes <= longest_piece ? take_from_ring(bytes) : to;
  check(cudaMemcpy(first, from, bytes, cudaMemcpyDefault), "copying");
  if (first != to) std::memcpy(to, first, bytes);
}

void fence() { check(cudaDeviceSynchronize(), "waiting for kernels"); }

void begin_mark(const char* label) { nvtxRangePushA(label); }

// Destructors call this. An error is left for the next call to report.
void end_mark() {
  cudaDeviceSynchronize();
  nvtxRangePop();
}

}  // namespace tumult::backend
