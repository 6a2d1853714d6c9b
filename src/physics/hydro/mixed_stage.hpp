// The fused stage for blocks of several gases, and for those that fall back to first order.
#pragma once

#include "physics/hydro/cell_update.hpp"

namespace tumult {

struct GasTotals {
  Real density, gas_constant;  // as in GasSums
  Real most_mass, main;        // the material of which there is most, and its id
};

// Where each gas's gain is summed, and then its new mass: for a pair in scratch, and otherwise in
// the stage's output. `masses(id, slot)` is read and set as scratch is.
template <bool pair, class Range>
struct NewMasses {
  struct InField {
    BlockView view;

    template <class Index>
    TUMULT_INLINE Real operator()(const Index& at) const {
      return view(at);
    }
    template <class Index>
    TUMULT_INLINE void set(const Index& at, Real value) const {
      view(at) = value;
    }
  };

  TUMULT_INLINE NewMasses(const Range& /*cells*/, const FluidBlock& fluid) : out(fluid) {}
  TUMULT_INLINE InField operator()(int id, int /*slot*/) const { return {out.mass(id)}; }

  FluidBlock out;
};

template <class Range>
struct NewMasses<true, Range> {
  TUMULT_INLINE NewMasses(const Range& cells, const FluidBlock& /*fluid*/)
      : first(scratch<Real>(cells)), second(scratch<Real>(cells)) {}
  TUMULT_INLINE auto& operator()(int /*id*/, int slot) { return slot == 0 ? first : second; }

  decltype(scratch<Real>(std::declval<Range>())) first, second;
};

template <bool pair>
struct MixedStage : StageArguments {
  using Range = Loop<>::Range;
  using Masses = NewMasses<pair, Range>;
  static constexpr int teams_per_processor = 3;
  static constexpr int scratch_values =
      2 * reals_in<Conserved> + mixed_face_scratch<pair> + (pair ? 2 : 0);

  bool only_troubled;

  template <int axis, class Gains>
  TUMULT_INLINE void add_axis(const Range& cells, int b, const MixedBlock& block, Gains& gains,
                              Masses& masses) const {
    auto line = cells.widened<axis, 2, 2>();
    const auto faces = line.template narrowed<axis, 0, 1>();
    const unsigned finer_sides = info[b].surroundings.finer_sides;
    const Real dt_over_width = stage.dt * info[b].inverse_width[axis];
    MixedFaces<axis, 1, decltype(line), pair> solver(line, block);
    {
      auto fluxes = scratch<Conserved>(line);
      solver.solve(fluxes);
      on_coarse_sides<axis>(faces, shape, finer_sides, [&](auto at, Int3 face) {
        fluxes.set(at, {0, sides.momentum(b).vector(face), sides.energy(b)(face)});
      });
      add_inflow<axis>(cells, fluxes, dt_over_width, gains);
    }
    auto fluxes = scratch<Real>(line);
    for_each_gas<pair>(block.fluid.ids, [&](int id, auto slot) {
      solver.carry(id, fluxes, slot);
      on_coarse_sides<axis>(faces, shape, finer_sides,
                            [&](auto at, Int3 face) { fluxes.set(at, sides.mass(b, id)(face)); });
      auto&& gain = masses(id, slot);
      inner(cells, [&](auto at) {
        gain.set(at, with_inflow<axis>(axis == 0 ? 0 : gain(at), dt_over_width, fluxes(at),
                                       fluxes(shift<axis, 1>(at))));
      });
    });
  }

  // Advances the masses. Those below the thresholds go to the cell's main material.
  template <class Censuses>
  TUMULT_INLINE void advance_masses(const Range& cells, int b, Masses& masses,
                                    Censuses& census) const {
    auto totals = scratch<GasTotals>(cells);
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
    for_each_gas<pair>(ids, [&](int id, auto slot) {
      auto&& next = masses(id, slot);
      const BlockView first = start.mass(b, id), now = in.mass(b, id);
      const Real gas_constant = gases[id].gas_constant, label = static_cast<Real>(id);
      inner(cells, [&](auto at) {
        const Real mass = advanced(weight, first(at), now(at), next(at));
        next.set(at, mass);
        const GasTotals sum = totals(at);
        totals.set(at, {sum.density + mass, sum.gas_constant + mass * gas_constant,
                        max(mass, sum.most_mass), mass > sum.most_mass ? label : sum.main});
      });
    });
    for_each_gas<pair>(ids, [&](int id, auto slot) {
      auto&& next = masses(id, slot);
      const Real gas_constant = gases[id].gas_constant, label = static_cast<Real>(id);
      inner_tally(cells, Sum<Tally>(), &report->traces[id], [&](auto at) {
        const GasTotals sum = totals(at);
        const Real mass = next(at), share = mass * gas_constant;
        const bool keep =
            both(mass > least_mass * sum.density, share > least_volume * sum.gas_constant);
        const bool harmless =
            both(mass >= -negligible * sum.density, share >= -negligible * sum.gas_constant);
        const Real trace = both(both(!keep, harmless), label != sum.main) ? mass : 0;
        next.set(at, mass - trace);
        handed.set(at, handed(at) + trace);
        return in_quanta(trace * quanta);
      });
    });
    for_each_gas<pair>(ids, [&](int id, auto slot) {
      auto&& next = masses(id, slot);
      const BlockView result = out.mass(b, id);
      const IdealGas gas = gases[id];
      inner_tally(cells, Sum<Tally>(), &report->traces[id], [&](auto at) {
        const Real offered = handed(at),
                   gain = totals(at).main == static_cast<Real>(id) ? offered : 0;
        const Real mass = result(at) = next(at) + gain;
        census.set(at, census(at).with(gas, mass));
        return -in_quanta(gain * quanta);
      });
    });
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
    Masses masses(cells, out(b));
    add_axis<0>(cells, b, block, gains, masses);
    if (shape.dimensions > 1) add_axis<1>(cells, b, block, gains, masses);
    if (shape.dimensions > 2) add_axis<2>(cells, b, block, gains, masses);

    advance_motion(cells, *this, b, gains);
    const FluidBlock next = out(b);
    auto census = scratch<Census>(cells);
    advance_masses(cells, b, masses, census);
    if (in_trouble) apply_floor(cells, b, census);
    inner_tally(cells, Max<Tally>(), &report->pace, [&](auto at) {
      return census(at).pace(next.momentum.vector(at), next.energy(at), inverse_width);
    });
  }
};

}  // namespace tumult
