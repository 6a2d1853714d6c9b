// The steps of a stage that blocks of one gas and of several share, and the checks on its result.
#pragma once

#include "physics/common/closure.hpp"
#include "physics/hydro/faces.hpp"
#include "physics/hydro/kernels.hpp"

namespace tumult {

// A negative mass down to this fraction of the cell is handed over as a trace. Beyond, the cell is
// invalid.
inline constexpr Real negligible = sizeof(Real) == 8 ? 1e-10_r : 1e-6_r;

// Where a side meets finer blocks, body(face, offset) for its faces in the range: `offset` finds
// their corrected fluxes in the block's Part::sides.
template <int axis, class Faces, class Body>
TUMULT_INLINE void on_coarse_sides(const Faces& faces, const Shape& shape, unsigned finer_sides,
                                   const Body& body) {
  if ((finer_sides >> 2 * axis & 3) != 0) {
    faces.barrier();
    for (int side = 2 * axis; side < 2 * axis + 2; ++side) {
      if ((finer_sides >> side & 1) == 0) continue;
      inner_on_plane<axis>(faces, side % 2 * shape.cells[axis], [&](auto at) {
        body(at, Int3{shape.side_offset(side, at.ijk), 0, 0});
      });
    }
  }
  faces.barrier();
}

template <class Range>
TUMULT_INLINE void prefetch_fluid(const Range& range, const FluidBlock& fluid) {
  inner(range, [&](auto at) {
    for (int c = 0; c < 3; ++c) prefetch(fluid.momentum(at, c));
    prefetch(fluid.energy(at));
    for (const int id : fluid.ids) prefetch(fluid.mass(id)(at));
  });
}

// Axes are summed as (x + y) + z; `before` is not read for x.
template <int axis>
TUMULT_INLINE Real with_inflow(Real before, Real dt_over_width, Real low_flux, Real high_flux) {
  const Real inflow = dt_over_width * (low_flux - high_flux);
  return axis == 0 ? inflow : before + inflow;
}

template <int axis, class Cells, class Fluxes, class Gains>
TUMULT_INLINE void add_inflow(const Cells& cells, const Fluxes& fluxes, Real dt_over_width,
                              Gains& gains) {
  inner(cells, [&](auto at) {
    const Conserved low = fluxes(at), high = fluxes(shift<axis, 1>(at)),
                    sum = axis == 0 ? Conserved{} : gains(at);
    const auto add = [&](Real before, Real a, Real b) {
      return with_inflow<axis>(before, dt_over_width, a, b);
    };
    gains.set(at, {add(sum.mass, low.mass, high.mass),
                   {add(sum.momentum.x, low.momentum.x, high.momentum.x),
                    add(sum.momentum.y, low.momentum.y, high.momentum.y),
                    add(sum.momentum.z, low.momentum.z, high.momentum.z)},
                   add(sum.energy, low.energy, high.energy)});
  });
}

template <class Cells, class Gains>
TUMULT_INLINE void advance_motion(const Cells& cells, const StageArguments& arguments, int b,
                                  const Gains& gains) {
  const FluidBlock first = arguments.start(b), now = arguments.in(b), next = arguments.out(b);
  const Real weight = arguments.stage.in_weight;
  inner(cells, [&](auto at) {
    next.momentum.set_vector(at, advanced(weight, first.momentum.vector(at),
                                          now.momentum.vector(at), gains(at).momentum));
    next.energy(at) = advanced(weight, first.energy(at), now.energy(at), gains(at).energy);
  });
}

// The end of a survey, given each cell's pace_key.
template <class Cells, class Pace>
TUMULT_INLINE void report_or_mark(const Cells& cells, const StageArguments& arguments, int b,
                                  bool mark, const Pace& pace) {
  if (!mark) return inner_tally(cells, Max<Tally>(), &arguments.report->pace, pace);
  const BlockView troubled = arguments.troubled(b);
  inner_tally(cells, Sum<Tally>(), &arguments.report->newly_troubled, [&](auto at) {
    const bool invalid = pace(at) == StageReport::invalid, known = troubled(at) > 0;
    troubled(at) = invalid ? still_invalid : known ? 1 : 0;
    return Tally{both(invalid, !known) ? 1 : 0};
  });
}

// A cell's entry for StageReport::pace. A comparison with NaN is false, so NaN is invalid.
TUMULT_INLINE Tally pace_key(Real least_mass, const Motion& motion, Real modulus,
                             const Real3& inverse_width) {
  const Real c = sqrt(modulus * motion.inverse_density);
  const Real3& v = motion.velocity;
  const Real pace = dot({abs(v.x) + c, abs(v.y) + c, abs(v.z) + c}, inverse_width);
  const bool valid = both(both(least_mass >= 0, motion.internal_energy > 0), pace < real_max);
  // A select here would keep GCC from vectorising the search for the largest key.
  return (ordered_key(pace) | (static_cast<Tally>(valid) - 1)) & StageReport::invalid;
}

// What is needed, beyond GasSums, to judge a cell of several gases as a block of one would.
struct Census {
  GasSums sums;
  Real least_mass;
  Real most_mass, gamma, gruneisen;  // of the gas of which there is most

  TUMULT_INLINE Census with(const IdealGas& gas, Real mass) const {
    const bool most = mass > most_mass;
    return {sums.with(gas, mass), min(least_mass, mass), most ? mass : most_mass,
            most ? gas.gamma : gamma, most ? gas.gruneisen : gruneisen};
  }

  TUMULT_INLINE Tally pace(const Real3& momentum, Real energy, const Real3& inverse_width) const {
    const Motion motion = motion_of(sums.density, momentum, energy);
    const Real u = motion.internal_energy, mixed = sums.modulus(u);
    return pace_key(least_mass, motion, most_mass == sums.density ? gamma * (gruneisen * u) : mixed,
                    inverse_width);
  }
};

}  // namespace tumult
