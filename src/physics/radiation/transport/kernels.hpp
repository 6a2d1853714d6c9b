// What the kernels of radiation transport are given, and the calls that launch them.
//
// A face passes a part theta of what arrives from upwind, and in place of the rest each of its two
// cells sees its own source function S. With theta from the face's optical depth, the flux is that
// of diffusion at any depth. For each group and direction, and times the cell's volume V:
//
//   V / c dI/dt = sum over inlets of rate (I upwind - S) - sum over outlets of rate (I - S)
//                 + sigma V (S - I)
//
// A face's rate is |n| times its opening, which is theta times its area. Turning has rates too.
#pragma once

#include "physics/radiation/coupling/kernels.hpp"
#include "physics/radiation/transport/params.hpp"

namespace tumult {

// The components of TransportWork::terms for each group.
enum CellTerm {
  turning,  // the difference of the two radial areas, times their theta
  source_function,
  held,      // implicit: V / (c dt) + sigma V
  emitted,   // implicit: what the cell gives every direction
  all_matt,  // the sum over sides
  cell_terms
};

// The components of TransportWork::surfaces for each side and group: see surfaces.cpp.
enum SurfaceTerm {
  matt,       // the area that reflects
  reflected,  // implicit: the intensity that it sends back
  surface_terms
};

struct TransportWork : RadiationWork {
  DeviceSpan<const Direction> directions;
  int count, chain;
  Position half_range;  // the mean of |n| / 2 along each axis
  Incoming walls[6];
  double beyond[6];  // how much of the matter beside a wall lies between it and its drive
  bool open_walls;
  FieldView stored;
  Faces openings;
  Values terms, surfaces;

  TUMULT_INLINE double& term(CellTerm which, int b, int g, int n) const {
    return terms(b, cell_terms * g + which, n);
  }

  TUMULT_INLINE double& surface(SurfaceTerm which, int b, int side, int g, int n) const {
    return surfaces(b, surface_terms * (side * spectrum.groups + g) + which, n);
  }

  // Theta. The flux is c (half_range theta + theta^2 / (3 depth)) times the drop in energy: the
  // first term from taking the upwind side, the second from the cells' own anisotropy. That second
  // term fades as the face becomes a surface, all of whose depth lies on one side.
  TUMULT_INLINE double passed(int axis, double depth, double one_sided = 0) const {
    const double x = 1.5 * half_range[axis] * depth;
    return 1 / (x + sqrt(1 + x * x) + one_sided * x / (1 + x));
  }

  // body(group, source function), at the temperature of the iterate or else of the start.
  template <class Body>
  TUMULT_INLINE void for_each_source(int b, const Int3& at, int n, bool own_temperature,
                                     const Values& energies, const Body& body) const {
    for_each_emitted(b, n,
                     own_temperature ? cell(b, iterate_temperature, n) : matter.temperature(b, at),
                     [&](int g, double black, double /*slope*/) {
                       const double e = energies(b, g, n), k = c * dt * opacity(b, g, n);
                       body(g, k > 0 ? e + coupling(b, g, n) / k * (black - e) : e);
                     });
  }
};

// rays.cpp: what both solvers use. Intensities are by group, and then direction.
void load_intensities(const TransportWork& work, const Values& rays);
// With `rescale`, their energy is made that of `start`, times the factor, from that of `energy`.
void store_intensities(const TransportWork& work, const Values& rays, bool rescale, double factor);
void spread_energies(const TransportWork& work);  // from the stored energies, evenly
void sum_stored_intensities(const TransportWork& work);
// Also the conductances with which diffusion accelerates the implicit solver.
void set_openings(const TransportWork& work);
void set_turning(const TransportWork& work);
void set_spectrum(const TransportWork& work, int side, const double* energies);
void fill_walls(const TransportWork& work, const Values& rays);

// surfaces.cpp
void find_surfaces(const TransportWork& work);
// For a sweep, with what the cells' energies have gained since the last.
void keep_reflections(const TransportWork& work, const Values& rays, const Values& change);
void add_reflections(const TransportWork& work, const Values& from, const Values& to,
                     double weight);

// explicit.cpp. A stage streams to = (1 - weight) to + weight (from + dt rate), and leaves that
// energy in `energy` and `start`. Once the matter has had its share of `start`, it collides.
void stream(const TransportWork& work, const Values& from, const Values& to, double weight);
void collide(const TransportWork& work, const Values& rays, double weight, bool own_temperature);

// implicit.cpp
void sum_energies(const TransportWork& work, const Values& rays);  // into `energy`
// Sets the drifts with which diffusion has the fluxes of these intensities.
void match_fluxes(const TransportWork& work, const Values& rays);
// Solves within each block, for the sources of `energy`. The ghosts first gain `change`.
void sweep_blocks(const TransportWork& work, const Values& rays, const Values& change,
                  bool own_temperature);
// Into `spare`: volume times (values - subtracted).
void weigh_difference(const TransportWork& work, const Values& values, const Values& subtracted);

}  // namespace tumult
