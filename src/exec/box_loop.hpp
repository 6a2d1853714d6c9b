// A loop over a list of unequal boxes, such as those of ghosts. There is no scratch.
#pragma once

#include "exec/loops.hpp"

namespace tumult {

// A GPU thread's points of one box.
template <int run>
struct RunRange {
  Int3 points[run];
  int count;

  template <class Body>
  TUMULT_INLINE void for_each(const Body& body) const {
    for (int n = 0; n < run && n < count; ++n) body(At<false>{points[n], {}});
  }
};

template <int run = 1>
struct BoxLoop {
  using Range =
      std::conditional_t<backend::simd_teams, TileRange<Loop<mixed_centring>>, RunRange<run>>;

  // body(range, n) for the n-th box of the list.
  template <class Body>
  static void outer(const char* label, const BoxList<run>& boxes, const Body& body) {
    const DeviceSpan<const Int3> extents = boxes.extents().device();
    if constexpr (backend::simd_teams) {
      backend::launch_teams(label, boxes.extents().size(), 0, PerBox<Body>{extents, body});
    } else {
      backend::launch(label, static_cast<std::int64_t>(boxes.pieces().size()) * BoxPiece::threads,
                      PerRun<Body>{extents, boxes.pieces().device(), body});
    }
  }

  template <class Body>
  struct PerBox {
    DeviceSpan<const Int3> extents;
    Body body;

    TUMULT_INLINE void operator()(const Team& team, int n) const {
      if (extents[n].x == 0) return;
      Arena arena{team, 0, 0, 0};
      body(Range{{{}, extents[n]}, {}, &arena}, n);
    }
  };

  template <class Body>
  struct PerRun {
    DeviceSpan<const Int3> extents;
    DeviceSpan<const BoxPiece> pieces;
    Body body;

    TUMULT_INLINE void operator()(std::int64_t thread) const {
      const BoxPiece piece = pieces[thread / BoxPiece::threads];
      const Box box{{}, extents[piece.box]};
      const int first = piece.first + static_cast<int>(thread % BoxPiece::threads);
      if (first >= box.size()) return;
      Range range{{}, ceil_div(box.size() - first, BoxPiece::threads)};
      for (int n = 0; n < run; ++n) range.points[n] = box.point(first + n * BoxPiece::threads);
      body(range, piece.box);
    }
  };
};

}  // namespace tumult
