// The indices that inner loops hand to their bodies, and the halos that widen a range.
#pragma once

#include "base/vec3.hpp"

namespace tumult {

// The offsets, from a cell, of the points that a widened range adds around it.
template <int x0, int y0, int z0, int x1, int y1, int z1>
struct Halo {
  TUMULT_INLINE static constexpr Box around(const Box& box) {
    return {box.lo - Int3{x0, y0, z0}, box.hi + Int3{x1, y1, z1}};
  }
  TUMULT_INLINE static constexpr Box offsets() { return around({{0, 0, 0}, {1, 1, 1}}); }

  // This halo, reaching `low` points down and `high` points up along the axis.
  template <int axis, int low, int high>
  using With = Halo<axis == 0 ? low : x0, axis == 1 ? low : y0, axis == 2 ? low : z0,
                    axis == 0 ? high : x1, axis == 1 ? high : y1, axis == 2 ? high : z1>;

  template <class Frame>
  static constexpr bool fits = intersection(offsets(), Frame::offsets()).size() == offsets().size();
};

using NoHalo = Halo<0, 0, 0, 0, 0, 0>;

// A point of a block. With `flat`, all arrays of the kernel share `offset`; without, each array
// works out its own from the coordinates. In a pointwise loop (dx, dy, dz) is the distance from
// the thread's own cell: known to the compiler, it lets scratch live in registers.
template <bool flat, int dx = 0, int dy = 0, int dz = 0>
struct At {
  Int3 ijk;
  Int3 strides;

  TUMULT_INLINE int offset(const Int3& array_strides) const {
    const Int3& s = flat ? strides : array_strides;
    return ijk.x + ijk.y * s.y + ijk.z * s.z;
  }
};

template <int axis, int by, bool flat, int dx, int dy, int dz>
TUMULT_INLINE auto shift(const At<flat, dx, dy, dz>& at) {
  constexpr Int3 step = by * unit(axis);
  return At<flat, dx + step.x, dy + step.y, dz + step.z>{at.ijk + step, at.strides};
}

// A point of a sweep. It indexes only scratch of the same frame, and has no coordinates.
template <class Frame>
struct ScratchAt {
  int offset;
  Int3 strides;
};

template <int axis, int by, class Frame>
TUMULT_INLINE ScratchAt<Frame> shift(const ScratchAt<Frame>& at) {
  return {at.offset + by * (axis == 0 ? 1 : at.strides[axis]), at.strides};
}

}  // namespace tumult
