// The kernel that fills the ghosts of an inflow boundary.
#pragma once

#include "physics/common/state.hpp"

namespace tumult {

// What every ghost cell of a side gets.
struct Entering {
  int id;
  Real density, internal_energy, pressure, modulus, temperature;
  Real3 velocity;
  Real electron_amount;
  Real3 electrons;  // the first components of their state
};

Entering entering(const Fluid& fluid, int id, const MaterialState& state, const Position& v);

// `marked` says, for each rider, whether it enters.
void fill_inflow(const BoundaryWork& work, const Fluid& fluid, const Entering& state,
                 const SharedList<int>& marked);

}  // namespace tumult
