// Where a block lies, and the sizes of its cells.
#pragma once

#include "base/vec3.hpp"

namespace tumult {

// A block's place in the tree: its index counts blocks of its own level from the low corner.
struct Location {
  int level;
  Int3 index;

  friend bool operator==(const Location&, const Location&) = default;
};

// Cartesian. Volumes and areas are asked for by cell, as curvilinear coordinates will need.
struct Geometry {
  Position middle;  // of the whole domain
  Position corner;  // the block's low corner, in cell widths from the middle: exact
  Position width;

  // Measured from the middle, so that mirror images have mirrored positions to the last bit.
  TUMULT_INLINE double position(int axis, double index) const {
    return middle[axis] + (corner[axis] + index) * width[axis];
  }
  TUMULT_INLINE Position centre(const Int3& cell) const {
    return {position(0, cell.x + 0.5), position(1, cell.y + 0.5), position(2, cell.z + 0.5)};
  }
  TUMULT_INLINE double volume(const Int3& /*cell*/) const { return width.x * width.y * width.z; }
  TUMULT_INLINE double area(int axis, const Int3& face) const { return volume(face) / width[axis]; }
};

}  // namespace tumult
