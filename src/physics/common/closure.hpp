// Closing the cells of a range, inside a kernel.
#pragma once

#include "exec/loops.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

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
