// Closing the cells that a stage of the general scheme has left: traces are handed over, and every
// cell gets its volume fractions, energies, pressure, modulus and temperature.
#include "matter/closure/close.hpp"

#include "exec/loops.hpp"
#include "matter/closure/one_pressure.hpp"
#include "physics/common/closure.hpp"
#include "physics/hydro/cell_update.hpp"
#include "physics/hydro/general.hpp"

namespace tumult {
namespace {

using Cells = Loop<no_ghost>;

struct Handover {
  Real density, least_mass, most_mass, main;  // the last is an id
  Real handed, volume;
};

struct Closer : GeneralArguments {
  ClosureCall call;

  // A material's volume is judged by its own density at the start of the stage, unless it is
  // evolved. Then both thresholds apply to the volume: however light a trace is, the energy in its
  // volume would jolt the pressure.
  template <class Totals>
  TUMULT_INLINE void hand_over_traces(const Cells::Range& cells, int b, Totals& totals) const {
    const Geometry& geometry = info[b].geometry;
    const bool evolved = closure == Closure::pressure;
    const auto quanta = [&](auto at, Real mass) {
      return in_quanta(mass * (geometry.volume(at.ijk) / mass_quantum));
    };
    for (const int id : in.ids[b]) {
      const BlockView mass = out.mass(b, id), mass_before = in.mass(b, id);
      const BlockView fraction = view(closed.fraction, evolved ? stage.out : stage.in, b, id);
      inner_tally(cells, Sum<Tally>(), &report->traces[id], [&](auto at) {
        Handover sum = totals(at);
        const Real m = mass(at), f = fraction(at), before = mass_before(at);
        const bool kept = evolved ? both(m > 0, f > max(least_volume_fraction, least_mass_fraction))
                                  : both(m > least_mass_fraction * sum.density,
                                         m * f >= least_volume_fraction * before);
        const bool small = both(!kept, static_cast<Real>(id) != sum.main);
        // A solid's undershoot is in proportion to its own density, which a gas's may be far below.
        const bool harmless =
            both(m >= -max(negligible, 1e-6_r) * sum.density,
                 !both(evolved, min(f, m) < -negligible * max(sum.density, 1.0_r)));
        const Real trace = both(small, harmless) ? m : 0;
        mass(at) = m - trace;
        sum.handed += trace;
        totals.set(at, sum);
        return quanta(at, trace);
      });
    }
    for (const int id : in.ids[b]) {
      const BlockView mass = out.mass(b, id);
      inner_tally(cells, Sum<Tally>(), &report->traces[id], [&](auto at) {
        const Real offered = totals(at).handed,
                   gain = totals(at).main == static_cast<Real>(id) ? offered : 0;
        mass(at) += gain;
        return -quanta(at, gain);
      });
    }
  }

  template <class Totals>
  TUMULT_INLINE void take_census(const Cells::Range& cells, int b, Totals& totals) const {
    sweep(cells, [&](auto at) { totals.set(at, {}); });
    for (const int id : in.ids[b]) {
      const BlockView mass = out.mass(b, id), fraction = view(closed.fraction, stage.out, b, id);
      inner(cells, [&](auto at) {
        const Handover sum = totals(at);
        const Real m = mass(at), f = fraction(at);
        totals.set(at, {sum.density + m, min(sum.least_mass, m), max(m, sum.most_mass),
                        m > sum.most_mass ? static_cast<Real>(id) : sum.main, 0,
                        sum.volume + (m > 0 ? f : 0)});
      });
    }
  }

  // A rider goes with the last of its carrier.
  TUMULT_INLINE void drop_stranded_riders(const Cells::Range& cells, int b) const {
    for (int n = 0; n < rider_count; ++n) {
      if (riders[n].carrier.empty()) continue;
      FluidBlock carrier = out(b);
      carrier.ids = carrier.ids - (carrier.ids - riders[n].carrier);
      auto density = scratch<Real>(cells);
      sum_masses(cells, carrier, density);
      const BlockView amount = view(riders[n].field, stage.out, b);
      inner(cells, [&](auto at) { amount(at) = density(at) > 0 ? amount(at) : 0; });
    }
  }

