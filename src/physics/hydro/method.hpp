// The choices within the scheme.
#pragma once

#include "base/real.hpp"

namespace tumult {

enum class Recon : int { constant, plm, ppm4, weno5, mp5 };
enum class Riemann : int {
  stable_hllc,
  hllc,
  chllc,
  lhllc,
  hll,
  hllcf,
  hlld,
  mhd_hlle,
  mhd_llf,
  kinematic
};

// How many cells to either side of a face a method reads.
constexpr int reach_of(Recon method) { return method <= Recon::plm ? 2 : 3; }

struct Method {
  Recon recon = Recon::plm, fraction_recon = Recon::plm;
  Riemann riemann = Riemann::stable_hllc;
  bool low_mach = false;
  Real thinc_steepness = 0;  // 0 is off

  TUMULT_INLINE bool treats_fractions_alike() const {
    return fraction_recon == recon && thinc_steepness == 0;
  }
  TUMULT_INLINE bool is_magnetic() const {
    return riemann >= Riemann::hlld && riemann != Riemann::kinematic;
  }
  int reach() const { return max(reach_of(recon), reach_of(fraction_recon)); }
};

}  // namespace tumult
