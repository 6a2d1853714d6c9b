// For kernels that take faces or edges along all three axes in one pass over memory, and for those
// that most blocks skip.
#pragma once

#include "exec/loops.hpp"

namespace tumult {

// body(part) for the part of the range that lies in the box, if there is one.
template <class Range, class Body>
TUMULT_INLINE void within(const Box& box, Range range, const Body& body) {
  if constexpr (requires { range.cell; }) {
    if (!intersection(box, {range.cell, range.cell + Int3{1, 1, 1}}).empty()) body(range);
  } else {
    range.cells = intersection(box, range.cells);
    if (!range.cells.empty()) body(range);
  }
}

// A GPU takes long to start a thread for each cell only to end it, so here each has several.
template <class Kernel>
struct InLayers {
  static constexpr int layers = 8;

  Kernel kernel;
  int axis, stride, end;

  template <class Range>
  TUMULT_INLINE void operator()(Range cells, int b) const {
    if (kernel.skips(b)) return;
    if constexpr (requires { cells.cell; }) {
      for (; cells.cell[axis] < end; cells.cell[axis] += stride) kernel(cells, b);
    } else {
      kernel(cells, b);
    }
  }
};

template <class Cells, class Kernel>
void launch_for_some(const char* label, IndexSpace blocks, const Kernel& kernel) {
  constexpr int many = 1 << 22;  // cells
  const int axis = blocks.box.hi.z > 1 ? 2 : 1, end = blocks.box.hi[axis];
  if (Cells::order == Order::boiv && std::int64_t{blocks.count} * blocks.box.size() > many)
    blocks.box.hi[axis] = ceil_div(end, InLayers<Kernel>::layers);
  Cells::outer(label, blocks, InLayers<Kernel>{kernel, axis, blocks.box.hi[axis], end});
}

}  // namespace tumult
