// Closing, one by one, the cells that close_directly leaves: the mixed ones with a stored closure,
// and those of one material that is too cold, broken or of a costly model.
#include "matter/closure/close.hpp"
#include "matter/closure/one_pressure.hpp"
#include "physics/common/closure.hpp"
#include "physics/hydro/closure/closure.hpp"

namespace tumult {
namespace {

struct Contents {
  IdSet present;
  Real density, least_mass;
  Real volume;  // the sum of the evolved fractions
};

struct CloseByIteration : ClosureArguments {
  FieldView statistics_in, statistics_out;

  TUMULT_INLINE bool evolved() const { return model == ClosureModel::pressure; }

  TUMULT_INLINE Contents contents_of(int b, const Int3& cell) const {
    Contents sum{};
    for (const int id : out.fluid.ids[b]) {
      const Real mass = out.fluid.mass(b, id)(cell);
      sum.density += mass;
      sum.least_mass = min(sum.least_mass, mass);
      if (!(mass > 0)) continue;
      sum.present = sum.present | IdSet::only(id);
      if (evolved()) sum.volume += out.fraction(b, id)(cell);
    }
    return sum;
  }

  TUMULT_INLINE void set_portion(int b, int id, const Int3& cell, double fraction,
                                 double energy) const {
    if (!out.has_portions(b)) return;
    out.fraction(b, id)(cell) = static_cast<Real>(fraction);
    out.energy(b, id)(cell) = static_cast<Real>(energy);
  }

  // A cell with more materials than a Mixture holds sets the lightest aside, as close_mixture
  // would.
  TUMULT_INLINE IdSet heaviest(int b, const Int3& cell, const Contents& sum,
                               Conditions& left) const {
    const auto mass = [&](int id) { return out.fluid.mass(b, id)(cell); };
    const double u = left.energy;
    IdSet kept = sum.present;
    while (kept.size() > most_mixed) {
      int lightest = kept.front();
      for (const int id : kept) lightest = mass(id) < mass(lightest) ? id : lightest;
      const double share = mass(lightest) / static_cast<double>(sum.density);
      const double fraction = evolved() ? out.fraction(b, lightest)(cell) / sum.volume : share;
      set_portion(b, lightest, cell, fraction, share * u);
      left.volume -= fraction;
      left.energy -= share * u;
      kept = kept - IdSet::only(lightest);
    }
    return kept;
  }

  // Each material starts with the density and energy that it had, or with the evolved density.
  TUMULT_INLINE bool gather(int b, const Int3& cell, IdSet solved, const Contents& sum,
                            double temperature, Mixture& mixture) const {
    const Real density_before = in.density(b, cell);
    for (const int id : solved) {
      const Eos& eos = materials.eos[id];
      const Real mass = out.fluid.mass(b, id)(cell), mass_before = in.fluid.mass(b, id)(cell);
      const double fraction =
          evolved() ? out.fraction(b, id)(cell)
                    : stored_fraction(in.fraction(b, id)(cell), mass_before, density_before);
      if (evolved() && !(fraction > 0)) return false;
      mixture.add(eos, mass,
                  evolved()      ? static_cast<double>(mass) * sum.volume / fraction
                  : fraction > 0 ? mass_before / fraction
                                 : 0);
      const int i = mixture.size() - 1;
      if (mass_before > 0) {
        mixture.energy(i) = static_cast<double>(in.energy(b, id)(cell)) / mass_before;
      } else if (evolved() && eos.tabulated()) {
        mixture.energy(i) = eos.at(mixture.density(i), temperature, mixture.lookup(i)).energy;
      }
    }
    return true;
  }

  TUMULT_CALLED Closed close_several(int b, const Int3& cell, const Contents& sum, Real u,
                                     bool& off_table) const {
    const BlockView before = in.state(b);
    Conditions given{1, u, before(cell, ClosedFields::pressure),
                     before(cell, ClosedFields::temperature)};
    const IdSet solved = heaviest(b, cell, sum, given);
    Mixture mixture;
    if (!gather(b, cell, solved, sum, given.temperature, mixture)) return {};
    Closed result;
    if (evolved()) result = {share_pressure(mixture, mixture.members(), given, pte)};
    if (!result.converged) {
      for (int i = 0; i < mixture.size() && evolved(); ++i) mixture.density(i) = 0;
      result = close_mixture(mixture, mixture.members(), given, pte);
      result.fell_back = result.fell_back || evolved();
    }
    open_cavities(mixture, mixture.members(), result);
    result.set_aside += (sum.present - solved).size();
    int i = 0;
    for (const int id : solved) {
      set_portion(b, id, cell, mixture.mass(i) / mixture.density(i),
                  mixture.mass(i) * mixture.energy(i));
      off_table = mixture.lookup(i++).off_table || off_table;
    }
    return result;
  }

