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

// Turns a density in a cell of the block into a mass for StageReport::traces. It writes
// Radial::volume as one polynomial with the same bits, since the choices in that would keep a loop
// scalar.
struct MassQuanta {
  TUMULT_INLINE MassQuanta(const StageArguments& given, int b)
      : scale(given.info[b].geometry.unit_volume / given.mass_quantum) {
    const Radial radial = given.info[b].geometry.radial;
    first = radial.first;
    constant = radial.power == 0 ? 1 : radial.power == 1 ? 0 : 1.0 / 12;
    linear = radial.power == 1 ? 1 : 0;
    square = radial.power == 2 ? 1 : 0;
  }

  TUMULT_INLINE Tally operator()(const Int3& cell, Real density) const {
    const double r = abs(first + (cell.x + 0.5));
    return in_quanta(density * (scale * ((square * r + linear) * r + constant)));
  }

  double scale, first, constant, linear, square;
};

}  // namespace tumult
