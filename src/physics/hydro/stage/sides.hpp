// Faces solved one by one. Those on the fine side between levels are solved before the stage, so
// that the coarse block can use their mean in its one pass and never needs correcting afterwards.
#pragma once

#include "physics/hydro/faces/mixed.hpp"
#include "physics/hydro/faces/pure.hpp"
#include "physics/hydro/stage/launch.hpp"

namespace tumult {

using SideLoop = Loop<unconstrained, Order::boiv>;

template <int axis, int reach, bool relaxed>
struct OneFace : StageArguments {
  using Along = Line<axis, reach, 0, SideLoop::Range>;

  FaceTarget target;

  TUMULT_INLINE bool on_side() const { return target.what == FaceTarget::fine_sides; }

  TUMULT_INLINE void set_mass(int b, const Int3& place, int id, Real flux) const {
    if (on_side()) sides.mass(b, id)(place) = flux;
    if (target.what == FaceTarget::mass) target.field(b, id).element(axis)(place) = flux;
  }

  TUMULT_INLINE void set_motion(int b, const Int3& place, const Real3& momentum,
                                Real energy) const {
    if (on_side()) sides.momentum(b).set_vector(place, momentum);
    if (on_side()) sides.energy(b)(place) = energy;
    if (target.what == FaceTarget::momentum)
      target.field(b).element(axis).set_vector(place, momentum);
    if (target.what == FaceTarget::energy) target.field(b).element(axis)(place) = energy;
  }

  TUMULT_INLINE void solve_one_gas(const Along& line, int b, const Int3& place, int gas) const {
    const Shocks<Along> shocks(line, in, b, shape.used(), cures_shocks(),
                               stiffness_of<false>(in, b));
    const PureFaces<false, Along> faces(line, ReconOfReach<reach>(method.recon), in, b, gas);
    shocks.solve(line, faces, [&](auto /*at*/, const FaceFlux& flux) {
      set_motion(b, place, flux.momentum, flux.energy);
      for (const int id : in.fluid.ids[b]) set_mass(b, place, id, id == gas ? flux.mass : 0);
    });
  }

  // A relaxed material's mass, volume and energy, and its history.
  template <class Faces>
  TUMULT_INLINE void carry_portion(const Along& line, int b, const Int3& place, int id,
                                   bool present, Faces& faces) const {
    auto fluxes = scratch<Real3>(line.all());
    const auto found = [&] {
      Real3 value{};
      if (present) inner(line.cells, [&](auto at) { value = fluxes(at); });
      return value;
    };
    if (present) faces.carry_portion(id, in.has_portions(b), fluxes);
    const Real3 carried = found();
    set_mass(b, place, id, carried.x);
    if (!on_side()) return;
    const At<false> face{place, {}};
    portions(Part::sides, b, id).set(face, carried);
    if (!solids.ids.has(id)) return;
    const Solid& solid = solids.models[id];
    for_carried(solid, [&](int c) {
      const auto triple = [&](Part part) {
        return triple_of(solids.history(part, b, id), c, solid);
      };
      if (present) {
        carry_history(
            line, *this, b, id, triple(stage.in), faces.fractions(),
            [&](auto /*at*/) { return carried.x; }, fluxes);
      }
      triple(Part::sides).set(face, found());
    });
  }

  template <class Faces>
  TUMULT_INLINE void solve_any(const Along& line, int b, const Int3& place, IdSet present,
                               Faces& faces) const {
    std::conditional_t<relaxed, Stresses<Along>, NoStresses> stresses(line, *this, b);
    faces.template solve<Conserved<Real>>(
        stresses, [&](const auto& /*states*/, const auto& fluxes) {
          inner(line.cells,
                [&](auto at) { set_motion(b, place, fluxes(at).momentum, fluxes(at).energy); });
        });
    auto fluxes = scratch<Real>(line.all());
    const auto flux = [&](bool flows = true) {
      Real value = 0;
      if (flows) inner(line.cells, [&](auto at) { value = fluxes(at); });
      return value;
    };
    for (const int id : in.fluid.ids[b]) {
      if constexpr (relaxed) {
        carry_portion(line, b, place, id, present.has(id), faces);
      } else {
        if (present.has(id)) faces.carry_mass(id, fluxes);
        set_mass(b, place, id, flux(present.has(id)));
      }
    }
    if (!on_side()) return;
    for (const StateVariable& variable : advected) {
      faces.carry_advected(variable, fluxes);
      view(variable.field, Part::sides, b)(place) = flux();
    }
  }

  // A fine side is listed as twice its block, plus 1 if it is the high one.
  TUMULT_INLINE void operator()(SideLoop::Range above, int listed) const {
    const int b = on_side() ? listed / 2 : listed;
    if (on_side()) above.cell[axis] = listed % 2 * shape.cells[axis];
    const Int3 place =
        on_side() ? Int3{shape.side_offset(2 * axis + listed % 2, above.cell), 0, 0} : above.cell;
    if (is_plain(b)) {
      const Conserved<Real> flux = stored_flux(solved_faces(b).element(axis), above.cell);
      set_mass(b, place, in.fluid.ids[b].front(), flux.mass);
      return set_motion(b, place, flux.momentum, flux.energy);
    }
    const Along line{above};
    const IdSet present = ids_on(line.all(), in.fluid(b));
    if constexpr (reach == 2 && !relaxed) {
      if (specialised && present.size() == 1 && in.inline_ids.has(present.front()) &&
          !is_troubled(b))
        return solve_one_gas(line, b, place, present.front());
    }
    const auto solve = [&](auto& faces) { solve_any(line, b, place, present, faces); };
    if constexpr (relaxed) {
      with_mixed_faces<RelaxedCells>(line, *this, b, present, solve);
    } else {
      with_mixed_faces<MixedCells>(line, *this, b, present, solve);
    }
  }
};

template <int axis, int reach, bool relaxed>
void solve_axis(const OneFace<axis, reach, relaxed>& kernel, const Mesh& mesh) {
  if (kernel.on_side()) {
    IndexSpace plane = mesh.space(mesh.fine_sides(axis));
    plane.box.hi[axis] = 1;
    const backend::Lane lane(mesh.shape().dimensions > 1 ? axis : -1);
    return SideLoop::outer("hydro faces", plane, kernel);
  }
  for (const Partition& blocks : mesh.partitions()) {
    IndexSpace faces = mesh.space(blocks.all);
    ++faces.box.hi[axis];
    if (axis < mesh.shape().dimensions) SideLoop::outer("hydro faces", faces, kernel);
  }
}

template <int reach, bool relaxed>
void solve_faces(const StageArguments& arguments, const FaceTarget& target, const Mesh& mesh) {
  solve_axis(OneFace<0, reach, relaxed>{arguments, target}, mesh);
  solve_axis(OneFace<1, reach, relaxed>{arguments, target}, mesh);
  solve_axis(OneFace<2, reach, relaxed>{arguments, target}, mesh);
}

}  // namespace tumult
