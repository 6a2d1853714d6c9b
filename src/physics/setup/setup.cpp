#include "physics/setup/setup.hpp"

#include "physics/setup/linear_modes.hpp"
#include "physics/setup/regions.hpp"

namespace tumult {
namespace {

struct SetupKeys {
  std::string problem;
};

const Schema<SetupKeys> schema{
    "riot",
    OnResume::fixed,
    {{"problem",
      &SetupKeys::problem,
      {.choices = {"region_pgen", "linear_modes", "shock_tube"},
       .help = "The initial state: from `<regionN>`, `<problem>` or `<shock_tube>`."}}}};

struct TubeKeys {
  double rho_l, p_l, v_l, rho_r, p_r, v_r;
};

const Schema<TubeKeys> tube_schema{
    "shock_tube",
    OnResume::fixed,
    {{"rho_l",
      &TubeKeys::rho_l,
      {.preset = "1",
       .range = positive,
       .unit = "g/cm^3",
       .help = "Density of material 0 where x < 0.5."}},
     {"P_l",
      &TubeKeys::p_l,
      {.preset = "1", .range = positive, .unit = "erg/cm^3", .help = "Pressure there."}},
     {"v_l", &TubeKeys::v_l, {.preset = "0", .unit = "cm/s", .help = "Velocity there."}},
     {"rho_r",
      &TubeKeys::rho_r,
      {.preset = "0.125", .range = positive, .unit = "g/cm^3", .help = "Density elsewhere."}},
     {"P_r",
      &TubeKeys::p_r,
      {.preset = "0.1", .range = positive, .unit = "erg/cm^3", .help = "Pressure elsewhere."}},
     {"v_r", &TubeKeys::v_r, {.preset = "0", .unit = "cm/s", .help = "Velocity elsewhere."}}}};

Problem read_shock_tube(Reader& reader, const Material& gas) {
  return
      [keys = reader.read(tube_schema), gamma = gas.gamma](const Position& x, PointState& state) {
        const bool left = x.x < 0.5;
        const double density = left ? keys.rho_l : keys.rho_r, speed = left ? keys.v_l : keys.v_r;
        state.masses[0] = density;
        state.momentum.x = density * speed;
        state.energy = (left ? keys.p_l : keys.p_r) / (gamma - 1) + 0.5 * density * speed * speed;
        return true;
      };
}

}  // namespace

void register_setup(Reader& reader, Registry& registry) {
  const Fluid& fluid = registry.require<Fluid>();
  const std::string name = reader.read(schema).problem;
  Problem problem;
  if (name == "region_pgen") problem = read_regions(reader, fluid.materials);
  if (name == "linear_modes") problem = read_linear_modes(reader, registry);
  if (name == "shock_tube") problem = read_shock_tube(reader, fluid.materials[0]);
  registry.generate = [fluid, problem](Mesh& mesh, Tree tree) {
    generate(mesh, std::move(tree), fluid, problem);
  };
}

}  // namespace tumult
