#include "matter/library.hpp"

#include "matter/solids.hpp"

namespace tumult {
namespace {

Gas gas(double gamma, double molar_mass) {
  constexpr double gas_constant = 8.3144621e7;
  return {gamma, gas_constant / (molar_mass * (gamma - 1)), 0, 0, 0};
}

struct SolidEntry {
  double rho0, c0, s1, s2, gamma0, b, cv;  // g/cm^3, km/s and J/(kg K)
  double fastest;  // the particle speed up to which the fit follows measured shocks, in km/s
  double atomic_mass, atomic_number;
  double conductivity;  // W/(m K)
};

// At rest at 298 K and no pressure.
LibraryEntry solid(const SolidEntry& own) {
  const GruneisenFit fit{1e5 * own.c0, own.s1,   own.s2, 0, own.gamma0,
                         own.b,        own.rho0, 298,    0, 1e4 * own.cv};
  Eos eos = completed(fit, Temperature::of_heat);
  eos.densest_measured = shocked_density(fit, 1e5 * own.fastest);
  return {eos, own.atomic_mass, own.atomic_number, {own.rho0, 1e5 * own.conductivity}};
}

}  // namespace

const std::map<std::string, LibraryEntry>& material_library() {
  static const std::map<std::string, LibraryEntry> library{
      {"air", {gas(1.4, 28.965), 14.55, 7.26}},
      {"helium", {gas(5.0 / 3, 4.0026), 4.0026, 2}},
      {"argon", {gas(5.0 / 3, 39.95), 39.95, 18}},
      {"SF6", {gas(1.094, 146.05), 146.05 / 7, 10}},
      {"water", solid({1, 1.48, 1.75, 0, 0.5, 0, 4180, 3.5, 18.015 / 3, 10.0 / 3, 0.6})},
      {"PMMA", solid({1.182, 2.18, 2.088, -1.124, 0.85, 0, 1460, 17, 100.12 / 15, 3.6, 0.19})},
      {"polystyrene", solid({1.044, 2.746, 1.319, 0, 1.18, 0, 1345, 45, 6.5095, 3.5, 0.13})},
      {"aluminium", solid({2.703, 5.24, 1.4, 0, 1.97, 0.48, 885, 6, 26.982, 13, 237})},
      {"titanium", solid({4.528, 4.877, 1.049, 0, 1.23, 0.17, 520, 7, 47.867, 22, 22})},
      {"iron", solid({7.85, 3.935, 1.578, 0, 1.69, 0, 450, 7.7, 55.845, 26, 80})},
      {"copper", solid({8.93, 3.94, 1.489, 0, 2.02, 0.47, 383, 10, 63.546, 29, 401})}};
  return library;
}

}  // namespace tumult
