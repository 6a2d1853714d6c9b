// The range of the bvoi and bovi orders: a box of cells that one team works through.
#pragma once

#include "exec/index_space.hpp"
#include "exec/indices.hpp"
#include "exec/team_scratch.hpp"

namespace tumult {

// Where the points of a frame lie in a scratch component.
template <class Frame>
struct FrameLayout {
  Int3 origin, strides;
  int planes;

  TUMULT_INLINE explicit FrameLayout(const Box& frame)
      : origin(frame.lo),
        strides{1, frame.extent().x,
                ceil_div(frame.extent().x * frame.extent().y, simd_lanes) * simd_lanes},
        planes(frame.extent().z) {}

  TUMULT_INLINE bool fit(std::ptrdiff_t points) const {
    return std::ptrdiff_t{strides.z} * planes < points;
  }

  TUMULT_INLINE int offset(const Int3& ijk) const {
    return (ijk.x - origin.x) + (ijk.y - origin.y) * strides.y + (ijk.z - origin.z) * strides.z;
  }
  template <bool flat, int dx, int dy, int dz>
  TUMULT_INLINE int offset(const At<flat, dx, dy, dz>& at) const {
    return offset(at.ijk);
  }
  TUMULT_INLINE int offset(const ScratchAt<Frame>& at) const { return at.offset; }
};

template <class Rules, class Frame = NoHalo, class Reach = Frame>
struct TileRange {
  static constexpr bool vectorised = backend::simd_teams;

  Box cells;
  Int3 strides;
  Arena* arena;

  template <int axis, int low, int high>
  TUMULT_INLINE auto widened() const {
    static_assert(Rules::ghosts, "a no_ghost loop has no halo");
    return TileRange<Rules, typename Reach::template With<axis, low, high>>{cells, strides, arena};
  }

  template <int axis, int low, int high>
  TUMULT_INLINE auto narrowed() const {
    using Narrow = typename Reach::template With<axis, low, high>;
    static_assert(Narrow::template fits<Frame>);
    return TileRange<Rules, Frame, Narrow>{cells, strides, arena};
  }

  TUMULT_INLINE void barrier() const { arena->team.barrier(); }

  template <class T, bool own = false>
  TUMULT_INLINE TeamScratch<T, FrameLayout<Frame>, Rules::fixed_points> scratch() const {
    return {arena, FrameLayout<Frame>(Frame::around(cells))};
  }

  template <class Body>
  TUMULT_INLINE void for_each(const Body& body) const {
    visit(Reach::around(cells), body);
  }

  template <class Test>
  TUMULT_INLINE bool any(const Test& test) const {
    const Box box = Reach::around(cells);
    std::int64_t found = 0;
    for (int k = box.lo.z; k < box.hi.z && found == 0; ++k) {
      visit({{box.lo.x, box.lo.y, k}, {box.hi.x, box.hi.y, k + 1}},
            [&](const auto& at) { found |= test(at) ? 1 : 0; });
    }
    return arena->team.any(found != 0);
  }

  // A SIMD loop tests each row, and only a row that passes is gone through point by point.
  template <class Test, class Body>
  TUMULT_INLINE void for_each_where(const Test& test, const Body& body) const {
    const Box box = Reach::around(cells);
    if constexpr (backend::simd_teams) {
      for (int k = box.lo.z; k < box.hi.z; ++k) {
        for (int j = box.lo.y; j < box.hi.y; ++j) {
          std::int64_t found = 0;
          visit({{box.lo.x, j, k}, {box.hi.x, j + 1, k + 1}},
                [&](const auto& at) { found |= test(at) ? 1 : 0; });
          for (int i = box.lo.x; i < box.hi.x && found != 0; ++i) {
            if (const At<Rules::flat> at{{i, j, k}, strides}; test(at)) body(at);
          }
        }
      }
    } else {
      visit(box, [&](const auto& at) {
        if (test(at)) body(at);
      });
    }
  }

  // One SIMD loop a plane, through the gaps between rows and on to a whole vector: those idle
  // lanes cost less than a remainder in every row.
  template <class Body>
  TUMULT_INLINE void sweep(const Body& body) const {
    if constexpr (backend::simd_teams) {
      const Box box = Reach::around(cells);
      const FrameLayout<Frame> layout(Frame::around(cells));
      const int span = (box.extent().y - 1) * layout.strides.y + box.extent().x;
      const int count = (span + simd_lanes - 1) & -simd_lanes;
      for (int k = box.lo.z; k < box.hi.z; ++k) {
        const int first = layout.offset(Int3{box.lo.x, box.lo.y, k});
        TUMULT_SIMD
        for (int n = 0; n < count; ++n) body(ScratchAt<Frame>{first + n, layout.strides});
      }
    } else {
      for_each(body);
    }
  }

  template <int axis, class Body>
  TUMULT_INLINE void for_each_on_plane(int index, const Body& body) const {
    Box box = Reach::around(cells);
    if (index < box.lo[axis] || index >= box.hi[axis]) return;
    box.lo[axis] = index;
    box.hi[axis] = index + 1;
    visit(box, body);
  }

 private:
  template <class Body>
  TUMULT_INLINE void visit(const Box& box, const Body& body) const {
    if constexpr (backend::simd_teams) {
      for (int k = box.lo.z; k < box.hi.z; ++k) {
        for (int j = box.lo.y; j < box.hi.y; ++j) {
          TUMULT_SIMD
          for (int i = box.lo.x; i < box.hi.x; ++i) body(At<Rules::flat>{{i, j, k}, strides});
        }
      }
    } else {
      par_for_inner(arena->team, box.size(), [&](int n) {
        body(At<Rules::flat>{box.point(n), strides});
      });
    }
  }
};

}  // namespace tumult
