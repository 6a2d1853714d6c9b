// The CPU back end: OpenMP threads, each a team of one whose inner loops are SIMD loops.
#pragma once

#include <atomic>
#include <vector>

#include "exec/host.hpp"
#include "exec/profile.hpp"
#include "exec/reducers.hpp"

namespace tumult::backend {

inline constexpr bool simd_teams = true;

struct Team {
  Real* scratch;

  static int rank() { return 0; }
  static int size() { return 1; }
  static void barrier() {}
  static bool any(bool own) { return own; }
};

// The body is copied and wholly inlined, so that what it captured can live in registers.
template <class Body, class... Arguments>
__attribute__((flatten)) void run_inlined(const Body& shared, Arguments... arguments) {
  const Body body = shared;
  body(arguments...);
}

template <class Body, class... Arguments>
__attribute__((flatten, noinline)) void run_apart(const Body& body, Arguments... arguments) {
  run_inlined(body, arguments...);
}

// Even a parallel region of one thread costs more than a small kernel.
template <class Body>
void launch(const char* label, std::int64_t count, const Body& body) {
  const profile::Region timed(profile::Region::kernel, label);
  constexpr std::int64_t chunk = 64;
  const auto run_chunk = [body, count](std::int64_t first) {
    for (std::int64_t n = first; n < min(first + chunk, count); ++n) body(n);
  };
  if (count <= chunk || host::threads() == 1) {
    for (std::int64_t first = 0; first < count; first += chunk) run_apart(run_chunk, first);
    return;
  }
#pragma omp parallel for schedule(guided)
  for (std::int64_t first = 0; first < count; first += chunk) run_apart(run_chunk, first);
}

template <class Body>
void launch_teams(const char* label, int count, std::size_t scratch_size, const Body& body) {
  const profile::Region timed(profile::Region::kernel, label);
  if (count <= 1 || host::threads() == 1) {
    const Team team{host::scratch(scratch_size)};
    for (int n = 0; n < count; ++n) run_apart(body, team, n);
    return;
  }
#pragma omp parallel
  {
    const Team team{host::scratch(scratch_size)};
#pragma omp for schedule(guided) nowait
    for (int n = 0; n < count; ++n) run_apart(body, team, n);
  }
}

// The pieces do not depend on the number of threads, and are combined in order.
template <class Reducer, class Body>
auto launch_reduce(const char* label, std::int64_t count, Reducer reducer, const Body& body) {
  const profile::Region timed(profile::Region::kernel, label);
  using Value = typename Reducer::Value;
  const int pieces = static_cast<int>(min<std::int64_t>(count, 256));
  std::vector<Value> partial(pieces);
  host::parallel_for(pieces, [&](int piece) {
    Value value = Reducer::identity;
    for (std::int64_t n = count * piece / pieces; n < count * (piece + 1) / pieces; ++n) {
      run_inlined([&] { body(n, value); });
    }
    partial[piece] = value;
  });
  Value result = Reducer::identity;
  for (const Value value : partial) result = reducer(result, value);
  return result;
}

template <class T>
void exclusive_scan(const T* values, T* sums, std::int64_t count) {
  T sum = 0;
  for (std::int64_t n = 0; n < count; ++n) {
    const T value = values[n];
    sums[n] = sum;
    sum += value;
  }
}

template <class Reducer>
void combine_atomically(Reducer reducer, Tally* slot, Tally value) {
  const std::atomic_ref<Tally> shared(*slot);
  Tally seen = shared.load(std::memory_order_relaxed);
  while (reducer(seen, value) != seen &&
         !shared.compare_exchange_weak(seen, reducer(seen, value), std::memory_order_relaxed)) {
  }
}

}  // namespace tumult::backend
