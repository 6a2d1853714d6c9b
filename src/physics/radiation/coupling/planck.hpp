// The energy density of black-body radiation in each photon group.
#pragma once

#include "base/constants.hpp"
#include "base/elementary.hpp"

namespace tumult {

using cgs::light_speed;
using cgs::radiation_constant;

inline constexpr double kelvin_per_hertz = cgs::planck / cgs::boltzmann;

// The shares of Planck's spectrum below and above x = h nu / k T, each good to 1e-10 of itself.
struct PlanckShares {
  double below, above;
  double slope;  // of `below`, by ln x
};

TUMULT_CALLED PlanckShares planck_shares(double x) {
  constexpr double norm = 0.15398973382026507;  // 15 / pi^4
  if (x > 690) return {1, 0, 0};
  const double square = x * x, cube = norm * square * x;
  if (x < 1.5) {  // Bernoulli's series for x / (e^x - 1), and its integral
    double series = 0, integral = 0;
    int power = 16;
    for (const double term :
         {-3617 / 10670622842880000.0, 1 / 74724249600.0, -691 / 1307674368000.0, 1 / 47900160.0,
          -1 / 1209600.0, 1 / 30240.0, -1 / 720.0, 1 / 12.0}) {
      series = (series + term) * square;
      integral = (integral + term / (power + 3)) * square;
      power -= 2;
    }
    const double below = cube * (1 / 3.0 - x / 8 + integral);
    return {below, 1 - below, cube * (1 - x / 2 + series)};
  }
  const double decay = portable::exp(-x);
  double above = 0, factor = decay;
  for (int n = 1; factor > 1e-12 * decay && n < 30; ++n, factor *= decay) {
    const double y = 1.0 / n;
    above += factor * y * (square * x + y * (3 * square + y * (6 * x + 6 * y)));
  }
  return {1 - norm * above, norm * above, cube * x * decay / (1 - decay)};
}

// The energy that lies between two of these.
TUMULT_INLINE double share_between(const PlanckShares& low, const PlanckShares& high) {
  return low.below < 0.5 ? high.below - low.below : low.above - high.above;
}

// The first group reaches down to 0 and the last up without end, so the groups add up to a T^4.
struct Spectrum {
  int groups;
  double a;
  const double* bounds;  // in Hz
  const double* shares;  // fixed ones in place of Planck's, or null

  // body(group, energy density, its derivative by temperature)
  template <class Body>
  TUMULT_INLINE void for_each(double t, const Body& body) const {
    const double cube = a * t * t * t;
    PlanckShares low{0, 1, 0};
    for (int g = 0; g < groups; ++g) {
      const bool open = g + 1 == groups || shares != nullptr || !(t > 0);
      const PlanckShares high =
          open ? PlanckShares{1, 0, 0} : planck_shares(kelvin_per_hertz * bounds[g + 1] / t);
      const double share = shares != nullptr ? shares[g] : share_between(low, high);
      body(g, cube * t * share, cube * max(4 * share + (low.slope - high.slope), 0.0));
      low = high;
    }
  }
};

}  // namespace tumult
