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

template <class Body>
void launch(const char* label, std::int64_t count, const Body& body) {
  const profile::Region timed(profile::Region::kernel, label);
  constexpr std::int64_t chunk = 64;
  const auto run_points = [body](std::int64_t first, std::int64_t end) {
    for (std::int64_t n = first; n < end; ++n) body(n);
  };
  host::for_stretches(ceil_div(count, chunk), [&](std::int64_t first, std::int64_t end) {
    run_apart(run_points, first * chunk, min(end * chunk, count));
  });
}

template <class Body>
void launch_teams(const char* label, int count, std::size_t scratch_size, const Body& body) {
  const profile::Region timed(profile::Region::kernel, label);
  host::for_stretches(count, [&](std::int64_t first, std::int64_t end) {
    const Team team{host::scratch(scratch_size)};
    for (std::int64_t n = first; n < end; ++n) run_apart(body, team, static_cast<int>(n));
  });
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
  if constexpr (std::is_same_v<Reducer, Sum<Tally>>) {
    shared.fetch_add(value, std::memory_order_relaxed);
    return;
  }
  Tally seen = shared.load(std::memory_order_relaxed);
  while (reducer(seen, value) != seen &&
         !shared.compare_exchange_weak(seen, reducer(seen, value), std::memory_order_relaxed)) {
  }
}

}  // namespace tumult::backend