  template <class Totals>
  TUMULT_INLINE void prepare(const Cells::Range& cells, int b, Totals& totals) const {
    if (call.which == Closing::stage && in.ids[b].size() > 1) {
      take_census(cells, b, totals);
      hand_over_traces(cells, b, totals);
    }
    if (call.which == Closing::stage) drop_stranded_riders(cells, b);
    take_census(cells, b, totals);
  }

  // Whether a kernel for ideal gases alone can do the block.
  TUMULT_INLINE bool is_ideal(int b) const {
    return call.which == Closing::stage && !is_troubled(b) && (in.ids[b] - ideal_ids).empty() &&
           (closure == Closure::pte || in.ids[b].size() == 1) && statistics.components == 0;
  }
};

struct TraceDropper : Closer {
  TUMULT_INLINE void operator()(const Cells::Range& cells, int b) const {
    auto totals = scratch<Handover>(cells);
    prepare(cells, b, totals);
  }
};

struct IdealCloser : Closer {
  TUMULT_INLINE void operator()(const Cells::Range& cells, int b) const {
    if (!is_ideal(b)) return;
    auto totals = scratch<Handover>(cells);
    prepare(cells, b, totals);
    const FluidBlock fluid = out(b);
    auto sums = scratch<GasSums>(cells);
    auto mixture = scratch<GasMixture>(cells);
    sum_gases(cells, fluid, gases, sums);
    const BlockView state = view(closed.state, stage.out, b);
    const Real mark = call.stamp(b), coldest = static_cast<Real>(pte.least_temperature);
    inner(cells, [&](auto at) {
      const GasSums sum = sums(at);
      const Real u =
          motion_of(sum.density, fluid.momentum.vector(at), fluid.energy(at)).internal_energy;
      const Real modulus = sum.modulus(u);
      mixture.set(at, GasMixture::close(sum, u));
      state(at, ClosedFields::pressure) = sum.pressure(u);
      state(at, ClosedFields::modulus) =
          both(totals(at).least_mass >= 0, sum.temperature(u) >= coldest) ? modulus : 0;
      state(at, ClosedFields::temperature) = sum.temperature(u);
      state(at, ClosedFields::stamp) = mark;
    });
    for (const int id : fluid.ids) {
      const IdealGas gas = gases[id];
      const BlockView mass = fluid.mass(id), fraction = view(closed.fraction, stage.out, b, id),
                      energy = view(closed.energy, stage.out, b, id);
      inner(cells, [&](auto at) {
        const Portion portion = mixture(at).portion(gas, mass(at));
        fraction(at) = portion.fraction;
        energy(at) = portion.fraction * portion.energy;
      });
    }
  }
};

struct AnyCloser : Closer {
  TUMULT_INLINE void set_portion(int b, int id, const Int3& cell, double fraction,
                                 double energy) const {
    view(closed.fraction, stage.out, b, id)(cell) = static_cast<Real>(fraction);
    view(closed.energy, stage.out, b, id)(cell) = static_cast<Real>(energy);
  }

  // Heat that is only lost in the rounding of the kinetic energy counts as lacking.
  TUMULT_INLINE Closed close_gases(int b, const Int3& cell, IdSet present, Real u) const {
    GasSums sums{};
    for (const int id : present) sums = sums.with(gases[id], out.mass(b, id)(cell));
    const Real rounding = resolved * out.energy(b)(cell),
               coldest = static_cast<Real>(pte.least_temperature) * sums.heat_capacity;
    const Real kept = u > 0 || u <= -4 * rounding ? max(u, coldest) : max(rounding, coldest);
    const GasMixture mixture = GasMixture::close(sums, kept);
    for (const int id : present) {
      const Portion portion = mixture.portion(gases[id], out.mass(b, id)(cell));
      set_portion(b, id, cell, portion.fraction, portion.fraction * portion.energy);
    }
    return {{sums.pressure(kept), sums.temperature(kept), sums.modulus(kept), kept - u, 0, true}};
  }

