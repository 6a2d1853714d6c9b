// Prolongs all conserved variables of a cell with one limiter.
//
// Every variable takes its central difference along an axis times the same factor. A child is then
// a linear combination of coarse states, so uniform pressure, temperature and velocity stay
// uniform across any interface, and fractions still sum to one.
#pragma once

#include "physics/common/fluid.hpp"

namespace tumult {

ProlongationHook fluid_prolongation(const Fluid& fluid);

}  // namespace tumult
