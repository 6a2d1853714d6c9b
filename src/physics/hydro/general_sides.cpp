// As fine_sides.cpp, for the general scheme.
#include "physics/hydro/general_faces.hpp"

namespace tumult {
namespace {

using SideLoop = Loop<unconstrained, Order::boiv>;

template <int axis, int reach>
struct GeneralSide : GeneralArguments {
  FaceTarget target;

  TUMULT_INLINE void operator()(SideLoop::Range cell, int listed) const {
    const TargetFace<axis> face(*this, target, listed, cell.cell);
    const int b = face.block;
    auto line = cell.widened<axis, reach, reach - 1>();
    GeneralFaces<axis, reach, 0, decltype(line)> solver(line, *this, b, in.ids[b]);
    auto fluxes = scratch<Conserved>(line);
    auto carried = scratch<Real>(line);
    const auto store = [&](const BlockView& side) {
      inner(cell, [&](auto at) { side(face.place) = carried(at); });
    };
    solver.solve(fluxes);
    inner(cell, [&](auto at) { face.set_motion(fluxes(at).momentum, fluxes(at).energy); });
    for (const int id : in.ids[b]) {
      solver.carry(id, carried);
      inner(cell, [&](auto at) { face.set_mass(id, carried(at)); });
      if (closure != Closure::pressure || !face.on_side()) continue;
      solver.carry_its_volume(id, carried);
      store(view(closed.fraction, Part::sides, b, id));
    }
    for (int n = 0; n < rider_count && face.on_side(); ++n) {
      solver.carry(riders[n], carried);
      store(view(riders[n].field, Part::sides, b));
    }
  }
};

template <int axis, int reach>
void solve_axis(const GeneralArguments& arguments, const FaceTarget& target, const Mesh& mesh) {
  target.for_each_space(mesh, axis, [&](const IndexSpace& faces) {
    SideLoop::outer("hydro faces", faces, GeneralSide<axis, reach>{arguments, target});
  });
}

}  // namespace

template <int reach>
void solve_general_faces(const GeneralArguments& arguments, const FaceTarget& target,
                         const Mesh& mesh) {
  solve_axis<0, reach>(arguments, target, mesh);
  solve_axis<1, reach>(arguments, target, mesh);
  solve_axis<2, reach>(arguments, target, mesh);
}

template void solve_general_faces<2>(const GeneralArguments&, const FaceTarget&, const Mesh&);
template void solve_general_faces<3>(const GeneralArguments&, const FaceTarget&, const Mesh&);

}  // namespace tumult
