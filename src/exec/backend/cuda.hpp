// The CUDA back end. Everything runs in order on the default stream.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>

#include "exec/array.hpp"
#include "exec/reducers.hpp"

namespace tumult::backend {

inline constexpr bool simd_teams = false;
inline constexpr int team_size = 128;
inline constexpr int teams_per_processor = 4;  // leaves a thread 128 registers

void check(cudaError_t status, const char* label);

#ifdef __CUDA_ARCH__
#define TUMULT_ON_DEVICE(expression, on_host) expression
#else
#define TUMULT_ON_DEVICE(expression, on_host) on_host
#endif

struct Team {
  Real* scratch;

  TUMULT_INLINE static int rank() { return TUMULT_ON_DEVICE(threadIdx.x, 0); }
  TUMULT_INLINE static int size() { return team_size; }
  TUMULT_INLINE static void barrier() { TUMULT_ON_DEVICE(__syncthreads(), void()); }
};

template <class Body>
__global__ void __launch_bounds__(team_size, teams_per_processor)
    flat_kernel(std::int64_t count, const __grid_constant__ Body body) {
  const std::int64_t n = std::int64_t{blockIdx.x} * team_size + threadIdx.x;
  if (n < count) body(n);
}

template <class Body>
__global__ void __launch_bounds__(team_size) team_kernel(const __grid_constant__ Body body) {
  extern __shared__ Real shared[];
  body(Team{shared}, static_cast<int>(blockIdx.x));
}

template <class Body>
void launch(const char* label, std::int64_t count, const Body& body) {
  if (count == 0) return;
  flat_kernel<<<ceil_div<std::int64_t>(count, team_size), team_size>>>(count, body);
  check(cudaGetLastError(), label);
}

template <class Body>
void launch_teams(const char* label, int count, std::size_t scratch_size, const Body& body) {
  if (count == 0) return;
  const int bytes = static_cast<int>(scratch_size * sizeof(Real));
  check(cudaFuncSetAttribute(team_kernel<Body>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        label);
  team_kernel<<<count, team_size, bytes>>>(body);
  check(cudaGetLastError(), label);
}

// CUB is called twice: once to size its work space, once to do the work.
template <class Algorithm>
void run_cub(const char* label, const Algorithm& algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), label);
  const Array<char> work(bytes);
  check(algorithm(work.data(), bytes), label);
}

template <class Reducer, class Body>
struct ReducedTerm {
  Body body;

  TUMULT_INLINE typename Reducer::Value operator()(std::int64_t n) const {
    typename Reducer::Value value = Reducer::identity;
    body(n, value);
    return value;
  }
};

template <class Reducer, class Body>
auto launch_reduce(const char* label, std::int64_t count, Reducer reducer, const Body& body) {
  const Array<typename Reducer::Value> result(1);
  run_cub(label, [&](void* work, std::size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(
        work, bytes, thrust::counting_iterator<std::int64_t>(0), result.data(), count, reducer,
        ReducedTerm<Reducer, Body>{body}, Reducer::identity);
  });
  return result.to_vector()[0];
}

template <class T>
void exclusive_scan(const T* values, T* sums, std::int64_t count) {
  run_cub("scan", [&](void* work, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(work, bytes, values, sums, count);
  });
}

// The lanes of a warp that aim at one slot first combine their values, so that one of them writes.
template <class Reducer>
TUMULT_INLINE void combine_atomically(Reducer reducer, Tally* slot, Tally value) {
#ifdef __CUDA_ARCH__
  constexpr bool adds = std::is_same_v<Reducer, Sum<Tally>>;
  if (!adds && reducer(*slot, value) == *slot) return;
  namespace groups = cooperative_groups;
  const auto lanes = groups::labeled_partition(groups::coalesced_threads(), slot);
  const Tally combined = groups::reduce(lanes, value, reducer);
  if (lanes.thread_rank() != 0) return;
  if constexpr (adds) {
    atomicAdd(reinterpret_cast<unsigned long long*>(slot), combined);
  } else if constexpr (std::is_same_v<Reducer, BitOr<Tally>>) {
    atomicOr(reinterpret_cast<unsigned long long*>(slot), combined);
  } else if constexpr (std::is_same_v<Reducer, Max<Tally>>) {
    atomicMax(reinterpret_cast<long long*>(slot), combined);
  } else {
    atomicMin(reinterpret_cast<long long*>(slot), combined);
  }
#endif
}

}  // namespace tumult::backend
