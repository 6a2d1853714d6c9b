// The loops in which kernels are written once for every back end. docs/architecture.md shows how.
//
//   Loop<>::outer("label", space, TUMULT_LAMBDA(const Loop<>::Range& cells, int b) {
//     inner(cells, [&](auto at) { ... });
//   });
//
// `range.widened<axis, low, high>()` adds a halo and opens a new frame; `range.narrowed<...>()`
// shrinks the halo within that frame; `range.barrier()` separates a loop from one that reads its
// results at other points, or over another range.
#pragma once

#include <type_traits>

#include "exec/host.hpp"
#include "exec/point_range.hpp"
#include "exec/tile_range.hpp"

namespace tumult {

// The nesting of blocks, variables, outer chunks and inner cells.
enum class Order {
  bvoi,  // a team takes a whole block
  bovi,  // a team takes a tile, sized so that its scratch stays in cache or shared memory
  boiv,  // a thread takes a cell
};

inline constexpr Order default_order = backend::simd_teams ? Order::bovi : Order::boiv;

// Promises and needs of a kernel; combine them with |.
enum Constraint : unsigned {
  unconstrained = 0,
  no_ghost = 1,        // no range is widened, so scratch is dense and sweeps have no idle lanes
  mixed_centring = 2,  // arrays differ in shape: each is indexed by coordinates
  single_block = 4,    // one block must fill the machine: its cells are spread over the threads
  much_scratch = 8,    // tiles on a CPU are smaller, so that the scratch still stays in cache
};

template <unsigned constraints = unconstrained, Order requested = default_order>
struct Loop {
  static constexpr Order order = (constraints & single_block) != 0 ? Order::boiv : requested;
  static constexpr bool ghosts = (constraints & no_ghost) == 0;
  static constexpr bool flat = (constraints & mixed_centring) == 0;

  // A 32 x 8 x 8 tile with a halo of two, or half of that, and a line more so that components fall
  // in different cache sets. On a GPU, what shared memory holds.
  static constexpr int most_points =
      backend::simd_teams ? ((constraints & much_scratch) != 0 ? 1536 : 3072) + simd_lanes : 520;
  static constexpr int fixed_points = backend::simd_teams && order == Order::bovi ? most_points : 0;

  using Range = std::conditional_t<order == Order::boiv, PointRange<Loop>, TileRange<Loop>>;

  // body(range, b) for every block b of the space.
  template <class Body>
  static void outer(const char* label, const IndexSpace& space, const Body& body) {
    if (space.count == 0 || space.box.empty()) return;
    if constexpr (order == Order::boiv) {
      backend::launch(label, point_count(space), PerPoint<Body>{space, body});
    } else {
      const Tiling tiling = tiling_of(space);
      backend::launch_teams(label, space.count * tiling.tiles(), scratch_size(space, tiling),
                            PerTile<Body>{space, tiling, body});
    }
  }

  // body(range, b, result), which passes `result` on to inner_reduce. The host waits for it.
  template <class Reducer, class Body>
  static typename Reducer::Value outer_reduce(const char* label, const IndexSpace& space,
                                              Reducer reducer, const Body& body) {
    static_assert(order == Order::boiv || backend::simd_teams, "a GPU reduces point by point");
    if (space.count == 0 || space.box.empty()) return Reducer::identity;
    if constexpr (order == Order::boiv) {
      return backend::launch_reduce(label, point_count(space), reducer,
                                    PerPoint<Body>{space, body});
    } else {
      const Tiling tiling = tiling_of(space);
      const PerTile<Body> per_tile{space, tiling, body};
      return backend::launch_reduce(
          label, space.count * tiling.tiles(), reducer, [&](std::int64_t n, auto& result) {
            per_tile({host::scratch(scratch_size(space, tiling))}, static_cast<int>(n), result);
          });
    }
  }

  template <class Body>
  struct PerPoint {
    IndexSpace space;
    Body body;

    template <class... Result>
    TUMULT_INLINE void operator()(std::int64_t point, Result&... result) const {
      const auto n = static_cast<unsigned>(point), size = static_cast<unsigned>(space.box.size());
      body(Range{space.box.point(n % size), space.strides}, space.block(static_cast<int>(n / size)),
           result...);
    }
  };

  template <class Body>
  struct PerTile {
    IndexSpace space;
    Tiling tiling;
    Body body;

    template <class... Result>
    TUMULT_INLINE void operator()(const Team& team, int n, Result&... result) const {
      Arena arena{team, tiling.points, space.scratch.values, 0};
      body(Range{tiling.tile(space.box, n % tiling.tiles()), space.strides, &arena},
           space.block(n / tiling.tiles()), result...);
    }
  };

