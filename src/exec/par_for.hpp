// Plain parallel loops, for set-up and boundaries. Physics updates use exec/loops.hpp.
#pragma once

#include "base/vec3.hpp"
#include "exec/array.hpp"

#if defined(TUMULT_BACKEND_CUDA)
#include "exec/backend/cuda.hpp"
#elif defined(TUMULT_BACKEND_KOKKOS)
#include "exec/backend/kokkos.hpp"
#else
#include "exec/backend/raw.hpp"
#endif

// Tells the compiler that the iterations of the next loop are independent.
#if defined(__CUDACC__)
#define TUMULT_SIMD
#elif defined(__clang__)
#define TUMULT_SIMD _Pragma("clang loop vectorize(assume_safety)")
#else
#define TUMULT_SIMD _Pragma("GCC ivdep")
#endif

namespace tumult {

using backend::Team;

// body(n) for 0 <= n < count.
template <class Body>
void par_for(const char* label, std::int64_t count, const Body& body) {
  backend::launch(label, count, body);
}

// body(b, point) for 0 <= b < count and every point of the box.
template <class Body>
void par_for(const char* label, int count, const Box& box, const Body& body) {
  if (box.empty()) return;
  const std::int64_t size = box.size();
  backend::launch(
      label, count * size, TUMULT_LAMBDA(std::int64_t n) {
        const int b = static_cast<int>(n / size);
        body(b, box.point(n - b * size));
      });
}

// body(team, n) for 0 <= n < count; `team.scratch` points to `scratch_size` shared values.
template <class Body>
void par_for_outer(const char* label, int count, std::size_t scratch_size, const Body& body) {
  backend::launch_teams(label, count, scratch_size, body);
}

// body(n) for 0 <= n < count, shared among the team's threads or SIMD lanes.
template <class Body>
TUMULT_INLINE void par_for_inner(const Team& team, int count, const Body& body) {
  TUMULT_SIMD
  for (int n = team.rank(); n < count; n += team.size()) body(n);
}

// body(n, accumulator) for 0 <= n < count. The host waits for the result.
template <class Reducer, class Body>
typename Reducer::Value par_reduce(const char* label, std::int64_t count, Reducer reducer,
                                   const Body& body) {
  return backend::launch_reduce(label, count, reducer, body);
}

// Replaces each value by the sum of those before it.
template <class T>
void exclusive_scan(const Array<T>& values) {
  backend::exclusive_scan(values.data(), values.data(), static_cast<std::int64_t>(values.size()));
}

}  // namespace tumult
