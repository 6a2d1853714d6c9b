// Values of fields at particles, and their motion with the flow. Both interpolate linearly along
// each axis between the centres of cells, so they are continuous across faces.
#pragma once

#include "mesh/exchange/particles.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

// Of the current state, with a value for each gap too. The field must be active, and have ghosts.
std::vector<double> sample(const Mesh& mesh, const Variable& variable, int component,
                           const Particles<>& particles);

// A part of the step from the copy `before` to the current one. Both must have ghosts.
struct Drift {
  Part before;
  double dt;
  double start, middle;  // as fractions of the whole step
};

// The midpoint rule, with the velocity linear in time. Particles pass through periodic boundaries,
// turn back at walls and leave through the rest.
void advect(const Mesh& mesh, const Fluid& fluid, const Drift& drift, const Particles<>& particles);

// The most cells that the flow crosses along an axis in a second, on this rank.
double fastest_drift(const Mesh& mesh, const Fluid& fluid, Part copy);

}  // namespace tumult
