// The materials and their fields, as packages share them.
#pragma once

#include <string>
#include <vector>

#include "matter/closure/mixture.hpp"
#include "matter/ideal_gas.hpp"
#include "matter/owned.hpp"
#include "matter/plasma.hpp"
#include "physics/common/closure_call.hpp"

namespace tumult {

// Each phase has a sparse id of its own, and kernels treat it as a material.
struct Material {
  std::string name;  // may be empty
  int first_id, phases;

  IdSet ids() const { return IdSet::first(first_id + phases) - IdSet::first(first_id); }
};

// The conserved variables of one block.
struct FluidBlock {
  const FieldView* masses;
  int block;
  IdSet ids;
  BlockView momentum, energy;

  TUMULT_INLINE BlockView mass(int id) const { return (*masses)(block, id); }
};

// One part of the conserved fields, for a kernel to capture.
struct FluidView {
  FieldView mass, momentum, energy;
  DeviceSpan<const IdSet> ids;

  TUMULT_INLINE FluidBlock operator()(int b) const {
    return {&mass, b, ids[b], momentum(b), energy(b)};
  }
};

enum class Closure { pte, pressure };

// What closing a cell gives. Only the general scheme stores it.
struct ClosedFields {
  Field fraction, energy;  // sparse, and for each volume of the cell
  Field state;

  // The components of `state`. A modulus that is not positive marks an invalid cell. The stamp is
  // one more than the level on which the cell was closed, so remeshing spoils it.
  enum Component { pressure, modulus, temperature, stamp, components };
};

// A conserved density of something that the flow carries along.
struct Rider {
  Field field;
  IdSet carrier;  // the ids on whose mass it rides; if none, it rides on the volume

  // For one on the volume, either may be given. The first is sparse: each material's part, which
  // moves with that material. The second has, as component 0, a pressure that works on the rider.
  Field parts{}, pressure{};
};

// If they have a temperature of their own. The models and the closed temperature are then the
// ions'; energies and pressure are still totals.
struct Electrons {
  enum Component { pressure, energy, temperature, viscosity, components };  // of `state`

  // By id.
  std::vector<Owned<Eos>> models;
  std::vector<Owned<Ionisation>> ionisations;
  DeviceSpan<const Eos> eos{};
  DeviceSpan<const Ionisation> ionisation{};

  // What the flow carries is the sum over materials of volume fraction times this.
  TUMULT_INLINE static double amount_of(double energy_for_each_volume, double power) {
    return power == 1 ? energy_for_each_volume : portable::pow(energy_for_each_volume, power);
  }
  double power = 1;
  int rider = -1;
  Field amount{}, parts{}, state{};

  double conductivity = 0;  // if it is a constant
};

// A uniform acceleration along one axis.
struct Gravity {
  int axis = 0;
  double acceleration = 0;
};

struct Fluid {
  Field mass;  // sparse: each id's mass per cell volume
  Field momentum, energy;
  std::vector<Material> materials;
  std::vector<Owned<Eos>> models;  // by id
  Closure closure = Closure::pte;
  PteParams pte{};

  // For kernels, by id.
  DeviceSpan<const Eos> eos{};
  IdSet ideal_ids{};                      // those that are closed without iterating
  DeviceSpan<const IdealGas> gases{};     // for those
  DeviceSpan<const Real> least_energy{};  // for each gram, at absolute zero

  // Ideal gases with PLM and HLLC on a Cartesian mesh have kernels of their own. Whatever needs
  // more calls this while it registers, before hydrodynamics does.
  void use_general_scheme(Fields& fields);
  bool general = false;
  ClosedFields closed{};

  // Adds its field, which then shares the fallback, flux correction and prolongation of the masses.
  Field add_rider(Fields& fields, const std::string& label, const std::string& suffix,
                  IdSet carrier);
  std::vector<Rider> riders{};
  std::vector<std::string> rider_labels{};  // by which regions and boundaries ask for them
  DeviceSpan<const Rider> device_riders{};  // once all packages have registered

  Electrons electrons{};
  bool ionized() const { return !electrons.models.empty(); }
  Plasma plasma(int id) const {
    return {models[id].model, electrons.models[id].model, electrons.ionisations[id].model};
  }

  // If set, it closes the cells in place of hydrodynamics.
  std::function<void(const Mesh&, const ClosureCall&, const IndexSpace&)> own_closure{};

  Gravity gravity{};
  Gravity hydrostatic{};  // the part of it that reconstruction holds in balance with pressure
  double cfl = 0;
  bool feels_forces = true;  // or else its velocity is prescribed
  bool forced = false;       // even a uniform state may change within a step

  int ids() const { return static_cast<int>(models.size()); }
  FluidView view(const Mesh& mesh, Part part) const {
    return {mesh.view(mass, part), mesh.view(momentum, part), mesh.view(energy, part),
            mesh.pack().ids};
  }
};

// The energy for each gram at absolute zero, at its least over a wide range of densities; at most
// 0.
double least_energy_of(const Eos& eos);

struct Motion {
  Real3 velocity;
  Real internal_energy;  // per volume
  Real inverse_density;
};

TUMULT_INLINE Motion motion_of(Real density, const Real3& momentum, Real total_energy) {
  const Real inverse = 1 / density;
  return {inverse * momentum, total_energy - 0.5_r * dot(inverse * momentum, momentum), inverse};
}

// Fills the scratch `density` for the points of the range, or for those `offset` away from them.
template <class Range, class Densities>
TUMULT_INLINE void sum_masses(const Range& range, const FluidBlock& fluid, Densities& density,
                              const Int3& offset = {}) {
  sweep(range, [&](auto at) { density.set(at, 0); });
  for (const int id : fluid.ids) {
    const BlockView mass = fluid.mass(id).moved(offset);
    inner(range, [&](auto at) { density.set(at, density(at) + mass(at)); });
  }
}

}  // namespace tumult
