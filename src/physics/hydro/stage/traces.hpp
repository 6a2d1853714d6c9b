// A trace of a material goes to the one of which its cell has most.
#pragma once

#include "physics/common/closure.hpp"
#include "physics/hydro/stage/stage.hpp"

namespace tumult {

// A negative mass or volume down to this fraction of the cell's is a trace too. Beyond, the cell is
// invalid.
inline constexpr Real negligible = 1e-6_r;

// A material's part of something, and the cell's whole.
struct PartOf {
  Real part, whole;
};

TUMULT_INLINE bool is_trace(const TraceThresholds& least, const PartOf& mass,
                            const PartOf& volume) {
  const bool kept =
      both(mass.part > least.mass * mass.whole, volume.part > least.volume * volume.whole);
  const bool harmless =
      both(mass.part >= -negligible * mass.whole, volume.part >= -negligible * volume.whole);
  return both(!kept, harmless);
}

// Turns a density in a cell of the block into a mass for StageReport::traces.
struct MassQuanta {
  TUMULT_INLINE MassQuanta(const StageArguments& given, int b)
      : radial(given.info[b].geometry.radial),
        scale(given.info[b].geometry.unit_volume / given.mass_quantum) {}

  TUMULT_INLINE Tally operator()(const Int3& cell, Real density) const {
    return in_quanta(density * (scale * radial.volume(cell.x)));
  }

  Radial radial;
  double scale;
};

}  // namespace tumult
