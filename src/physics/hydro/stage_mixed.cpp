// The fused stage for blocks of any number of gases, and for those that fall back to first order.
#include "physics/hydro/cell_update.hpp"

namespace tumult {
namespace {

struct Handover {
  Real density, gas_constant;  // as in GasSums
  Real most_mass, main;        // the material of which there is most, and its id
};

struct MixedStage : StageArguments {
  using Range = Loop<>::Range;
  bool only_troubled;

  // The materials' gains are summed in their output arrays.
  template <int axis, class Gains>
  TUMULT_INLINE void add_axis(const Range& cells, int b, const MixedBlock& block,
                              Gains& gains) const {
    auto line = cells.widened<axis, 2, 2>();
    const auto faces = line.template narrowed<axis, 0, 1>();
    const unsigned finer_sides = info[b].surroundings.finer_sides;
    const Real dt_over_width = stage.dt * info[b].inverse_width[axis];
    MixedFaces<axis, 1, decltype(line)> solver(line, block);
    {
      auto fluxes = scratch<Conserved>(line);
      solver.solve(fluxes);
      on_coarse_sides<axis>(faces, shape, finer_sides, [&](auto at, Int3 face) {
        fluxes.set(at, {0, sides.momentum(b).vector(face), sides.energy(b)(face)});
      });
      add_inflow<axis>(cells, fluxes, dt_over_width, gains);
    }
    auto fluxes = scratch<Real>(line);
    for (const int id : block.fluid.ids) {
      solver.carry(id, fluxes);
      on_coarse_sides<axis>(faces, shape, finer_sides,
                            [&](auto at, Int3 face) { fluxes.set(at, sides.mass(b, id)(face)); });
      const BlockView gain = out.mass(b, id);
      inner(cells, [&](auto at) {
        gain(at) =
            with_inflow<axis>(gain(at), dt_over_width, fluxes(at), fluxes(shift<axis, 1>(at)));
      });
    }
  }

  // Advances the masses. Those below the thresholds go to the cell's main material.
  template <class Censuses>
  TUMULT_INLINE void advance_masses(const Range& cells, int b, Censuses& census) const {
    auto totals = scratch<Handover>(cells);
    auto handed = scratch<Real>(cells);
    sweep(cells, [&](auto at) {
      totals.set(at, {});
      handed.set(at, 0);
      census.set(at, {});
    });
    const IdSet ids = in.ids[b];
    const Real weight = stage.in_weight, least_mass = least_mass_fraction,
               least_volume = least_volume_fraction;
    const double quanta = info[b].geometry.volume({}) / mass_quantum;
    for (const int id : ids) {
      const BlockView first = start.mass(b, id), now = in.mass(b, id), next = out.mass(b, id);
      const Real gas_constant = gases[id].gas_constant, label = static_cast<Real>(id);
      inner(cells, [&](auto at) {
        const Real mass = next(at) = advanced(weight, first(at), now(at), next(at));
        const Handover sum = totals(at);
        totals.set(at, {sum.density + mass, sum.gas_constant + mass * gas_constant,
                        max(mass, sum.most_mass), mass > sum.most_mass ? label : sum.main});
      });
    }
    for (const int id : ids) {
      const BlockView next = out.mass(b, id);
      const Real gas_constant = gases[id].gas_constant, label = static_cast<Real>(id);
      inner_tally(cells, Sum<Tally>(), &report->traces[id], [&](auto at) {
        const Handover sum = totals(at);
        const Real mass = next(at), share = mass * gas_constant;
        const bool keep =
            both(mass > least_mass * sum.density, share > least_volume * sum.gas_constant);
        const bool harmless =
            both(mass >= -negligible * sum.density, share >= -negligible * sum.gas_constant);
        const Real trace = both(both(!keep, harmless), label != sum.main) ? mass : 0;
        next(at) = mass - trace;
        handed.set(at, handed(at) + trace);
        return in_quanta(trace * quanta);
      });
    }
    for (const int id : ids) {
      const BlockView next = out.mass(b, id);
      const IdealGas gas = gases[id];
      inner_tally(cells, Sum<Tally>(), &report->traces[id], [&](auto at) {
        const Real offered = handed(at),
                   gain = totals(at).main == static_cast<Real>(id) ? offered : 0;
        const Real mass = next(at) += gain;
        census.set(at, census(at).with(gas, mass));
        return -in_quanta(gain * quanta);
      });
    }
  }

  // A troubled cell whose internal energy has drowned in the kinetic gets the least that shows.
  template <class Censuses>
  TUMULT_INLINE void apply_floor(const Range& cells, int b, const Censuses& census) const {
    const FluidBlock next = out(b);
    const BlockView marks = troubled(b);
    const double quanta = info[b].geometry.volume({}) / energy_quantum;
    inner_tally(cells, Sum<Tally>(), &report->floor_energy, [&](auto at) {
      const Real total = next.energy(at), floor = resolved * total;
      const Real u =
          motion_of(census(at).sums.density, next.momentum.vector(at), total).internal_energy;
      if (!(marks(at) > 0 && u < floor && u > -4 * floor)) return Tally{0};
      next.energy(at) += floor - u;
      return in_quanta((next.energy(at) - total) * quanta);
    });
  }

  TUMULT_INLINE void operator()(const Range& cells, int b) const {
    const bool in_trouble = is_troubled(b);
    if (only_troubled && !in_trouble) return;
    const Real3 inverse_width = info[b].inverse_width;
    const MixedBlock block{in(b), gases, static_cast<Real>(stage.step) * inverse_width,
                           in_trouble ? troubled(b) : BlockView{}};
    auto gains = scratch<Conserved>(cells);
    add_axis<0>(cells, b, block, gains);
    if (shape.dimensions > 1) add_axis<1>(cells, b, block, gains);
    if (shape.dimensions > 2) add_axis<2>(cells, b, block, gains);

    advance_motion(cells, *this, b, gains);
    const FluidBlock next = out(b);
    auto census = scratch<Census>(cells);
    advance_masses(cells, b, census);
    if (in_trouble) apply_floor(cells, b, census);
    inner_tally(cells, Max<Tally>(), &report->pace, [&](auto at) {
      return census(at).pace(next.momentum.vector(at), next.energy(at), inverse_width);
    });
  }
};

}  // namespace

void advance_mixed(const StageArguments& arguments, const IndexSpace& blocks, bool only_troubled) {
  Loop<>::outer("hydro stage, mixed",
                blocks.with_scratch({2 * reals_in<Conserved> + mixed_face_scratch, 2}),
                MixedStage{arguments, only_troubled});
}

}  // namespace tumult
