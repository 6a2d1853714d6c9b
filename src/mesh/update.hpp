// The stages of a Runge-Kutta step, and the updates that the mesh makes for simple fields.
#pragma once

#include "mesh/mesh.hpp"

namespace tumult {

// out = start + in_weight (in - start) + dt L(in, time)
struct Stage {
  Part start, in, out;
  Real in_weight;
  Real dt;      // already multiplied by the stage's own weight
  double step;  // the whole step's length
  double time;  // at which `in` holds
  int index;
  bool last;
  double share;  // how much of a change to `out` remains at the end of the step
};

// Written as a step from `start`, so that a cell that nothing changes keeps its bits.
template <class T>
TUMULT_INLINE T advanced(Real in_weight, const T& start, const T& in, const T& increment) {
  return start + (in_weight * (in - start) + increment);
}

// Advances fields flagged with_fluxes: L is minus the divergence of their flux fields.
void apply_fluxes(const Mesh& mesh, const Partition& partition, const Stage& stage, Field field);

// Copies the interior of a field.
void copy_field(const Mesh& mesh, const BlockList& blocks, Field field, Part from, Part to);

}  // namespace tumult
