// Sums over the directions, for files that launch kernels.
#pragma once

#include "physics/radiation/transport/kernels.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {

using Rays = Loop<no_ghost>;

// body(range, b) for a box in each block. Directions are the outer loop of such a body, so that
// lanes and threads read neighbouring cells.
template <class Body>
void for_ranges(const char* label, const Grid& grid, const Box& box, int scratch,
                const Body& body) {
  Rays::outer(label, IndexSpace{grid.blocks, {}, box, grid.layout.strides}.with_scratch({scratch}),
              body);
}

// store(at, the weighted sum of value(at)), where value = of(direction's number).
template <class Of, class Store>
TUMULT_INLINE void sum_directions(const TransportWork& work, const Rays::Range& range, const Of& of,
                                  const Store& store) {
  auto sum = scratch<Real>(range);
  sweep(range, [&](auto at) { sum.set(at, 0); });
  for (int a = 0; a < work.count; ++a) {
    const double weight = work.directions[a].weight;
    const auto value = of(a);
    inner(range, [&](auto at) { sum.set(at, static_cast<Real>(sum(at) + weight * value(at))); });
  }
  inner(range, [&](auto at) { store(at, sum(at)); });
}

template <class Index>
TUMULT_INLINE int offset_of(const Index& at) {
  return at.offset(at.strides);
}

}  // namespace tumult