  // A cell with more materials than a Mixture holds sets the lightest aside, as close_mixture
  // would.
  TUMULT_INLINE IdSet heaviest(int b, const Int3& cell, IdSet present, double density,
                               double volume, Conditions& left) const {
    const double u = left.energy;
    while (present.size() > most_mixed) {
      int lightest = present.front();
      for (const int id : present)
        lightest = out.mass(b, id)(cell) < out.mass(b, lightest)(cell) ? id : lightest;
      const double share = out.mass(b, lightest)(cell) / density;
      const double fraction = closure == Closure::pte
                                  ? share
                                  : view(closed.fraction, stage.out, b, lightest)(cell) / volume;
      set_portion(b, lightest, cell, fraction, share * u);
      left.volume -= fraction;
      left.energy -= share * u;
      present = present - IdSet::only(lightest);
    }
    return present;
  }

  TUMULT_CALLED Closed close_several(int b, const Int3& cell, IdSet present, const Handover& sum,
                                     Real u, bool& off_table) const {
    const BlockView before = view(closed.state, stage.in, b);
    Conditions given{1, u, before(cell, ClosedFields::pressure),
                     before(cell, ClosedFields::temperature)};
    const IdSet solved = heaviest(b, cell, present, sum.density, sum.volume, given);
    Mixture mixture;
    for (const int id : solved) {
      const double mass = out.mass(b, id)(cell), mass_before = in.mass(b, id)(cell);
      const double fraction =
          view(closed.fraction, closure == Closure::pte ? stage.in : stage.out, b, id)(cell);
      if (closure == Closure::pressure && !(fraction > 0)) return {};
      mixture.add(eos[id], mass,
                  closure == Closure::pressure ? mass * sum.volume / fraction
                  : fraction > 0               ? mass_before / fraction
                                               : 0);
      const int i = mixture.size() - 1;
      if (closure == Closure::pressure && eos[id].tabulated())
        mixture.energy(i) =
            eos[id].at(mixture.density(i), given.temperature, mixture.lookup(i)).energy;
      if (mass_before > 0)
        mixture.energy(i) = view(closed.energy, stage.in, b, id)(cell) / mass_before;
    }
    Closed result;
    if (closure == Closure::pressure)
      result = {share_pressure(mixture, mixture.members(), given, pte)};
    if (!result.converged) {
      for (int i = 0; i < mixture.size() && closure == Closure::pressure; ++i)
        mixture.density(i) = 0;
      result = close_mixture(mixture, mixture.members(), given, pte);
      result.fell_back = result.fell_back || closure == Closure::pressure;
    }
    open_cavities(mixture, mixture.members(), result);
    result.set_aside += (present - solved).size();
    int i = 0;
    for (const int id : solved) {
      set_portion(b, id, cell, mixture.mass(i) / mixture.density(i),
                  mixture.mass(i) * mixture.energy(i));
      off_table = mixture.lookup(i++).off_table || off_table;
    }
    return result;
  }

  TUMULT_INLINE Closed close_cell(int b, const Int3& cell, const Handover& sum, Real u) const {
    IdSet present;
    for (const int id : in.ids[b]) {
      if (out.mass(b, id)(cell) > 0) present = present | IdSet::only(id);
    }
    for (const int id : in.ids[b] - present) set_portion(b, id, cell, 0, 0);
    if (sum.least_mass < 0 || present.empty() || !(abs(u) < real_max)) return {};
    if ((present - ideal_ids).empty() && (closure == Closure::pte || present.size() == 1))
      return close_gases(b, cell, present, u);
    Lookup lookup;
    Closed result;
    if (present.size() == 1) {
      result = {close_alone(eos[present.front()], sum.density, static_cast<double>(u) / sum.density,
                            pte.least_temperature, lookup)};
      set_portion(b, present.front(), cell, 1, u + result.lacking);
    } else {
      result = close_several(b, cell, present, sum, u, lookup.off_table);
      count_closure(call, ClosureCall::mixed_cells, 1);
      count_closure(call, ClosureCall::iterations, result.iterations);
      count_closure(call, ClosureCall::fallbacks, result.fell_back ? 1 : 0);
      count_closure(call, ClosureCall::set_aside, result.set_aside);
    }
    count_closure(call, ClosureCall::off_table, lookup.off_table ? 1 : 0);
    return result;
  }

