// The fused stage for blocks of several gases, and for those that fall back to first order.
#include "physics/hydro/launch_stage.hpp"

namespace tumult {
namespace {

struct GasTotals {
  Real density, gas_constant;  // as in GasSums
  Real most_mass, main;        // the material of which there is most, and its id
};

// Where each gas's new mass waits while traces are handed over: for a pair in scratch, and
// otherwise in the stage's output. `masses(id, slot)` is read and set as scratch is.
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

struct MixedStage : StageArguments {
  static constexpr int reach = 2, teams_per_processor = 5;

  bool only_troubled;

  TUMULT_INLINE bool skips(int b) const { return only_troubled && !is_troubled(b); }

  template <class Line>
  TUMULT_INLINE static void prefetch_closure(const Line& /*line*/, int /*b*/) {}

  // Each gas's gain is summed in its output array.
  template <int axis, class Range, class Fluxes>
  TUMULT_INLINE void add_mass(const Range& cells, int b, int id, Fluxes& fluxes) const {
    on_coarse_sides<axis>(cells.template widened<axis, 2, 2>().template narrowed<axis, 0, 1>(),
                          shape, info[b].surroundings.finer_sides,
                          [&](auto at, Int3 face) { fluxes.set(at, sides.mass(b, id)(face)); });
    const Real dt_over_width = stage.dt * info[b].inverse_width[axis];
    const BlockView gain = out.mass(b, id);
    inner(cells, [&](auto at) {
      gain(at) = with_inflow<axis>(axis == 0 ? 0 : gain(at), dt_over_width, fluxes(at),
                                   fluxes(shift<axis, 1>(at)));
    });
  }

  template <int axis, class Range, class Fluxes, class Gains>
  TUMULT_INLINE void add_motion(const Range& cells, int b, Fluxes& fluxes, Gains& gains) const {
    on_coarse_sides<axis>(
        cells.template widened<axis, 2, 2>().template narrowed<axis, 0, 1>(), shape,
        info[b].surroundings.finer_sides, [&](auto at, Int3 face) {
          fluxes.set(at, {0, sides.momentum(b).vector(face), sides.energy(b)(face)});
        });
    add_inflow<axis>(cells, fluxes, stage.dt * info[b].inverse_width[axis], gains);
  }

  template <int axis, class Range, class Gains>
  TUMULT_INLINE void add_one(const Range& cells, const FluidBlock& fluid, Gains& gains) const {
    const auto line = cells.template widened<axis, 2, 2>();
    auto carried = scratch<Real>(line);
    auto fluxes = scratch<Conserved>(line);
    solve_pure_faces<axis, 1>(line, fluid, gases[fluid.ids.front()], fluxes);
    sweep(line.template narrowed<axis, 0, 1>(), [&](auto at) { carried.set(at, fluxes(at).mass); });
    add_motion<axis>(cells, fluid.block, fluxes, gains);
    add_mass<axis>(cells, fluid.block, fluid.ids.front(), carried);
  }

  template <int axis, bool pair, class Range, class Gains>
  TUMULT_INLINE void add_several(const Range& cells, const FluidBlock& fluid, Gains& gains) const {
    const int b = fluid.block;
    auto line = cells.template widened<axis, 2, 2>();
    const MixedBlock block{fluid, gases, static_cast<Real>(stage.step) * info[b].inverse_width,
                           is_troubled(b) ? troubled(b) : BlockView{}};
    MixedFaces<axis, 1, decltype(line), pair> solver(line, block);
    {
      auto fluxes = scratch<Conserved>(line);
      solver.solve(fluxes);
      add_motion<axis>(cells, b, fluxes, gains);
    }
    auto carried = scratch<Real>(line);
    for_each_gas<pair>(fluid.ids, [&](int id, auto slot) {
      solver.carry(id, carried, slot);
      add_mass<axis>(cells, b, id, carried);
    });
  }

  template <int axis, class Range, class Gains>
  TUMULT_INLINE void add_axis(const Range& cells, int b, Gains& gains) const {
    const auto line = cells.template widened<axis, 2, 2>();
    FluidBlock fluid = in(b);
    fluid.ids = ids_on(line, fluid.ids, [&](int id) {
      return [mass = fluid.mass(id)](auto at) { return mass(at) != 0; };
    });
    if (fluid.ids.size() == 1 && !is_troubled(b)) {
      add_one<axis>(cells, fluid, gains);
    } else if (fluid.ids.size() == 2) {
      add_several<axis, true>(cells, fluid, gains);
    } else {
      add_several<axis, false>(cells, fluid, gains);
    }
    if (axis > 0 && (info[b].surroundings.finer_sides >> 2 * axis & 3) == 0) return;
    for (const int id : in.ids[b] - fluid.ids) {
      auto nothing = scratch<Real>(line);
      sweep(line, [&](auto at) { nothing.set(at, 0); });
      add_mass<axis>(cells, b, id, nothing);
    }
  }

  // Advances the masses. Those below the thresholds go to the cell's main material.
  template <bool pair, class Range, class Censuses>
  TUMULT_INLINE void advance_masses(const Range& cells, int b, Censuses& census) const {
    NewMasses<pair, Range> masses(cells, out(b));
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
      const BlockView first = start.mass(b, id), now = in.mass(b, id), gain = out.mass(b, id);
      const Real gas_constant = gases[id].gas_constant, label = static_cast<Real>(id);
      inner(cells, [&](auto at) {
        const Real mass = advanced(weight, first(at), now(at), gain(at));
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
  template <class Range, class Censuses>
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

  template <class Range, class Gains>
  TUMULT_INLINE void finish(const Range& cells, int b, const Gains& gains) const {
    advance_motion(cells, *this, b, gains);
    auto census = scratch<Census>(cells);
    if (in.ids[b].size() == 2) {
      advance_masses<true>(cells, b, census);
    } else {
      advance_masses<false>(cells, b, census);
    }
    if (is_troubled(b)) apply_floor(cells, b, census);
    const FluidBlock next = out(b);
    const Real3 inverse_width = info[b].inverse_width;
    inner_tally(cells, Max<Tally>(), &report->pace, [&](auto at) {
      return census(at).pace(next.momentum.vector(at), next.energy(at), inverse_width);
    });
  }
};

}  // namespace

void advance_mixed(const StageArguments& arguments, const IndexSpace& blocks, bool only_troubled) {
  constexpr int scratch_values = reals_in<Conserved> + mixed_face_scratch;
  launch_stage("hydro stage, mixed",
               blocks.with_scratch({.values = scratch_values, .halo = 2, .own = mixed_own_scratch}),
               MixedStage{arguments, only_troubled});
}

}  // namespace tumult
