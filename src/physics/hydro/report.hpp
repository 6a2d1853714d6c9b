// What the kernels of one stage report, which the host reads once a cycle.
#pragma once

#include "physics/common/fluid.hpp"

namespace tumult {

struct StageReport {
  static constexpr Tally invalid = INT64_MAX;
  static constexpr int counters = ClosureCall::counters;

  // The ordered_key of the largest sum over axes of (|v| + c) / width, or `invalid`. The step is
  // the CFL number over that rate.
  Tally cfl_rate;
  Tally ignored_rate;             // where a kernel puts its rate if a later one decides
  Tally any_open;                 // whether some cell was left to be closed by iteration
  Tally floor_energy;             // in quanta
  Tally lost_energy;              // of the cells that were emptied, in quanta of its own
  Tally newly_troubled;           // cells
  Tally low_beta_cells;           // whose heat was not found from the total energy
  Tally counts[counters];         // of the iterative closure
  Tally traces[IdSet::capacity];  // the net mass that each material lost, in quanta
};

void clear_reports(StageReport* first, int count);

// A cell's entry for the CFL rate. A comparison with NaN is false, so NaN is invalid.
TUMULT_INLINE Tally cfl_key(bool valid, const Motion& motion, Real modulus,
                            const Real3& inverse_width) {
  const Real c = sqrt(modulus * motion.inverse_density);
  const Real3& v = motion.velocity;
  const Real rate = dot({abs(v.x) + c, abs(v.y) + c, abs(v.z) + c}, inverse_width);
  // A select here would keep GCC from vectorising the search for the largest key.
  return (ordered_key(rate) | (static_cast<Tally>(both(valid, rate < real_max)) - 1)) &
         StageReport::invalid;
}

TUMULT_INLINE bool is_valid_gas(Real least_mass, const Motion& motion) {
  return both(least_mass >= 0, motion.internal_energy > 0);
}

}  // namespace tumult
