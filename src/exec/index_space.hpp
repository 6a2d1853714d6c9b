// What a kernel loops over: a box of points in each of many blocks, or a list of unequal boxes.
#pragma once

#include <vector>

#include "base/vec3.hpp"
#include "exec/mirrored.hpp"

namespace tumult {

// A kernel's scratch: how many Reals a point holds at one time, and how far ranges are widened.
// Without `corners`, a y or z axis along which the box is one point thick has no room for a halo.
struct ScratchNeed {
  int values = 0;
  int halo = 0;
  bool corners = false;  // whether one range is widened along several axes
  int own = 0;           // of the values, those that a pencil on a GPU keeps in registers
};

struct IndexSpace {
  int count = 0;                   // of blocks
  DeviceSpan<const int> blocks{};  // their numbers; without a list, 0 to count - 1
  Box box{};
  Int3 strides{};  // of the arrays that the kernel indexes
  ScratchNeed scratch{};

  TUMULT_INLINE int block(int n) const { return blocks.data == nullptr ? n : blocks[n]; }

  // Counts the points of the box from 0, with x fastest and no gaps for ghosts.
  TUMULT_INLINE int dense_index(const Int3& point) const {
    return dot(point - box.lo, Int3{1, box.extent().x, box.extent().x * box.extent().y});
  }

  IndexSpace with_scratch(ScratchNeed need) const {
    IndexSpace space = *this;
    space.scratch = need;
    return space;
  }
};

// How a box is cut into the tiles that teams work on.
struct Tiling {
  Int3 size, count;
  int points;  // that one scratch component needs, halo and padding included

  TUMULT_INLINE int tiles() const { return count.x * count.y * count.z; }
  TUMULT_INLINE Box tile(const Box& box, int n) const {
    const Int3 lo = box.lo + size * Box{{}, count}.point(n);
    return intersection(box, {lo, lo + size});
  }
};

// Planes of scratch start on a multiple of this many values, and sweeps run to one.
inline constexpr int simd_lanes = 64 / sizeof(Real);

// Tiles with rows as long as possible whose scratch has at most `most_points` points.
Tiling tile_box(const Box& box, const ScratchNeed& need, int most_points);

// How a box is cut into pencils: bundles of lines along one axis, which with their halos have at
// most `points` points.
struct Pencils {
  static constexpr int points = 160;

  int halo, length, lines;  // of one pencil
  int pieces, bundles;      // along the axis, and across it
};

Pencils cut_into_pencils(const Int3& extent, int axis, int halo);

// On a GPU, consecutive points of one box, which `threads` threads take in turn.
struct BoxPiece {
  static constexpr int threads = 32;

  int box, first;
};

// Boxes of different sizes, each starting at (0, 0, 0), covered by one launch. A GPU thread takes
// up to `run` points: several, if the work on one is too light to hide the wait for memory.
template <int run = 1>
class BoxList {
 public:
  void assign(const std::vector<Int3>& extents) {
    clear();
    for (const Int3& extent : extents) push_back(extent);
    publish();
  }

  // Kernels see these changes once they are published. An erased box keeps its number.
  void push_back(const Int3& extent) {
#ifndef TUMULT_BACKEND_RAW
    for (int first = 0; first < Box{{}, extent}.size(); first += run * BoxPiece::threads)
      pieces_.push_back({extents_.size(), first});
#endif
    extents_.push_back(extent);
  }
  void erase(int box) { extents_.set(box, {}); }
  void clear() {
    extents_.resize(0);
    pieces_.resize(0);
  }
  void publish() {
    extents_.publish();
    pieces_.publish();
  }

  const Mirrored<Int3>& extents() const { return extents_; }
  const Mirrored<BoxPiece>& pieces() const { return pieces_; }

 private:
  Mirrored<Int3> extents_;
  Mirrored<BoxPiece> pieces_;
};

}  // namespace tumult
