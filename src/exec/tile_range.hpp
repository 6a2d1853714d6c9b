// The range of the bvoi and bovi orders: a box of cells that one team works through.
#pragma once

#include <utility>

#include "exec/index_space.hpp"
#include "exec/indices.hpp"
#include "exec/par_for.hpp"

namespace tumult {

// A team's scratch memory, handed out and taken back like a stack, in components of `points`.
struct Arena {
  Team team;
  int points, capacity, used;
};

// Where the points of a frame lie in a scratch component.
struct FrameLayout {
  Int3 origin, strides;

  TUMULT_INLINE explicit FrameLayout(const Box& frame)
      : origin(frame.lo),
        strides{1, frame.extent().x,
                ceil_div(frame.extent().x * frame.extent().y, simd_lanes) * simd_lanes} {}

  TUMULT_INLINE int offset(const Int3& ijk) const {
    return (ijk.x - origin.x) + (ijk.y - origin.y) * strides.y + (ijk.z - origin.z) * strides.z;
  }
};

// T is a Real or a struct of Reals. Each member has an array of its own, so that lanes read
// neighbouring words. A `fixed_points` above zero makes the distance between them a constant.
template <class T, class Frame, int fixed_points>
class TileScratch {
  static constexpr int members = sizeof(T) / sizeof(Real);  // NOLINT(*-sizeof-expression)
  static_assert(sizeof(T) == members * sizeof(Real) && alignof(T) == alignof(Real));
  using Members = std::make_integer_sequence<int, members>;

 public:
  TUMULT_INLINE TileScratch(Arena* arena, const Box& frame)
      : arena_(arena),
        points_(arena->points),
        data_(arena->team.scratch + std::ptrdiff_t{arena->used} * points()),
        layout_(frame) {
    arena->used += members;
    require(arena->used <= arena->capacity && layout_.strides.z * frame.extent().z < points(),
            "a kernel takes more scratch than it declared");
  }
  TileScratch(const TileScratch&) = delete;
  TileScratch& operator=(const TileScratch&) = delete;
  TUMULT_INLINE ~TileScratch() {
    arena_->team.barrier();
    arena_->used -= members;
  }

  // Const, so that assigning to the copy does not compile.
  template <class Index>
  TUMULT_INLINE const T operator()(const Index& at) const {  // NOLINT(*-const-return-type)
    return gather(address(at), Members());
  }

  template <class Index>
  TUMULT_INLINE void set(const Index& at, const T& value) {
    scatter(address(at), value, Members());
  }

 private:
  TUMULT_INLINE std::ptrdiff_t points() const { return fixed_points > 0 ? fixed_points : points_; }
  TUMULT_INLINE Real* address(const ScratchAt<Frame>& at) const { return data_ + at.offset; }
  template <bool flat, int dx, int dy, int dz>
  TUMULT_INLINE Real* address(const At<flat, dx, dy, dz>& at) const {
    return data_ + layout_.offset(at.ijk);
  }

  template <int... n>
  TUMULT_INLINE T gather(const Real* first, std::integer_sequence<int, n...> /*all*/) const {
    T value;
    (write_member<n>(value, first[n * points()]), ...);
    return value;
  }

  template <int... n>
  TUMULT_INLINE void scatter(Real* first, const T& value,
                             std::integer_sequence<int, n...> /*all*/) const {
    ((first[n * points()] = read_member<n>(value)), ...);
  }

  template <int n>
  TUMULT_INLINE static void write_member(T& value, Real member) {
    *reinterpret_cast<Real*>(reinterpret_cast<char*>(&value) + n * sizeof(Real)) = member;
  }

  template <int n>
  TUMULT_INLINE static Real read_member(const T& value) {
    return *reinterpret_cast<const Real*>(reinterpret_cast<const char*>(&value) + n * sizeof(Real));
  }

  Arena* arena_;
  int points_;
  Real* data_;
  FrameLayout layout_;
};

template <class Rules, class Frame = NoHalo, class Reach = Frame>
struct TileRange {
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

  template <class T>
  TUMULT_INLINE TileScratch<T, Frame, Rules::fixed_points> scratch() const {
    return {arena, Frame::around(cells)};
  }

  template <class Body>
  TUMULT_INLINE void for_each(const Body& body) const {
    visit(Reach::around(cells), body);
  }

  template <class Body>
  TUMULT_INLINE void for_each_in_short_rows(const Body& body) const {
    const Box box = Reach::around(cells);
    if constexpr (backend::simd_teams) {
      if (box.extent().x != 2) return visit(box, body);
      for (int k = box.lo.z; k < box.hi.z; ++k) {
        for (int j = box.lo.y; j < box.hi.y; ++j) {
          body(At<Rules::flat>{{box.lo.x, j, k}, strides});
          body(At<Rules::flat>{{box.lo.x + 1, j, k}, strides});
        }
      }
    } else {
      visit(box, body);
    }
  }

  // One SIMD loop a plane, through the gaps between rows and on to a whole vector: those idle
  // lanes cost less than a remainder in every row.
  template <class Body>
  TUMULT_INLINE void sweep(const Body& body) const {
    if constexpr (backend::simd_teams) {
      const Box box = Reach::around(cells);
      const FrameLayout layout(Frame::around(cells));
      const int span = (box.extent().y - 1) * layout.strides.y + box.extent().x;
      const int count = (span + simd_lanes - 1) & -simd_lanes;
      for (int k = box.lo.z; k < box.hi.z; ++k) {
        const int first = layout.offset({box.lo.x, box.lo.y, k});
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
