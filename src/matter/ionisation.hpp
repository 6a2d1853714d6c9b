// A material's ions, and how many electrons each has lost.
#pragma once

#include <map>

#include "base/constants.hpp"
#include "base/elementary.hpp"
#include "matter/models/grid.hpp"

namespace tumult {

// What is measured at room temperature; zero if that is not known.
struct ColdMatter {
  double density = 0, conductivity = 0;  // g/cm^3, and erg/(cm s K)

  // An insulator's electrons are bound, and come free as kT, in erg, nears 1 eV.
  template <class T>
  TUMULT_INLINE T free_share(T kt) const {
    constexpr double least_of_a_metal = 5e5;
    if (conductivity == 0 || conductivity >= least_of_a_metal) return 1;
    return portable::exp(min(2 - 2 * cgs::electron_volt / kt, T(0)));
  }
};

// The elements of a compound, by rising atomic number.
class Elements {
 public:
  Elements() = default;

  // From each one's share of the atoms. Any beyond the last place are merged with that one.
  explicit Elements(const std::map<int, double>& atoms) {
    for (const auto& [number, share] : atoms) {
      if (!(share > 0)) continue;
      count_ = min(count_ + 1, most);
      shares_[count_ - 1] += share;
      numbers_[count_ - 1] =
          between(numbers_[count_ - 1], 1.0 * number, share / shares_[count_ - 1]);
    }
  }

  // The mean square of the ions' charges, given their mean. All ions are taken to have one charge,
  // but for those that are stripped.
  template <class T>
  TUMULT_INLINE T mean_square(T mean) const {
    T square = mean * mean;
    double others = 1, charge = 0, squares = 0;  // the last two are sums over stripped ions
    for (int n = 0; n + 1 < count_; ++n) {
      const auto stripped = mean > charge + others * numbers_[n];
      others -= shares_[n];
      charge += shares_[n] * numbers_[n];
      squares += shares_[n] * numbers_[n] * numbers_[n];
      square = select(stripped, squares + (mean - charge) * (mean - charge) / others, square);
    }
    return square;
  }

 private:
  static constexpr int most = 6;

  int count_ = 0;
  double numbers_[most] = {}, shares_[most] = {};
};

struct Ionisation {
  double atomic_mass = 2, atomic_number = 1;

  // Without a table, every electron is free.
  GridAxis density{}, temperature{};
  int values = 0;
  const double* data = nullptr;
  ColdMatter cold{};
  Elements elements{};

  TUMULT_INLINE bool varies() const { return values > 0; }

  // Beyond the table, it is that at the edge.
  template <class T>
  TUMULT_INLINE InterpolatedOf<T> at(T rho, T electron_temperature) const {
    if (!varies()) return {atomic_number, 0, 0};
    return GridPoint<T>(temperature.size, density.bracket(data, rho).within(),
                        temperature.bracket(data, electron_temperature).within())(data + values);
  }

  void relocate(const double* numbers) { data = numbers; }
};

}  // namespace tumult
