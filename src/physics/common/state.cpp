#include "physics/common/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/errors.hpp"

namespace tumult {
namespace {

[[noreturn]] void refuse(const GivenState& given, const std::string& why) {
  std::vector<std::string> parts;
  for (int n = 0; n < state_quantities; ++n) {
    if (given[n]) parts.push_back(fmt::format("{} = {:g}", state_keys[n], given[n].value_or(0)));
  }
  throw InputError(fmt::format("{} {}", fmt::join(parts, " with "), why));
}

double temperature_at(const Eos& eos, double rho, double p) {
  Lookup lookup;
  const auto excess = [&](double t) {
    const Thermo state = eos.at(rho, t, lookup);
    return Residual{state.pressure - p, state.dp_dt};
  };
  return rising_root(excess, 0, 1e20, 300);
}

}  // namespace

void check_pair(const std::array<bool, state_quantities>& given) {
  if (std::ranges::count(given, true) == 2 && (given[given_density] || !given[given_energy]))
    return;
  throw InputError(
      "needs c_m_rho with one of c_m_pressure, c_m_temperature and c_m_sie, or c_m_pressure with "
      "c_m_temperature, and no third");
}

MaterialState state_from(const Eos& eos, const GivenState& given, double least_temperature) {
  const auto& [density, pressure, temperature, energy] = given;
  check_pair(
      {density.has_value(), pressure.has_value(), temperature.has_value(), energy.has_value()});
  Lookup lookup;
  const double rho =
      density ? *density : eos.density(pressure.value_or(0), temperature.value_or(0), lookup);
  if (!(rho > 0 && rho < infinity && eos.admits(rho)))
    refuse(given, "is no state of this material");
  const Gas* gas = eos.ideal_gas();
  const double t = temperature      ? *temperature
                   : energy         ? eos.temperature(rho, *energy, lookup)
                   : gas != nullptr ? pressure.value_or(0) / ((gas->gamma - 1) * rho * gas->cv)
                                    : temperature_at(eos, rho, pressure.value_or(0));
  const Thermo state = eos.at(rho, t, lookup);
  if (!(t > 0 && t < infinity) ||
      (pressure && !(std::abs(state.pressure - *pressure) <=
                     1e-9 * (std::abs(*pressure) + state.isothermal_modulus())))) {
    refuse(given, "is no state of this material above absolute zero");
  }
  if (t < least_temperature) refuse(given, fmt::format("is at {:g} K, below hydro/temp_floor", t));
  return {rho, energy.value_or(state.energy)};
}

}  // namespace tumult
