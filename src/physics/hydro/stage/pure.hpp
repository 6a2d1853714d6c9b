// The stage for blocks of one material.
#pragma once

#include "physics/hydro/faces/pure.hpp"
#include "physics/hydro/riemann/shocks.hpp"
#include "physics/hydro/stage/launch.hpp"

namespace tumult {

template <bool stored, class Method>
struct PureStage : StageArguments {
  using Masses = OneMass;
  static constexpr int reach = Method::reach, teams_per_processor = 5;

  static constexpr ScratchNeed need() {
    return with_fluxes<PureStage>(pure_scratch<stored, Method>,
                                  edge_scratch<Method>(reals_in<PureState<stored>>));
  }

  TUMULT_INLINE bool skips(int b) const { return is_troubled(b); }

  template <class Range>
  TUMULT_INLINE bool may_have_shocks(const Range& cells, int b) const {
    return any_steep(cells, in.fluid.energy(b), shape.used(), stiffness_of<stored>(in, b));
  }

  template <int axis, class Range, class Increments>
  TUMULT_INLINE void add_axis(const Range& cells, int b, bool with_shocks,
                              Increments& increments) const {
    using Along = Line<axis, reach, 1, Range>;
    const Along line{cells};
    const Shocks<Along> shocks(line, in, b, shape.used(), with_shocks, stiffness_of<stored>(in, b));
    const PureFaces<stored, Along> faces(line, Method(method.recon), in, b,
                                         in.fluid.ids[b].front());
    auto fluxes = scratch<Conserved<Real>>(line.all());
    shocks.solve(line, faces, [&](auto at, const FaceFlux& flux) {
      fluxes.set(at, {flux.mass, flux.momentum, flux.energy});
    });
    add_inflow<Masses>(line, *this, b, faces, fluxes, increments);
  }

  template <class Range, class Increments>
  TUMULT_INLINE void finish(const Range& cells, int b, const Increments& increments) const {
    const ConservedView<Masses> first(start(b)), now(in.fluid(b)), next(out(b));
    const Advance advance(*this);
    const auto update = [&](auto at) {
      const Conserved<Real> cell = advance(first(at), now(at), now.mass(at), increments(at));
      next.set(at, cell);
      return cell;
    };
    if constexpr (stored) {
      inner(cells, update);
    } else {
      const IdealGas gas = in.gases[in.fluid.ids[b].front()];
      const Real3 inverse_width = info[b].inverse_width;
      inner_tally(cells, Max<Tally>(), cfl_rate, [&](auto at) {
        const Conserved<Real> cell = update(at);
        const Motion motion = motion_of(cell.mass, cell.momentum, cell.energy);
        return cfl_key(is_valid_gas(cell.mass, motion), motion,
                       gas.modulus_from_u(motion.internal_energy), inverse_width);
      });
    }
  }
};

}  // namespace tumult
