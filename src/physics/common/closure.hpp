// Closing the cells of a range, inside a kernel.
#pragma once

#include "exec/loops.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

// The bounds keep the conversion defined when the cell is invalid.
TUMULT_INLINE Tally in_quanta(double quanta) {
  return static_cast<Tally>(min(max(quanta, -0x1p50), 0x1p50));
}

TUMULT_INLINE void count_closure(const ClosureCall& call, ClosureCall::Counter counter,
                                 Tally amount) {
  tally(Sum<Tally>(), &call.counts[counter], amount);
}

TUMULT_INLINE void add_floor_energy(const ClosureCall& call, int b, const Int3& cell, Real& energy,
                                    double amount) {
  const Real before = energy;
  energy = static_cast<Real>(before + amount);
  tally(Sum<Tally>(), call.floor_energy,
        in_quanta((energy - before) * (call.info[b].geometry.volume(cell) / call.energy_quantum)));
}

// Fills the scratch `sums` for the points of the range.
template <class Range, class Sums>
TUMULT_INLINE void sum_gases(const Range& range, const FluidBlock& fluid,
                             DeviceSpan<const IdealGas> gases, Sums& sums) {
  sweep(range, [&](auto at) { sums.set(at, {}); });
  for (const int id : fluid.ids) {
    const IdealGas gas = gases[id];
    const BlockView mass = fluid.mass(id);
    inner(range, [&](auto at) { sums.set(at, sums(at).with(gas, mass(at))); });
  }
}

}  // namespace tumult
