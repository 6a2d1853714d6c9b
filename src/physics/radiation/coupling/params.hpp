// How radiation diffuses and couples to matter. Transport uses these too.
#pragma once

#include <optional>

#include "package/columns.hpp"
#include "package/registry.hpp"
#include "physics/common/matter_view.hpp"
#include "solvers/solver_keys.hpp"

namespace tumult {

enum class FluxLaw : int { p1, classical, limited };
enum class Wall : int {
  zero_flux,
  fixed,
  marshak,
  open,  // Marshak's, behind as much of the same matter as the mesh is long
};

TUMULT_INLINE bool is_lit(Wall wall) { return wall == Wall::fixed || wall == Wall::marshak; }

struct RadiationSide {
  Wall wall = Wall::zero_flux;
  double temperature = 0;
  int column = 0;  // of the table of drives, if above 0
  bool scripted = false;
};

struct RadiationSource {
  Position low, high;
  double power, start, end;
  std::optional<double> temperature;
};

struct StepControl {
  double cfl, least_temperature, change, temperature_scale, reduction;
};

struct RefinementControl {
  bool on;
  double threshold, least_temperature, least_density, radius;
};

struct RadiationParams {
  FluxLaw law;
  bool planck_means, update_temperature, force, print_passes, report_timings;
  bool heats = true;
  int passes;
  double tolerance, a, c;
  double frequency_scale = 1;  // h / k over its true value
  OpacityLimits limits;
  std::vector<double> shares;
  std::optional<double> initial_temperature;
  std::array<RadiationSide, 6> sides;
  Columns drives;
  UserClass script;
  std::vector<RadiationSource> sources;
  StepControl step;
  RefinementControl refinement;
  SolverParams solver;
};

// Whether radiation is to push the matter, given the key `radiation_force` of this block.
bool read_force(Reader& reader, const std::string& block, std::optional<bool> given, bool possible);

void read_sources(Reader& reader, bool needs_temperature, RadiationParams& params);

}  // namespace tumult
