// The stage for blocks of two ideal gases.
#pragma once

#include "physics/hydro/faces/pair.hpp"
#include "physics/hydro/faces/pure.hpp"
#include "physics/hydro/riemann/shocks.hpp"
#include "physics/hydro/stage/launch.hpp"
#include "physics/hydro/stage/traces.hpp"

namespace tumult {

struct TwoMasses {
  using Value = Pair;

  TUMULT_INLINE explicit TwoMasses(const FluidBlock& fluid)
      : first(fluid.mass(fluid.ids.front())), second(fluid.mass(second_of(fluid.ids))) {}
  template <class Index>
  TUMULT_INLINE Pair operator()(const Index& at) const {
    return {first(at), second(at)};
  }
  template <class Index>
  TUMULT_INLINE void set(const Index& at, const Pair& value) const {
    first(at) = value.first;
    second(at) = value.second;
  }

  BlockView first, second;
};

template <class Method>
struct PairStage : StageArguments {
  using Masses = TwoMasses;
  static constexpr int reach = Method::reach, teams_per_processor = 4;

  static ScratchNeed need() {
    return with_fluxes<PairStage>(pair_scratch<Method>, edge_scratch<Method>(reals_in<PairCell>));
  }

  TUMULT_INLINE bool skips(int b) const { return is_troubled(b); }

  template <class Range>
  TUMULT_INLINE bool may_have_shocks(const Range& cells, int b) const {
    return any_steep(cells, in.fluid.energy(b), shape.used(), stiffness_of<false>(in, b));
  }

  template <int axis, class Range, class Increments>
  TUMULT_INLINE void add_axis(const Range& cells, int b, bool with_shocks,
                              Increments& increments) const {
    using Along = Line<axis, reach, 1, Range>;
    const Along line{cells};
    const IdSet present = ids_on(line.all(), in.fluid(b));
    const Shocks<Along> shocks(line, in, b, shape.used(), with_shocks, stiffness_of<false>(in, b));
    auto fluxes = scratch<Conserved<Pair>>(line.all());
    if (present.size() == 1) {
      const PureFaces<false, Along> faces(line, Method(method.recon), in, b, present.front());
      const Pair which = present.front() == in.fluid.ids[b].front() ? Pair{1, 0} : Pair{0, 1};
      shocks.solve(line, faces, [&](auto at, const FaceFlux& flux) {
        fluxes.set(at, {flux.mass * which, flux.momentum, flux.energy});
      });
      add_inflow<Masses>(line, *this, b, faces, fluxes, increments);
    } else {
      const PairFaces<Along> faces(line, Method(method.recon), in, b, present, step_over_width(b));
      shocks.solve(line, faces, [&](auto at, const FaceFlux& flux) {
        fluxes.set(at, {faces.mass_flux(at, flux.transport), flux.momentum, flux.energy});
      });
      add_inflow<Masses>(line, *this, b, faces, fluxes, increments);
    }
  }

  template <class Range, class Increments>
  TUMULT_INLINE void finish(const Range& cells, int b, const Increments& increments) const {
    const ConservedView<Masses> first(start(b)), now(in.fluid(b)), next(out(b));
    const int first_id = in.fluid.ids[b].front(), second_id = second_of(in.fluid.ids[b]);
    const IdealGas first_gas = in.gases[first_id], second_gas = in.gases[second_id];
    const Advance advance(*this);
    const MassQuanta quanta(*this, b);
    const TraceThresholds least = thresholds;
    const Real3 inverse_width = info[b].inverse_width;
    auto results = scratch<Conserved<Pair>>(cells);
    Tally handed = 0;
    inner(cells, [&](auto at) {
      const Conserved<Pair> before = now(at);
      Conserved<Pair> cell =
          advance(first(at), before, before.mass.first + before.mass.second, increments(at));
      const Pair m = cell.mass,
                 volume{m.first * first_gas.gas_constant, m.second * second_gas.gas_constant};
      const bool first_is_less = m.second > m.first;
      const bool trace =
          is_trace(least, {first_is_less ? m.first : m.second, m.first + m.second},
                   {first_is_less ? volume.first : volume.second, volume.first + volume.second});
      const Real to_second = !trace ? 0 : first_is_less ? m.first : -m.second;
      cell.mass = {m.first - to_second, m.second + to_second};
      next.set(at, cell);
      if (Range::vectorised || to_second != 0) handed += quanta(at.ijk, to_second);
      results.set(at, cell);
    });
    tally(Sum<Tally>(), &traces[first_id], handed);
    tally(Sum<Tally>(), &traces[second_id], -handed);
    inner_tally(cells, Max<Tally>(), cfl_rate, [&](auto at) {
      const Conserved<Pair> cell = results(at);
      const GasCell gases =
          GasCell::of(first_gas, cell.mass.first).with(second_gas, cell.mass.second);
      const Motion motion = motion_of(gases.sums.density, cell.momentum, cell.energy);
      return cfl_key(is_valid_gas(gases.least_mass, motion), motion,
                     gases.modulus(motion.internal_energy), inverse_width);
    });
  }
};

template <class Method>
void launch_pair(const StageArguments& arguments, const IndexSpace& blocks) {
  launch_by_line("hydro stage, two gases", blocks.with_scratch(PairStage<Method>::need()),
                 PairStage<Method>{arguments});
}

}  // namespace tumult
