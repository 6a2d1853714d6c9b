// What a deck says about lasers.
#pragma once

#include "mesh/mesh_spec.hpp"
#include "physics/lasers/beam.hpp"
#include "physics/lasers/pulse.hpp"

namespace tumult {

// How a cell's plasma is seen.
struct MediumRules {
  double coulomb_log;  // 0 stands for that of the Debye length
  double least_ionisation;
  bool fourth_order;
  double thin = infinity;  // a density of electrons that is well below every beam's critical one
};

// How rays behave.
struct RayRules {
  enum Wall { open, mirror, periodic };

  bool absorbed;
  double surface_share, cutoff;
  Wall walls[6];
  bool far_wall_reflects;  // the one opposite to that by which a ray came in
};

struct HeatingRules {
  double safety, rise, opaque_depth;
};

struct LaserParams {
  MediumRules medium;
  RayRules rays;
  HeatingRules heating;
  int rays_written, critical_level;

  // By beam.
  std::vector<std::string> blocks{};
  std::vector<Beam> beams{};
  std::vector<Pulse> pulses{};

  std::vector<SpotRow> spot_rows{};
};

// It is nothing without physics/lasers.
std::optional<LaserParams> read_lasers(Reader& reader, const MeshSpec& mesh);

}  // namespace tumult
