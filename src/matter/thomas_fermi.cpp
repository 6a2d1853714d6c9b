#include "matter/thomas_fermi.hpp"

#include "matter/tables/formats.hpp"

namespace tumult {
namespace {

using portable::pow;

TableAxis decades(int first, int last, int nodes_in_each) {
  TableAxis axis;
  for (int n = first * nodes_in_each; n <= last * nodes_in_each; ++n)
    axis.nodes.push_back(pow(10, 1.0 * n / nodes_in_each));
  return axis;
}

// R. M. More, Adv. At. Mol. Phys. 21, 305 (1985), table IV, for hydrogen. The temperature is in eV.
class Isotherm {
 public:
  explicit Isotherm(double t)
      : a_(0.003323 * pow(t, 0.9718) + 9.26148e-5 * pow(t, 3.10165)),
        b_(-portable::exp(-1.7630 + 1.43175 * t / (1 + t) + 0.31546 * pow(t / (1 + t), 7))),
        c_(0.983333 - 0.366667 * t / (1 + t)) {}

  double free_share(double rho) const {
    const double q = pow(pow(rho, c_) + pow(a_ * pow(rho, b_), c_), 1 / c_);
    const double x = 14.3139 * pow(q, 0.6624);
    return x / (1 + x + sqrt(1 + 2 * x));
  }

 private:
  double a_, b_, c_;
};

}  // namespace

Sheet thomas_fermi(double atomic_mass, double atomic_number) {
  Sheet sheet{decades(-30, 6, 12), decades(1, 10, 20)};
  std::vector<Isotherm> isotherms;
  isotherms.reserve(sheet.second.nodes.size());
  for (const double t : sheet.second.nodes)
    isotherms.emplace_back(t / (kelvin_per_ev * pow(atomic_number, 4.0 / 3)));
  std::vector<double>& values = sheet.values["zbar"];
  for (const double rho : sheet.density.nodes) {
    for (const Isotherm& isotherm : isotherms)
      values.push_back(atomic_number * isotherm.free_share(rho / (atomic_number * atomic_mass)));
  }
  return sheet;
}

}  // namespace tumult
