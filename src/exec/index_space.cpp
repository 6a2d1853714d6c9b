#include "exec/index_space.hpp"

namespace tumult {
namespace {

int scratch_points(Int3 size, Int3 used, const ScratchNeed& need) {
  int most = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const Int3 n = size + 2 * need.halo * (need.corners ? used : used * unit(axis));
    most = max(most, ceil_div(n.x * n.y, simd_lanes) * simd_lanes * n.z);
  }
  return most + simd_lanes;
}

}  // namespace

Tiling tile_box(const Box& box, const ScratchNeed& need, int most_points) {
  const Int3 extent = box.extent();
  const Int3 used{1, need.corners || extent.y > 1 ? 1 : 0, need.corners || extent.z > 1 ? 1 : 0};
  Int3 size = extent;
  while (scratch_points(size, used, need) > most_points && Box{{}, size}.size() > 1) {
    const int across = size.z >= size.y ? 2 : 1;
    const int axis = size[across] == 1 || size.x > 8 * size[across] ? 0 : across;
    size[axis] = ceil_div(size[axis], 2);
  }
  const Int3 count{ceil_div(extent.x, size.x), ceil_div(extent.y, size.y),
                   ceil_div(extent.z, size.z)};
  return {size, count, scratch_points(size, used, need)};
}

// Across x, at least four lines lie side by side, so that they fill a sector of memory; eight, if
// that takes no more teams.
Pencils cut_into_pencils(const Int3& extent, int axis, int halo) {
  const int all_lines = Box{{}, extent}.size() / extent[axis];
  const auto cut = [&](int least_lines) {
    const int pieces = ceil_div(extent[axis], Pencils::points / least_lines - 2 * halo),
              length = ceil_div(extent[axis], pieces),
              lines = min(all_lines, Pencils::points / (length + 2 * halo));
    return Pencils{halo, length, lines, pieces, ceil_div(all_lines, lines)};
  };
  if (axis == 0) return cut(1);
  const Pencils narrow = cut(4), wide = cut(8);
  return wide.pieces * wide.bundles <= narrow.pieces * narrow.bundles ? wide : narrow;
}

}  // namespace tumult
