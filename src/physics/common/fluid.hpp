// The materials and their conserved variables, as packages share them.
#pragma once

#include <string>
#include <vector>

#include "matter/ideal_gas.hpp"
#include "mesh/mesh.hpp"

namespace tumult {

struct Material {
  std::string name;  // may be empty
  double gamma, cv;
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

struct Fluid {
  Field mass;  // sparse: each material's mass per cell volume
  Field momentum, energy;
  std::vector<Material> materials;
  DeviceSpan<const IdealGas> gases;

  FluidView view(const Mesh& mesh, Part part) const {
    return {mesh.view(mass, part), mesh.view(momentum, part), mesh.view(energy, part),
            mesh.pack().ids};
  }
};

struct Motion {
  Real3 velocity;
  Real internal_energy;  // per volume
  Real inverse_density;
};

TUMULT_INLINE Motion motion_of(Real density, const Real3& momentum, Real total_energy) {
  const Real inverse = 1 / density;
  return {inverse * momentum, total_energy - 0.5_r * dot(inverse * momentum, momentum), inverse};
}

}  // namespace tumult
