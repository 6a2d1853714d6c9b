// A material's ions, and how many electrons each has lost.
#pragma once

#include "matter/models/grid.hpp"

namespace tumult {

// What is measured at room temperature; zero if that is not known.
struct ColdMatter {
  double density = 0, conductivity = 0;  // g/cm^3, and erg/(cm s K)
};

struct Ionisation {
  double atomic_mass = 2, atomic_number = 1;

  // Without a table, every electron is free.
  GridAxis density{}, temperature{};
  int values = 0;
  const double* data = nullptr;
  ColdMatter cold{};

  TUMULT_INLINE bool varies() const { return values > 0; }

  // Beyond the table, it is that at the edge.
  TUMULT_INLINE Interpolated at(double rho, double electron_temperature) const {
    if (!varies()) return {atomic_number, 0, 0};
    return interpolate(data + values, temperature.size, within(density, rho),
                       within(temperature, electron_temperature));
  }

  void relocate(const double* numbers) { data = numbers; }

 private:
  TUMULT_INLINE Bracket within(const GridAxis& axis, double x) const {
    int hint = 0;
    const Bracket found = axis.locate(data, x, hint);
    return found.weight < 0   ? Bracket{found.cell, 0, 0}
           : found.weight > 1 ? Bracket{found.cell, 1, 0}
                              : found;
  }
};

}  // namespace tumult
