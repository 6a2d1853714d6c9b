// The heat that a parcel of fixed volume gains in a step, from dE/dt = heating - n^2 Lambda(T).
//
// Lambda is a power law between the rows of a table, so without heating the time to cool from one
// temperature to another has a closed form: Townsend, Astrophys. J. Suppl. 181, 391 (2009). The
// parcel is followed through short pieces of the curve, each with its own heat capacity, so any
// equation of state will do. With heating, the net rate is taken as linear in T across a piece.
#pragma once

#include "base/elementary.hpp"
#include "base/lanes.hpp"

namespace tumult {

struct CoolingRow {
  double temperature, lambda;
  double power;  // of the temperature, from here to the next row
};

// Nothing cools below the first row. The last row's power law goes on for ever.
struct CoolingCurve {
  const CoolingRow* rows;
  int count;

  struct Law {
    Lanes low, high;  // the temperatures between which it holds
    Lanes lambda, power;

    TUMULT_INLINE Lanes at(Lanes t) const { return lambda * portable::pow(t / low, power); }
  };

  // At a row's own temperature, this is the law above it unless `below` holds.
  TUMULT_INLINE Law law_at(Lanes t, Mask below = false) const {
    Law law{t, t, 0, 0};
    for (int n = 0; n < lane_count; ++n) {
      int passed = 0;
      for (int end = count; passed < end;) {
        const int middle = (passed + end) / 2;
        const double here = rows[middle].temperature;
        const bool is_passed = lane(below, n) ? here < lane(t, n) : here <= lane(t, n);
        is_passed ? passed = middle + 1 : end = middle;
      }
      set_lane(law.high, n, passed < count ? rows[passed].temperature : infinity);
      if (passed == 0) continue;
      set_lane(law.low, n, rows[passed - 1].temperature);
      set_lane(law.lambda, n, rows[passed - 1].lambda);
      set_lane(law.power, n, rows[passed - 1].power);
    }
    return law;
  }
};

// (e^y - 1) / y and ln(1 + y) / y. Near 0 they are summed as series, which lose no digits.
TUMULT_INLINE Lanes exp_ratio(Lanes y) {
  Lanes series = 1;
  for (int n = 10; n > 1; --n) series = 1 + y * (1.0 / n) * series;
  const Mask small = abs(y) < 0.1;
  return all(small) ? series : select(small, series, (portable::exp(y) - 1) / y);
}

TUMULT_INLINE Lanes log_ratio(Lanes y) {
  Lanes series = 0;
  for (int n = 12; n > 0; --n) series = 1.0 / n - y * series;
  const Mask small = abs(y) < 0.05;
  return all(small) ? series : select(small, series, portable::log(1 + y) / y);
}

struct CoolingParcel {
  Lanes temperature;
  Lanes emission;  // for each volume, this times Lambda is the loss
  Lanes heating;   // for each volume
};

// The change of temperature across a piece. With heating it is also over the power, if that is
// above 1, and the linear rate then errs by about 1e-4.
inline constexpr double cooling_piece = 0.05, heated_piece = 0.02;

// For each volume. `energy_at(t)` is the heat that the parcel has at a temperature.
template <class EnergyAt>
TUMULT_INLINE Lanes heat_gained(const CoolingCurve& curve, const CoolingParcel& parcel, double dt,
                                const EnergyAt& energy_at) {
  const Mask heated = parcel.heating > 0;
  Mask going = parcel.emission > 0 && parcel.temperature > 0 &&
               (heated || parcel.temperature > curve.rows[0].temperature);
  if (!any(going)) return 0;
  Lanes t = select(going, parcel.temperature, 1), energy = energy_at(t), left = dt, gain = 0;
  while (any(going)) {
    CoolingCurve::Law law = curve.law_at(t);
    const auto rate_at = [&](Lanes at) { return parcel.heating - parcel.emission * law.at(at); };
    Lanes rate = rate_at(t);
    const Mask falls = rate < 0;
    if (any(going && falls && t == law.low)) law = curve.law_at(t, falls), rate = rate_at(t);
    going = going && ((falls && rate < 0) || (!falls && rate > 0));

    const Lanes reach = 1 + select(heated, heated_piece / max(abs(law.power), 1.0), cooling_piece),
                end = select(falls, max(t / reach, law.low), min(t * reach, law.high)),
                end_energy = energy_at(end),
                whole = select(falls, min(end_energy - energy, 0.0), max(end_energy - energy, 0.0)),
                steady = left * rate;  // the gain if the rate did not change

    // The time that the whole piece takes, and the gain if the step ends within it.
    Lanes time = 0, part = 0;
    if (!all(heated)) {
      const Lanes span = portable::log(end / t), shrinking = exp_ratio(span),
                  x = steady / whole * span * shrinking, slowing = log_ratio((1 - law.power) * x);
      time = whole / rate * exp_ratio((1 - law.power) * span) / shrinking;
      part = steady * slowing * exp_ratio(x * slowing);
    }
    if (any(heated)) {
      const Lanes growth = rate_at(end) / rate - 1;
      time = select(heated, select(growth > -1, whole / rate * log_ratio(growth), infinity), time);
      part = select(heated, steady * exp_ratio(growth * steady / whole), part);
    }
    const Mask crosses = time < left;
    gain = select(going, gain + select(crosses, whole, part), gain);
    going = going && crosses;
    left = select(going, left - time, left);
    t = select(going, end, t);
    energy = select(going, end_energy, energy);
  }
  return gain;
}

}  // namespace tumult