  // With one or two components they are this solve's; with more, the means over all so far.
  TUMULT_INLINE void keep_statistics(int b, const Int3& cell, const Closed& result) const {
    const BlockView before = view(statistics.field, stage.in, b),
                    now = view(statistics.field, stage.out, b);
    const bool averaged = statistics.components > Statistics::solves,
               solved = result.iterations > 0;
    const Real solves = averaged ? before(cell, Statistics::solves) + (solved ? 1 : 0) : 1;
    const Real weight = !averaged ? 1 : solved ? 1 / solves : 0;
    const auto blend = [&](int c, int value) {
      now(cell, c) = (1 - weight) * before(cell, c) + weight * static_cast<Real>(value);
    };
    blend(Statistics::iterations, result.iterations);
    blend(Statistics::fallbacks, result.fell_back ? 1 : 0);
    if (averaged) now(cell, Statistics::solves) = solves;
    if (statistics.components > Statistics::most_iterations)
      now(cell, Statistics::most_iterations) =
          max(before(cell, Statistics::most_iterations), static_cast<Real>(result.iterations));
  }

  TUMULT_INLINE void operator()(const Cells::Range& cells, int b) const {
    if (is_ideal(b)) return;
    auto totals = scratch<Handover>(cells);
    prepare(cells, b, totals);
    const FluidBlock fluid = out(b);
    const BlockView state = view(closed.state, stage.out, b);
    inner(cells, [&](auto at) {
      if (call.which == Closing::stale && state(at, ClosedFields::stamp) == call.stamp(b)) return;
      const Real total = fluid.energy(at);
      const Closed result = close_cell(
          b, at.ijk, totals(at),
          motion_of(totals(at).density, fluid.momentum.vector(at), total).internal_energy);
      const bool valid = result.converged && (!(result.lacking > 0) || call.may_floor(b, at.ijk));
      if (valid && result.lacking > 0)
        add_floor_energy(call, b, at.ijk, fluid.energy(at), result.lacking);
      state(at, ClosedFields::pressure) = static_cast<Real>(result.pressure);
      state(at, ClosedFields::modulus) = valid ? static_cast<Real>(result.modulus) : 0;
      state(at, ClosedFields::temperature) = static_cast<Real>(result.temperature);
      state(at, ClosedFields::stamp) = call.stamp(b);
      if (statistics.components > 0) keep_statistics(b, at.ijk, result);
    });
  }
};

// A cell's entry for StageReport::pace.
TUMULT_INLINE Tally general_pace(const GeneralArguments& arguments, int b, const Int3& cell,
                                 const Motion& motion, Real modulus) {
  Real3 inverse_width = arguments.info[b].inverse_width;
  const Radial& radial = arguments.info[b].geometry.radial;
  if (radial.power == 2)
    inverse_width.x *= static_cast<Real>(0.5 * (radial.area(cell.x) + radial.area(cell.x + 1)) /
                                         radial.volume(cell.x));
  return pace_key(0, {motion.velocity, modulus, motion.inverse_density},
                  arguments.method.riemann == Riemann::kinematic ? 0 : modulus, inverse_width);
}

}  // namespace

void close_cells(const GeneralArguments& arguments, const IndexSpace& blocks,
                 const ClosureCall& call, bool ideal) {
  const IndexSpace space = blocks.with_scratch({reals_in<Handover, GasSums, GasMixture>});
  if (call.which == Closing::stage && !arguments.ideal_ids.empty())
    Cells::outer("close gases", space, IdealCloser{{arguments, call}});
  if (!ideal) Cells::outer("close", space, AnyCloser{{arguments, call}});
}

void drop_traces(const GeneralArguments& arguments, const IndexSpace& blocks,
                 const ClosureCall& call) {
  Cells::outer("drop traces", blocks.with_scratch({reals_in<Handover, Real>}),
               TraceDropper{{arguments, call}});
}

void survey_general(const GeneralArguments& arguments, const IndexSpace& blocks, bool mark) {
  Cells::outer(
      "survey", blocks.with_scratch({1}), TUMULT_LAMBDA(const Cells::Range& cells, int b) {
        const FluidBlock fluid = arguments.out(b);
        const BlockView state = arguments.view(arguments.closed.state, arguments.stage.out, b);
        auto density = scratch<Real>(cells);
        sum_masses(cells, fluid, density);
        report_or_mark(cells, arguments, b, mark, [&](auto at) {
          return general_pace(arguments, b, at.ijk,
                              motion_of(density(at), fluid.momentum.vector(at), 0),
                              state(at, ClosedFields::modulus));
        });
      });
}

}  // namespace tumult