  TUMULT_INLINE Closed close_one(int b, const Int3& cell, int id, double density, Real u,
                                 Lookup& lookup) const {
    const bool ideal = materials.ideal_ids.has(id);
    const Real heat = ideal ? resolved_heat(u, out.fluid.energy(b)(cell)) : u;
    Closed result{
        close_alone(materials.eos[id], density, heat / density, least_temperature(id), lookup)};
    if (ideal) result.lacking = heat - u;
    set_portion(b, id, cell, 1, u + result.lacking);
    return result;
  }

  TUMULT_INLINE Closed close_cell(int b, const Int3& cell, const Contents& sum, Real u) const {
    for (const int id : out.fluid.ids[b] - sum.present) set_portion(b, id, cell, 0, 0);
    if (sum.least_mass < 0 || sum.present.empty() || !(abs(u) < real_max)) return {};
    Lookup lookup;
    Closed result;
    if (sum.present.size() == 1) {
      result = close_one(b, cell, sum.present.front(), sum.density, u, lookup);
    } else {
      result = close_several(b, cell, sum, u, lookup.off_table);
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
    const BlockView before = statistics_in(b), now = statistics_out(b);
    const bool averaged = statistics_out.components > Statistics::solves,
               solved = result.iterations > 0;
    const Real solves = averaged ? before(cell, Statistics::solves) + (solved ? 1 : 0) : 1;
    const Real weight = !averaged ? 1 : solved ? 1 / solves : 0;
    const auto blend = [&](int c, int value) {
      now(cell, c) = (1 - weight) * before(cell, c) + weight * static_cast<Real>(value);
    };
    blend(Statistics::iterations, result.iterations);
    blend(Statistics::fallbacks, result.fell_back ? 1 : 0);
    if (averaged) now(cell, Statistics::solves) = solves;
    if (statistics_out.components > Statistics::most_iterations)
      now(cell, Statistics::most_iterations) =
          max(before(cell, Statistics::most_iterations), static_cast<Real>(result.iterations));
  }

  // Returns the cell's entry for the CFL rate.
  TUMULT_CALLED Tally close(int b, Int3 cell) const {
    if (!out.is_stored(b, cell)) return 0;
    const FluidBlock fluid = out.fluid(b);
    const BlockView state = out.state(b);
    const Contents sum = contents_of(b, cell);
    const Motion motion = motion_of(sum.density, fluid.momentum.vector(cell), fluid.energy(cell));
    const Closed result = close_cell(b, cell, sum, motion.internal_energy);
    const bool valid =
        result.converged && apply_floor(call, b, cell, fluid.energy(cell), result.lacking);
    const Real modulus = valid ? static_cast<Real>(result.modulus) : 0;
    state(cell, ClosedFields::pressure) = static_cast<Real>(result.pressure);
    state(cell, ClosedFields::modulus) = modulus;
    state(cell, ClosedFields::temperature) = static_cast<Real>(result.temperature);
    state(cell, ClosedFields::stamp) = call.stamp(b);
    if (statistics_out.components > 0) keep_statistics(b, cell, result);
    return cfl_key(modulus > 0, motion, modulus, call.info[b].inverse_width);
  }

  template <class Range>
  TUMULT_INLINE void operator()(const Range& cells, int b) const {
    const bool stale = call.which == Closing::stale;
    if ((*any_open == 0 && statistics_out.components == 0) || !out.has_state(b)) return;
    const BlockView state = out.state(b);
    const int component = stale ? ClosedFields::stamp : ClosedFields::modulus;
    const Real stamp = call.stamp(b);
    const auto is_open = [&](auto at) {
      return either(both(stale, state(at, component) != stamp), !(state(at, component) > 0));
    };
    if (statistics_out.components > 0 && !stale) {
      inner(cells, [&](auto at) {
        if (!is_open(at)) keep_statistics(b, at.ijk, {});
      });
    }
    Tally rate = Max<Tally>::identity;
    inner_where(cells, is_open, [&](auto at) { rate = max(rate, close(b, at.ijk)); });
    tally(Max<Tally>(), cfl_rate, rate);
  }
};

}  // namespace

// Where hardly a cell is open, even a GPU does better to let a team look through a tile.
void close_by_iteration(const ClosureArguments& arguments, const FieldView& statistics_in,
                        const FieldView& statistics_out, const IndexSpace& blocks,
                        bool rarely_open) {
  const CloseByIteration kernel{arguments, statistics_in, statistics_out};
  if (rarely_open) return Loop<no_ghost, Order::bovi>::outer("close by iteration", blocks, kernel);
  Loop<no_ghost>::outer("close by iteration", blocks, kernel);
}

}  // namespace tumult
