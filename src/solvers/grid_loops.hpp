// Loops over a Grid, for files that launch kernels.
#pragma once

#include "exec/loops.hpp"
#include "solvers/grid.hpp"

namespace tumult {

template <class Body>
struct OnPoints {
  Body body;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& range, int b) const {
    inner(range, [&](auto at) { body(b, at.ijk, at.offset(at.strides)); });
  }
};

// body(b, point, n) for the points of the box in `count` blocks.
template <class Body>
void for_points(const char* label, const Grid& grid, int count, const Box& box, const Body& body) {
  Loop<no_ghost>::outer(label, IndexSpace{count, {}, box, grid.layout.strides},
                        OnPoints<Body>{body});
}

template <class Body>
void for_cells(const char* label, const Grid& grid, const Body& body) {
  for_points(label, grid, grid.blocks, grid.shape.interior(), body);
}

template <class Body>
void for_faces(const char* label, const Grid& grid, int axis, const Body& body) {
  for_points(label, grid, grid.blocks, grid.shape.interior(Centring::face, axis), body);
}

// As for_cells, with each component as a block of its own: the body indexes component 0.
template <class Body>
void for_values(const char* label, const Grid& grid, int components, const Body& body) {
  for_points(label, grid, grid.blocks * components, grid.shape.interior(), body);
}

TUMULT_INLINE Values as_blocks(const Values& values) { return {values.data, values.size, 1}; }

}  // namespace tumult
