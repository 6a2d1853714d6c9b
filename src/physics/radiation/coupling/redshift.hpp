// Compression raises every frequency of trapped radiation, and expansion lowers it.
#pragma once

#include "matter/root.hpp"
#include "physics/radiation/coupling/planck.hpp"

namespace tumult {

// k T / h of the black body that has as much of its energy below the median group's edge.
template <class Energies>
TUMULT_INLINE double colour_of(const Spectrum& spectrum, const Energies& energy) {
  constexpr double median = 3.503;  // of h nu / k T
  double total = 0, below = 0, above = 0;
  for (int g = 0; g < spectrum.groups; ++g) total += max(energy(g), 0.0);
  if (!(total > 0)) return 0;
  int middle = 0;
  while (middle + 1 < spectrum.groups && (below += max(energy(middle), 0.0)) < 0.5 * total)
    ++middle;
  const int edge = min(middle + 1, spectrum.groups - 1);
  for (int g = edge; g < spectrum.groups; ++g) above += max(energy(g), 0.0);
  const double x = rising_root(
      [&](double guess) {
        const PlanckShares shares = planck_shares(guess);
        if (edge == middle) return Residual{shares.below - below / total, shares.slope / guess};
        return Residual{portable::log(max(above / total, 1e-280) / max(shares.above, 1e-300)),
                        shares.slope / (guess * max(shares.above, 1e-300))};
      },
      1e-6, 680, median);
  const double colour = spectrum.bounds[edge] / x;
  return middle > 0 ? max(colour, spectrum.bounds[middle] / median) : colour;
}

// Multiplies all frequencies by exp(stretch), and keeps the sum. Within a group the spectrum has
// the shape of that black body's, so a black body's spectrum stays one.
template <class Energies>
TUMULT_CALLED void shift_spectrum(const Spectrum& spectrum, const Energies& energy,
                                  double stretch) {
  double colour = colour_of(spectrum, energy), narrowest = infinity;
  if (colour == 0) return;
  for (int g = 1; g + 1 < spectrum.groups; ++g)
    narrowest = min(narrowest, 1 - spectrum.bounds[g] / spectrum.bounds[g + 1]);
  const int parts = 1 + static_cast<int>(min(abs(stretch) / narrowest, 100.0));
  const double factor = portable::exp(stretch / parts);
  const bool up = stretch > 0;
  for (int part = 0; part < parts; ++part, colour *= factor) {
    PlanckShares far = up ? PlanckShares{0, 1, 0} : PlanckShares{1, 0, 0};
    double arriving = 0;
    for (int n = 0; n + 1 < spectrum.groups; ++n) {
      const int g = up ? n : spectrum.groups - 1 - n;
      const double x = spectrum.bounds[up ? g + 1 : g] / colour;
      const PlanckShares edge = planck_shares(x), last = planck_shares(x / factor);
      const double whole = up ? share_between(far, edge) : share_between(edge, far),
                   crossing = up ? share_between(last, edge) : share_between(edge, last);
      const double leaving =
          whole > 0 ? max(energy(g), 0.0) * min(max(crossing / whole, 0.0), 1.0) : 0;
      energy(g) += arriving - leaving;
      arriving = leaving;
      far = edge;
    }
    energy(up ? spectrum.groups - 1 : 0) += arriving;
  }
}

}  // namespace tumult
