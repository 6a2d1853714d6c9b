// The fluxes on the fine side of faces between levels. They are solved before the stage, so that
// the coarse block can use their mean in its one pass and never needs correcting afterwards.
#include "physics/hydro/faces.hpp"
#include "physics/hydro/kernels.hpp"

namespace tumult {
namespace {

using SideLoop = Loop<unconstrained, Order::boiv>;

template <int axis>
struct FineSide : StageArguments {
  FaceTarget target;

  TUMULT_INLINE void operator()(SideLoop::Range cell, int listed) const {
    const TargetFace<axis> face(*this, target, listed, cell.cell);
    const int b = face.block;
    auto line = cell.widened<axis, 2, 1>();
    const FluidBlock fluid = in(b);
    auto fluxes = scratch<Conserved>(line);
    if (fluid.ids.size() == 1 && !is_troubled(b)) {
      solve_pure_faces<axis, 0>(line, fluid, gases[fluid.ids.front()], fluxes);
      inner(cell, [&](auto at) { face.set_mass(fluid.ids.front(), fluxes(at).mass); });
    } else {
      const MixedBlock block{fluid, gases, static_cast<Real>(stage.step) * info[b].inverse_width,
                             is_troubled(b) ? troubled(b) : BlockView{}};
      MixedFaces<axis, 0, decltype(line)> solver(line, block);
      solver.solve(fluxes);
      auto carried = scratch<Real>(line);
      for (const int id : fluid.ids) {
        solver.carry(id, carried);
        inner(cell, [&](auto at) { face.set_mass(id, carried(at)); });
      }
    }
    inner(cell, [&](auto at) { face.set_motion(fluxes(at).momentum, fluxes(at).energy); });
  }
};

template <int axis>
void solve_axis(const StageArguments& arguments, const FaceTarget& target, const Mesh& mesh) {
  target.for_each_space(mesh, axis, [&](const IndexSpace& faces) {
    SideLoop::outer("hydro faces", faces, FineSide<axis>{arguments, target});
  });
}

}  // namespace

void solve_faces(const StageArguments& arguments, const FaceTarget& target, const Mesh& mesh) {
  solve_axis<0>(arguments, target, mesh);
  solve_axis<1>(arguments, target, mesh);
  solve_axis<2>(arguments, target, mesh);
}

}  // namespace tumult
