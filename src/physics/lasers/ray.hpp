// A ray, and what a trace reports.
#pragma once

#include "exec/reducers.hpp"
#include "mesh/exchange/particles.hpp"

namespace tumult {

// The energy of all rays of a trace. Each has a whole number of quanta, so sums are exact.
inline constexpr double all_quanta = 0x1p50;

// As a particle, it lies within the block that it is to enter.
struct Ray : Particle {
  Position u, v;  // as in Region::Entry
  double energy, least_energy;
  double inverse_critical;
  double density;  // over the critical one, where it comes from
  double time;     // since it entered the mesh, times the speed of light
  int axis, sign;  // of the face that it is crossing; the axis is -1 if there is none
  int window;      // the side of the mesh by which it came in
  int segments;    // so far, one for each cell
  int stalls;      // the very short ones among the last
};

struct RayTotals {
  Tally launched;  // with the rays that miss the mesh
  Tally escaped;   // with the next two
  Tally missed, trapped;
  Tally segments;
  Tally passed_on;  // rays that wait for another rank
};

struct PathPoint {
  Position position;  // in the mesh's coordinates
  double time, share, density;
  int ray, block;  // the second is -1 on the ranks that the point is not on
};

}  // namespace tumult