 private:
  static std::int64_t point_count(const IndexSpace& space) {
    const std::int64_t count = std::int64_t{space.count} * space.box.size();
    if (count > UINT32_MAX) throw std::length_error("over 2^32 cells in a pack: set pack_size");
    return count;
  }

  static Tiling tiling_of(const IndexSpace& space) {
    Tiling tiling =
        tile_box(space.box, space.scratch, order == Order::bvoi ? INT32_MAX : most_points);
    tiling.points = max(tiling.points, fixed_points);
    return tiling;
  }

  // With a plane's worth of slack, for sweeps that read past their last point.
  static std::size_t scratch_size(const IndexSpace& space, const Tiling& tiling) {
    const int components = space.scratch.values + (backend::simd_teams ? 1 : 0);
    return space.scratch.values == 0 ? 0 : std::size_t{1} * components * tiling.points;
  }
};

// body(at), or body(k, j, i), for exactly the points of the range.
template <class Range, class Body>
TUMULT_INLINE void inner(const Range& range, const Body& body) {
  if constexpr (std::is_invocable_v<const Body&, int, int, int>) {
    range.for_each([&](const auto& at) { body(at.ijk.z, at.ijk.y, at.ijk.x); });
  } else {
    range.for_each(body);
  }
}

// body(at) for the points at which test(at) holds. It suits a costly body that few points need: the
// test is vectorised, and the body need not be.
template <class Range, class Test, class Body>
TUMULT_INLINE void inner_where(const Range& range, const Test& test, const Body& body) {
  range.for_each_where(test, body);
}

// Whether test(at) holds at any point of the range. The whole team gets the answer.
template <class Range, class Test>
TUMULT_INLINE bool any_of(const Range& range, const Test& test) {
  return range.any(test);
}

// Like inner, for a body that touches only scratch of the range's frame. It may also be called
// for other points of that frame, whose values are then undefined.
template <class Range, class Body>
TUMULT_INLINE void sweep(const Range& range, const Body& body) {
  range.sweep(body);
}

// body(at) for the points of the range whose coordinate along the axis is `index`.
template <int axis, class Range, class Body>
TUMULT_INLINE void inner_on_plane(const Range& range, int index, const Body& body) {
  range.template for_each_on_plane<axis>(index, body);
}

// body(at, accumulator), or body(k, j, i, accumulator), for the points of the range, inside
// outer_reduce.
template <class Range, class T, class Body>
TUMULT_INLINE void inner_reduce(const Range& range, T& result, const Body& body) {
  T accumulator = result;
  if constexpr (std::is_invocable_v<const Body&, int, int, int, T&>) {
    inner(range, [&](int k, int j, int i) { body(k, j, i, accumulator); });
  } else {
    inner(range, [&](const auto& at) { body(at, accumulator); });
  }
  result = accumulator;
}

template <class Reducer>
TUMULT_INLINE void tally(Reducer reducer, Tally* slot, Tally value) {
  if (value != Reducer::identity) backend::combine_atomically(reducer, slot, value);
}

// Combines body(at) over the range into device memory. Nothing waits for the result.
template <class Range, class Reducer, class Body>
TUMULT_INLINE void inner_tally(const Range& range, Reducer reducer, Tally* slot, const Body& body) {
  Tally value = Reducer::identity;
  inner(range, [&](const auto& at) { value = reducer(value, body(at)); });
  tally(reducer, slot, value);
}

// An uninitialised T at every point of the range's frame, until the end of the scope. Read it
// with s(at) and write it with s.set(at, value).
template <class T, class Range>
TUMULT_INLINE auto scratch(const Range& range) {
  return range.template scratch<T>();
}

// Scratch that no point reads at another. In a pencil on a GPU it stays in registers, as does all
// scratch without a halo.
template <class T, class Range>
TUMULT_INLINE auto own_scratch(const Range& range) {
  return range.template scratch<T, true>();
}

// Starts to fetch a value from a GPU's memory. Barriers and branches keep loads from overlapping,
// so without this a thread waits for each in turn.
TUMULT_INLINE void prefetch([[maybe_unused]] const Real& value) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.L2 [%0];" ::"l"(&value));
#endif
}

// The Reals that one T takes, for declaring a ScratchNeed.
template <class... T>
inline constexpr int reals_in = ((sizeof(T) / sizeof(Real)) + ...);  // NOLINT(bugprone-sizeof-*)

}  // namespace tumult
