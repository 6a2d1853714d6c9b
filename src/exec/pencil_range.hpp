// The range of a PencilLoop: a bundle of lines along one axis, with a thread for each point of the
// lines and their halos.
#pragma once

#include "exec/index_space.hpp"
#include "exec/point_range.hpp"
#include "exec/team_scratch.hpp"

namespace tumult {

// On a CPU, the threads of a team take the points in turn.
#ifdef TUMULT_SEPARATE_DEVICE
inline constexpr bool thread_for_each_point = true;
#else
inline constexpr bool thread_for_each_point = false;
#endif

// A team's pencil, and the point of it that the thread has in hand.
template <int axis>
struct Pencil {
  Arena arena;
  Box box;
  Pencils cut;
  int first, first_line;

  int slot = 0;
  int place = 0, length = 0;  // along its line, from the first cell; and the cells of that line
  Int3 cell{};

  // Neighbouring threads take neighbours in x.
  TUMULT_INLINE int stride() const { return axis == 0 ? 1 : cut.lines; }

  TUMULT_INLINE void turn_to(int point) {
    constexpr int near = axis == 0 ? 1 : 0, far = axis == 2 ? 1 : 2;
    const auto n = static_cast<unsigned>(point);
    const unsigned row = axis == 0 ? cut.length + 2 * cut.halo : cut.lines;
    const int in_bundle = static_cast<int>(axis == 0 ? n / row : n % row);
    const unsigned line = first_line + in_bundle, across = box.extent()[near];
    slot = point;
    place = static_cast<int>(axis == 0 ? n % row : n / row) - cut.halo;
    cell = box.lo + (first + place) * unit(axis) + static_cast<int>(line % across) * unit(near) +
           static_cast<int>(line / across) * unit(far);
    const bool exists = in_bundle < cut.lines && cell[far] < box.hi[far];
    length = exists ? min(cut.length, box.extent()[axis] - first) : INT32_MIN / 2;
  }
};

template <int axis, class Frame = NoHalo, class Reach = Frame>
struct PencilRange {
  static constexpr bool vectorised = false;

  struct Places {
    const Pencil<axis>* pencil;

    TUMULT_INLINE bool fit(std::ptrdiff_t /*points*/) const {
      constexpr Box halo = Frame::offsets();
      return max(-halo.lo[axis], halo.hi[axis] - 1) <= pencil->cut.halo;
    }
    template <int dx, int dy, int dz>
    TUMULT_INLINE int offset(const At<true, dx, dy, dz>& /*at*/) const {
      constexpr int step = dx + dy + dz;
      static_assert(Int3{dx, dy, dz} == step * unit(axis), "outside the pencil");
      return pencil->slot + step * pencil->stride();
    }
  };

  Pencil<axis>* pencil;
  Int3 strides;

  template <int along, int low, int high>
  TUMULT_INLINE auto widened() const {
    static_assert(along == axis, "a pencil has a halo along its own axis only");
    return PencilRange<axis, typename Reach::template With<axis, low, high>>{pencil, strides};
  }

  template <int along, int low, int high>
  TUMULT_INLINE auto narrowed() const {
    using Narrow = typename Reach::template With<along, low, high>;
    static_assert(Narrow::template fits<Frame>);
    return PencilRange<axis, Frame, Narrow>{pencil, strides};
  }

  TUMULT_INLINE void barrier() const { pencil->arena.team.barrier(); }

  template <class T, bool own = std::is_same_v<Frame, NoHalo>>
  TUMULT_INLINE auto scratch() const {
    if constexpr (own && thread_for_each_point) {
      return PointScratch<T, NoHalo>{};
    } else {
      return TeamScratch<T, Places, Pencils::points>{&pencil->arena, {pencil}};
    }
  }

  template <class Body>
  TUMULT_INLINE void for_each(const Body& body) const {
    if constexpr (thread_for_each_point) {
      visit(body);
    } else {
      const Team& team = pencil->arena.team;
      for (int point = team.rank(); point < Pencils::points; point += team.size()) {
        pencil->turn_to(point);
        visit(body);
      }
    }
  }

  template <class Body>
  TUMULT_INLINE void sweep(const Body& body) const {
    for_each(body);
  }

  template <int normal, class Body>
  TUMULT_INLINE void for_each_on_plane(int index, const Body& body) const {
    for_each([&](const auto& at) {
      if (at.ijk[normal] == index) body(at);
    });
  }

  template <class Test, class Body>
  TUMULT_INLINE void for_each_where(const Test& test, const Body& body) const {
    for_each([&](const auto& at) {
      if (test(at)) body(at);
    });
  }

  template <class Test>
  TUMULT_INLINE bool any(const Test& test) const {
    bool found = false;
    for_each([&](const auto& at) { found = found || test(at); });
    return pencil->arena.team.any(found);
  }

 private:
  template <class Body>
  TUMULT_INLINE void visit(const Body& body) const {
    constexpr Box halo = Reach::offsets();
    if (pencil->place >= halo.lo[axis] && pencil->place < pencil->length + halo.hi[axis] - 1)
      body(At<true>{pencil->cell, strides});
  }
};

}  // namespace tumult
