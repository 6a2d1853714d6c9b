#include "physics/setup/radiation_problems.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "physics/common/matter_view.hpp"
#include "physics/common/uniform_ghosts.hpp"
#include "physics/setup/regions.hpp"

namespace tumult {
namespace {

constexpr double cold_pipe = 5.803e5, hot_pipe = 5.803e6;

struct ShockKeys {
  double place, rho_l, vx_l, temp_l, rho_r, vx_r, temp_r;
};

const KeyRules density_rules{
    .range = positive, .unit = "g/cm^3", .help = "For `shock`: on that side."},
    velocity_rules{.unit = "cm/s", .help = "For `shock`: on that side."},
    temperature_rules{.range = positive, .unit = "K", .help = "For `shock`: on that side."};
const Schema<ShockKeys> shock_schema{
    "problem",
    OnResume::fixed,
    {{"xd",
      &ShockKeys::place,
      {.unit = "cm", .help = "For `shock`: where the right state starts."}},
     {"rho_l", &ShockKeys::rho_l, density_rules},
     {"vx_l", &ShockKeys::vx_l, velocity_rules},
     {"temp_l", &ShockKeys::temp_l, temperature_rules},
     {"rho_r", &ShockKeys::rho_r, density_rules},
     {"vx_r", &ShockKeys::vx_r, velocity_rules},
     {"temp_r", &ShockKeys::temp_r, temperature_rules}}};

std::array<bool, 6> held_sides(const MeshSpec& mesh) {
  std::array<bool, 6> held{};
  for (int side = 0; side < 6; ++side) held[side] = mesh.boundaries[side] == "ic";
  return held;
}

// These problems have a boundary of their own, which is called `ic` or `user`, along one axis.
void check_sides(Reader& reader, MeshSpec& mesh, int axis) {
  std::ranges::replace(mesh.boundaries, std::string("user"), std::string("ic"));
  for (int side = 0; side < 6; ++side) {
    if (side / 2 != axis && mesh.boundaries[side] == "ic")
      return reader.error("parthenon/mesh", "",
                          fmt::format("only ix{0}_bc and ox{0}_bc can be ic or user", axis + 1));
  }
}

}  // namespace

Problem read_radiating_shock(Reader& reader, Registry& registry) {
  const Fluid& fluid = registry.require<Fluid>();
  const ShockKeys keys = reader.read(shock_schema);
  check_sides(reader, registry.mesh_spec, 0);
  std::array<MaterialState, 2> states{};
  try {
    if (!reader.has_errors_in(shock_schema.block))
      states = {state_from(fluid, 0, {keys.rho_l, {}, keys.temp_l, {}}),
                state_from(fluid, 0, {keys.rho_r, {}, keys.temp_r, {}})};
  } catch (const InputError& error) {
    reader.error(shock_schema.block, "", error.what());
  }
  const std::array velocities{Position{keys.vx_l, 0, 0}, Position{keys.vx_r, 0, 0}};
  registry.hooks.boundaries["ic"] = [=, &fluid,
                                     &fields = registry.fields](const BoundaryWork& work) {
    fill_uniform_ghosts(work, fields, fluid, {0, states[work.side], velocities[work.side]});
  };
  registry.require<Optics>().problem = {
      std::nullopt,
      [keys](bool inner, const Position& /*x*/) { return inner ? keys.temp_l : keys.temp_r; },
      held_sides(registry.mesh_spec)};
  return pointwise([=](const Position& x, CellState cell) {
    const int side = x.x >= keys.place ? 1 : 0;
    cell.add(0, states[side], 1, velocities[side]);
  });
}

// The matter beyond a wall is that inside it.
Problem read_pipe(Reader& reader, Registry& registry) {
  const std::string& low_y = registry.mesh_spec.boundaries[2];
  const int axis = low_y == "ic" || low_y == "user" ? 1 : 0;
  check_sides(reader, registry.mesh_spec, axis);
  if (registry.require<Fluid>().flow.feels_forces)
    reader.error("riot", "problem", "this problem needs physics/fixed_fluid");
  const auto wall = [axis](bool inner, const Position& x) {
    return inner && std::abs(x[1 - axis]) <= 0.5 ? hot_pipe : cold_pipe;
  };
  registry.require<Optics>().problem = {
      cold_pipe, wall, held_sides(registry.mesh_spec),
      PrescribedOpacity{.kappa = 20, .wall_kappa = 200, .wall_density = 10}};
  std::ranges::replace(registry.mesh_spec.boundaries, std::string("ic"), std::string("outflow"));
  return read_regions(reader, registry);
}

}  // namespace tumult
