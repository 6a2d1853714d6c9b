// The fluxes on the fine side of faces between levels. They are solved before the stage, so that
// the coarse block can use their mean in its one pass and never needs correcting afterwards.
#include "physics/hydro/faces.hpp"
#include "physics/hydro/kernels.hpp"

namespace tumult {
namespace {

using SideLoop = Loop<unconstrained, Order::boiv>;

template <int axis>
struct FineSide : StageArguments {
  TUMULT_INLINE void operator()(SideLoop::Range cell, int listed) const {
    const int b = listed / 2, high = listed % 2;
    cell.cell[axis] = high * shape.cells[axis];
    const Int3 face{shape.side_offset(2 * axis + high, cell.cell), 0, 0};
    auto line = cell.widened<axis, 2, 1>();
    const FluidBlock fluid = in(b), stored = sides(b);
    auto fluxes = scratch<Conserved>(line);
    if (fluid.ids.size() == 1 && !is_troubled(b)) {
      solve_pure_faces<axis, 0>(line, fluid, gases[fluid.ids.front()], fluxes);
      inner(cell, [&](auto at) { stored.mass(fluid.ids.front())(face) = fluxes(at).mass; });
    } else {
      const MixedBlock block{fluid, gases, static_cast<Real>(stage.step) * info[b].inverse_width,
                             is_troubled(b) ? troubled(b) : BlockView{}};
      MixedFaces<axis, 0, decltype(line)> solver(line, block);
      solver.solve(fluxes);
      auto carried = scratch<Real>(line);
      for (const int id : fluid.ids) {
        solver.carry(id, carried);
        inner(cell, [&](auto at) { stored.mass(id)(face) = carried(at); });
      }
    }
    inner(cell, [&](auto at) {
      stored.momentum.set_vector(face, fluxes(at).momentum);
      stored.energy(face) = fluxes(at).energy;
    });
  }
};

template <int axis>
void solve_axis(const StageArguments& arguments, const Mesh& mesh) {
  IndexSpace plane = mesh.space(mesh.fine_sides(axis));
  plane.box.hi[axis] = 1;
  SideLoop::outer("hydro fluxes between levels", plane, FineSide<axis>{arguments});
}

}  // namespace

void solve_fine_sides(const StageArguments& arguments, const Mesh& mesh) {
  solve_axis<0>(arguments, mesh);
  solve_axis<1>(arguments, mesh);
  solve_axis<2>(arguments, mesh);
}

}  // namespace tumult
