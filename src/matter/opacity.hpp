// Group-mean opacities of one material, for absorption or for scattering: a plain value that works
// in kernels. A grey opacity is one group. Frequencies are in Hz.
#pragma once

#include "matter/models/grid.hpp"

namespace tumult {

enum class Averaging : int {
  rosseland,
  planck,
  emission,  // Planck's, unless a table has its own for matter that is out of equilibrium
};

struct Opacity {
  // kappa = kappa0 rho^density_power T^temperature_power, in cm^2/g, times what `values` give.
  double kappa0 = 0, density_power = 0, temperature_power = 0;

  enum Kind : int {
    grey,      // nothing more
    spectrum,  // the logarithm of a group's mean of the spectral shape, at even steps in ln T
    table,     // the logarithm of kappa, by density and temperature
  } kind = grey;
  int group_count = 1;
  int means = 2;   // a node has all groups of each, in the order of Averaging
  int values = 0;  // where the nodes start

  int steps = 0;
  double first_log_temperature = 0, inverse_step = 0;

  GridAxis density{}, temperature{};
  bool extrapolates = false;  // or else keeps the value at the table's edge

  const double* data = nullptr;  // starts with the groups' bounds

  void relocate(const double* copy) { data = copy; }

  TUMULT_INLINE int groups() const { return group_count; }
  // Group g reaches from bound(g) to bound(g + 1).
  TUMULT_INLINE double bound(int g) const { return data[g]; }
  // -1 outside the bounds. The last bound itself is in the last group.
  TUMULT_INLINE int group_of(double frequency) const {
    if (!(frequency >= bound(0) && frequency <= bound(group_count))) return -1;
    return find_cell([&](int g) { return bound(g); }, group_count + 1, frequency, 0);
  }

  // rho kappa, in 1/cm.
  TUMULT_CALLED double coefficient(double rho, double t, int group,
                                   Averaging mean = Averaging::rosseland) const {
    if (kappa0 == 0 || rho <= 0) return 0;
    const std::ptrdiff_t which = min(static_cast<int>(mean), means - 1);
    const double* first = data + values + which * group_count + group;
    if (kind == table) return rho * portable::exp(from_table(first, rho, t));
    const double log_t = portable::log(t);
    double logarithm = temperature_power * log_t;
    if (density_power != 0 && density_power != 1) logarithm += density_power * portable::log(rho);
    if (kind == spectrum) logarithm += from_spectrum(first, log_t);
    return rho * kappa0 * (density_power == 1 ? rho : 1) * portable::exp(logarithm);
  }

 private:
  TUMULT_INLINE std::ptrdiff_t stride() const { return std::ptrdiff_t{means} * group_count; }

  TUMULT_INLINE double from_table(const double* first, double rho, double t) const {
    const auto locate = [&](const GridAxis& axis, double x) {
      int hint = 0;
      Bracket bracket = axis.locate(data, x, hint);
      if (!extrapolates) bracket.weight = min(max(bracket.weight, 0.0), 1.0);
      return bracket;
    };
    return interpolate(first, temperature.size, locate(density, rho), locate(temperature, t),
                       stride())
        .value;
  }

  // A cubic through four nodes. Beyond the nodes every mean has become a power of T.
  TUMULT_INLINE double from_spectrum(const double* first, double log_t) const {
    const double x = (log_t - first_log_temperature) * inverse_step;
    const auto node = [&](int n) { return first[n * stride()]; };
    if (!(x > 1)) return between(node(0), node(1), x);
    if (x >= steps - 1) return between(node(steps - 1), node(steps), x - (steps - 1));
    const int n = static_cast<int>(x);
    const double w = x - n, bend_low = node(n - 1) - 2 * node(n) + node(n + 1),
                 bend_high = node(n) - 2 * node(n + 1) + node(n + 2);
    return between(node(n), node(n + 1), w) -
           w * (1 - w) / 6 * ((2 - w) * bend_low + (1 + w) * bend_high);
  }
};

}  // namespace tumult
