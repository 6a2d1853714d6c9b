// What a kernel that closes cells is told, whether it is that of hydrodynamics or of a package.
#pragma once

#include "exec/reducers.hpp"
#include "mesh/mesh.hpp"

namespace tumult {

enum class Closing {
  stage,  // floors only troubled cells
  stale,  // outside a stage: closes the cells whose stamp is spoilt, and floors any
  all,    // likewise, for every cell
};

// Internal energy below this fraction of the total is lost in rounding.
inline constexpr Real resolved = 16 * real_epsilon;

// The kernel fills the ClosedFields of `out`, starting from those of `in`.
struct ClosureCall {
  enum Counter { mixed_cells, iterations, fallbacks, set_aside, off_table, repairs, counters };

  Closing which;
  Part in, out;
  DeviceSpan<const BlockInfo> info;
  FieldView troubled;
  DeviceSpan<Tally> troubled_blocks;
  Tally *floor_energy, *counts;
  double energy_quantum;

  TUMULT_INLINE Real stamp(int b) const { return static_cast<Real>(info[b].level + 1); }
  TUMULT_INLINE bool may_floor(int b, const Int3& cell) const {
    return which != Closing::stage ||
           (troubled_blocks.data != nullptr && troubled_blocks[b] != 0 && troubled(b)(cell) > 0);
  }
};

}  // namespace tumult
