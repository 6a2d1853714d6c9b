#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <stdexcept>
#include <utility>

#include "base/real.hpp"
#include "exec/host.hpp"
#include "exec/memory.hpp"

namespace tumult::backend {
namespace {
int devices = 0, device = 0;
}

void check(cudaError_t status, const char* label) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or a failed allocation would be blamed on the next launch too
  throw std::runtime_error(std::string("CUDA, ") + label + ": " + cudaGetErrorString(status));
}

void initialise(int rank_on_node, int ranks_on_node) {
  host::share_cores(ranks_on_node);
  check(cudaGetDeviceCount(&devices), "looking for a GPU");
  device = rank_on_node % devices;
  check(cudaSetDevice(device), "choosing a GPU");
}

const char* name() { return "cuda"; }

std::string device_name() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "reading the GPU's name");
  return properties.name;
}

int threads() { return 1; }
bool shares_host_memory() { return false; }

std::size_t free_bytes(int ranks_on_node) {
  std::size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the free memory");
  return free / ceil_div(ranks_on_node, devices);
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

void copy(void* to, Space /*to_space*/, const void* from, Space /*from_space*/, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "copying");
}

void fence() { check(cudaDeviceSynchronize(), "waiting for kernels"); }

void begin_mark(const char* label) { nvtxRangePushA(label); }

// Destructors call this. An error is left for the next call to report.
void end_mark() {
  cudaDeviceSynchronize();
  nvtxRangePop();
}

}  // namespace tumult::backend
