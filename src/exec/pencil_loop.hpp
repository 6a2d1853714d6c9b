// A loop for heavy stencils along one axis. A thread has one point, and reads the results of its
// neighbours from shared memory instead of working them out again. Only scratch of the body's own
// launch lasts, so a kernel for several axes is launched for each.
#pragma once

#include "exec/loops.hpp"
#include "exec/pencil_range.hpp"

namespace tumult {

template <int axis>
struct PencilLoop {
  using Range = PencilRange<axis>;

  // body(range, b) for every block b of the space.
  template <class Body>
  static void outer(const char* label, IndexSpace space, const Body& body) {
    if (space.count == 0 || space.box.empty()) return;
    const Pencils cut = cut_into_pencils(space.box.extent(), axis, space.scratch.halo);
    if (thread_for_each_point) space.scratch.values -= space.scratch.own;
    backend::launch_teams(label, space.count * cut.pieces * cut.bundles,
                          std::size_t{1} * space.scratch.values * Pencils::points,
                          PerPencil<Body>{space, cut, body});
  }

  template <class Body>
  struct PerPencil {
    static constexpr int team_size = Pencils::points;

    IndexSpace space;
    Pencils cut;
    Body body;

    TUMULT_INLINE void operator()(const Team& team, int n) const {
      const int bundle = n % cut.bundles, piece = n / cut.bundles;
      Pencil<axis> pencil{{team, Pencils::points, space.scratch.values, 0},
                          space.box,
                          cut,
                          piece % cut.pieces * cut.length,
                          bundle * cut.lines};
      pencil.turn_to(team.rank());
      body(Range{&pencil, space.strides}, space.block(piece / cut.pieces));
    }
  };
};

}  // namespace tumult
