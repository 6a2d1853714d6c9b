// The fused stage for blocks of one gas.
#include "physics/hydro/cell_update.hpp"

namespace tumult {
namespace {

struct PureStage : StageArguments {
  using Range = Loop<>::Range;

  template <int axis, class Gains>
  TUMULT_INLINE void add_axis(const Range& cells, int b, const FluidBlock& fluid,
                              const IdealGas& gas, Gains& gains) const {
    const auto line = cells.widened<axis, 2, 2>();
    auto fluxes = scratch<Conserved>(line);
    solve_pure_faces<axis, 1>(line, fluid, gas, fluxes);
    on_coarse_sides<axis>(line.template narrowed<axis, 0, 1>(), shape,
                          info[b].surroundings.finer_sides, [&](auto at, Int3 face) {
                            const FluidBlock stored = sides(b);
                            fluxes.set(at, {stored.mass(fluid.ids.front())(face),
                                            stored.momentum.vector(face), stored.energy(face)});
                          });
    add_inflow<axis>(cells, fluxes, stage.dt * info[b].inverse_width[axis], gains);
  }

  TUMULT_INLINE void operator()(const Range& cells, int b) const {
    if (is_troubled(b)) return;
    const FluidBlock now = in(b);
    const int id = now.ids.front();
    const IdealGas gas = gases[id];
    auto gains = scratch<Conserved>(cells);
    add_axis<0>(cells, b, now, gas, gains);
    if (shape.dimensions > 1) add_axis<1>(cells, b, now, gas, gains);
    if (shape.dimensions > 2) add_axis<2>(cells, b, now, gas, gains);

    const FluidBlock first = start(b), next = out(b);
    const BlockView first_mass = first.mass(id), now_mass = now.mass(id), next_mass = next.mass(id);
    const Real3 inverse_width = info[b].inverse_width;
    const Real weight = stage.in_weight;
    inner_tally(cells, Max<Tally>(), &report->pace, [&](auto at) {
      const Conserved gain = gains(at);
      const Real mass = advanced(weight, first_mass(at), now_mass(at), gain.mass);
      const Real3 momentum =
          advanced(weight, first.momentum.vector(at), now.momentum.vector(at), gain.momentum);
      const Real energy = advanced(weight, first.energy(at), now.energy(at), gain.energy);
      next_mass(at) = mass;
      next.momentum.set_vector(at, momentum);
      next.energy(at) = energy;
      const Motion motion = motion_of(mass, momentum, energy);
      return pace_key(mass, motion, gas.modulus_from_u(motion.internal_energy), inverse_width);
    });
  }
};

}  // namespace

void advance_pure(const StageArguments& arguments, const IndexSpace& blocks) {
  Loop<>::outer("hydro stage, one gas",
                blocks.with_scratch({2 * reals_in<Conserved> + pure_face_scratch, 2}),
                PureStage{arguments});
}

}  // namespace tumult
