#include "physics/common/materials.hpp"

#include "matter/closure/mixture.hpp"

namespace tumult {

struct Materials::Copies {
  explicit Copies(const MaterialModels& models)
      : eos(models.eos), electron_eos(models.electron_eos), ionisations(models.ionisations) {
    std::vector<IdealGas> ideal(models.eos.size());
    for (const int id : models.ideal_ids) {
      const Gas& gas = *models.eos[id].model.ideal_gas();
      ideal[id] = IdealGas::from_gamma_cv(gas.gamma, gas.cv);
    }
    gases.assign(ideal);
    std::vector<Real> least;
    least.reserve(models.eos.size());
    for (const Owned<Eos>& each : models.eos)
      least.push_back(static_cast<Real>(least_energy_of(each.model)));
    least_energy.assign(least);
  }

  OnDevice<Eos> eos, electron_eos;
  OnDevice<Ionisation> ionisations;
  Array<IdealGas> gases;
  Array<Real> least_energy;
};

Materials::Materials(std::vector<Material> list, MaterialModels models)
    : list_(std::move(list)),
      models_(std::move(models)),
      on_device_(std::make_shared<const Copies>(models_)),
      view_{on_device_->eos.span(),
            ionized() ? on_device_->electron_eos.span() : DeviceSpan<const Eos>{},
            ionized() ? on_device_->ionisations.span() : DeviceSpan<const Ionisation>{},
            {on_device_->gases.data()},
            {on_device_->least_energy.data()},
            models_.ideal_ids} {}

Mechanical mechanical_state(const Materials& materials, int id, const MaterialState& state) {
  if (materials.ionized()) {
    const PlasmaState plasma = materials.plasma(id).at(state.density, state.t);
    return {
        plasma.pressure(),
        safe_modulus(plasma.ions, state.t.ions) + safe_modulus(plasma.electrons, state.t.electrons),
        plasma.electrons.pressure};
  }
  Lookup lookup;
  const Thermo own = materials.eos(id).at(state.density, state.t.ions, lookup);
  return {own.pressure, safe_modulus(own, state.t.ions), 0};
}

double least_energy_of(const Eos& eos) {
  double least = infinity;
  Lookup lookup;
  for (int n = -40; n <= 16; ++n) {
    const double rho = std::ldexp(1, n / 2) * (n % 2 == 0 ? 1 : 1.4);
    if (eos.admits(rho)) least = min(least, eos.at(rho, 0, lookup).energy);
  }
  return min(least, 0.0);
}

}  // namespace tumult
