#include "matter/library.hpp"

namespace tumult {
namespace {

Gas gas(double gamma, double molar_mass) {
  constexpr double gas_constant = 8.3144621e7;
  return {gamma, gas_constant / (molar_mass * (gamma - 1)), 0, 0, 0};
}

// At rest at 298 K and no pressure.
Gruneisen solid(double rho0, double c0, double s1, double s2, double gamma0, double b, double cv) {
  return with_density_cap({c0, s1, s2, 0, gamma0, b, rho0, 298, 0, cv, infinity});
}

}  // namespace

const std::map<std::string, LibraryEntry>& material_library() {
  static const std::map<std::string, LibraryEntry> library{
      {"air", {gas(1.4, 28.965), 14.55, 7.26}},
      {"helium", {gas(5.0 / 3, 4.0026), 4.0026, 2}},
      {"argon", {gas(5.0 / 3, 39.95), 39.95, 18}},
      {"SF6", {gas(1.094, 146.05), 146.05 / 7, 10}},
      {"water", {solid(1, 1.48e5, 1.75, 0, 0.5, 0, 4.18e7), 18.015 / 3, 10.0 / 3}},
      {"PMMA", {solid(1.182, 2.18e5, 2.088, -1.124, 0.85, 0, 1.2e7), 100.12 / 15, 3.6}},
      {"polystyrene", {solid(1.044, 2.746e5, 1.319, 0, 1.18, 0, 1.2e7), 6.5095, 3.5}},
      {"aluminium", {solid(2.703, 5.24e5, 1.4, 0, 1.97, 0.48, 8.85e6), 26.982, 13}},
      {"titanium", {solid(4.528, 5.22e5, 0.767, 0, 1.09, 0, 5.2e6), 47.867, 22}},
      {"iron", {solid(7.85, 3.574e5, 1.92, 0, 1.69, 0, 4.5e6), 55.845, 26}},
      {"copper", {solid(8.93, 3.94e5, 1.489, 0, 2.02, 0.47, 3.83e6), 63.546, 29}}};
  return library;
}

Gruneisen with_density_cap(Gruneisen solid) {
  const auto past_pole = [&](double eta) {
    return Residual{eta * (solid.s1 + eta * (solid.s2 + eta * solid.s3)) - 1,
                    solid.s1 + eta * (2 * solid.s2 + 3 * eta * solid.s3)};
  };
  constexpr double step = 0x1p-12;
  solid.rho_max = infinity;
  for (int n = 1; n * step <= 1 && solid.rho_max == infinity; ++n) {
    if (past_pole(n * step).value < 0) continue;
    const double pole = rising_root(past_pole, (n - 1) * step, n * step, (n - 0.5) * step);
    solid.rho_max = 0.99 * solid.rho0 / (1 - pole + 10 * rounding_error);
  }
  return solid;
}

}  // namespace tumult
