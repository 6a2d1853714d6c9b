// The index structure that all blocks share, and how their arrays are laid out.
#pragma once

#include <array>

#include "base/vec3.hpp"

namespace tumult {

enum class Centring : std::uint8_t { cell, face, edge, node };
inline constexpr std::array all_centrings{Centring::cell, Centring::face, Centring::edge,
                                          Centring::node};

// A face field has an array for the faces normal to each axis, an edge field one for the edges
// along each axis: its three elements.
TUMULT_INLINE constexpr int element_count(Centring centring) {
  return centring == Centring::face || centring == Centring::edge ? 3 : 1;
}

// An array of one block. Index (0, 0, 0) is the first interior point; ghosts are negative.
struct Layout {
  Int3 strides;
  int origin;  // the offset of index (0, 0, 0)
  int size;    // of one element of one component

  Layout() = default;
  TUMULT_INLINE explicit Layout(const Box& box, int lead = 0)
      : strides{1, box.extent().x, box.extent().x * box.extent().y},
        origin(lead - dot(strides, box.lo)),
        size(ceil_div(lead + box.size(), 8) * 8) {}

  TUMULT_INLINE int offset(const Int3& point, int element = 0) const {
    return origin + dot(strides, point) + element * size;
  }
};

struct Shape {
  int dimensions;
  Int3 cells;  // of a block's interior; 1 along an unused axis
  int ghosts;

  TUMULT_INLINE Int3 used() const { return {1, dimensions > 1 ? 1 : 0, dimensions > 2 ? 1 : 0}; }

  // 1 along each axis on which the element sits between cells.
  TUMULT_INLINE Int3 stagger(Centring centring, int element) const {
    if (centring == Centring::cell) return {};
    if (centring == Centring::node) return used();
    return used() * (centring == Centring::face ? unit(element) : Int3{1, 1, 1} - unit(element));
  }

  // The points on the block's surface are part of its interior.
  TUMULT_INLINE Box interior(Centring centring = Centring::cell, int element = 0) const {
    return {{}, cells + stagger(centring, element)};
  }
  TUMULT_INLINE Box entire(Centring centring = Centring::cell, int element = 0) const {
    return interior(centring, element).grown(ghosts * used());
  }

  // The ghost cells beyond a side, corners included.
  TUMULT_INLINE Box ghosts_beyond(int side) const {
    Box box = entire();
    const int axis = side / 2;
    box.lo[axis] = side % 2 == 0 ? -ghosts : cells[axis];
    box.hi[axis] = box.lo[axis] + ghosts;
    return box;
  }

  // Elements between cells all have the extents of nodes. Where the length of a row allows it, the
  // interior of each starts on a sector of memory, which a GPU then writes without reading it
  // first.
  TUMULT_INLINE Layout layout(Centring centring = Centring::cell) const {
    constexpr int sector = 32 / sizeof(Real);
    const Box box = entire(centring == Centring::cell ? Centring::cell : Centring::node);
    return Layout(box, box.extent().x % sector == 0 ? -ghosts & (sector - 1) : 0);
  }

  // The block at half its resolution, with the ghosts that prolongation reads.
  TUMULT_INLINE Shape coarse() const {
    return {dimensions,
            {max(cells.x / 2, 1), max(cells.y / 2, 1), max(cells.z / 2, 1)},
            ghosts / 2 + 1};
  }

  // The faces on the block's sides are stored as one plane a side. Side 2 * axis is the low one.
  TUMULT_INLINE int side_size() const {
    const int block = cells.x * cells.y * cells.z;
    return block /
           min(cells.x, min(dimensions > 1 ? cells.y : block, dimensions > 2 ? cells.z : block));
  }
  TUMULT_INLINE Int3 side_strides(int axis) const {
    return axis == 0 ? Int3{0, 1, cells.y} : axis == 1 ? Int3{1, 0, cells.x} : Int3{1, cells.x, 0};
  }
  TUMULT_INLINE int side_offset(int side, const Int3& face) const {
    return side * side_size() + dot(side_strides(side / 2), face);
  }
};

}  // namespace tumult
