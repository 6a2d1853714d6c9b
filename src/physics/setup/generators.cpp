#include "physics/setup/generators.hpp"

#include <fmt/format.h>

#include <memory>
#include <numbers>

#include "physics/setup/ripples.hpp"

namespace tumult {
namespace {

using std::numbers::pi;

KeyRules state_rules(const char* preset, const char* unit, const char* help) {
  return {.preset = preset, .range = positive, .unit = unit, .help = help};
}

// Adds the first phase of a material at this density and pressure.
struct Filler {
  const Fluid& fluid;

  void operator()(CellState cell, int material, double rho, double p,
                  const Position& velocity) const {
    const int id = fluid.materials[material].first_id;
    cell.add(id, state_from(fluid, id, {rho, p, {}, {}}), 1, velocity);
  }
};

struct TubeKeys {
  double rho_l, p_l, v_l, rho_r, p_r, v_r;
};

const Schema<TubeKeys> tube_schema{
    "shock_tube",
    OnResume::fixed,
    {{"rho_l", &TubeKeys::rho_l,
      state_rules("1", "g/cm^3", "Density of material 0 where x < 0.5.")},
     {"P_l", &TubeKeys::p_l, state_rules("1", "erg/cm^3", "Pressure where x < 0.5.")},
     {"v_l", &TubeKeys::v_l, {.preset = "0", .unit = "cm/s", .help = "Velocity where x < 0.5."}},
     {"rho_r", &TubeKeys::rho_r, state_rules("0.125", "g/cm^3", "Density elsewhere.")},
     {"P_r", &TubeKeys::p_r, state_rules("0.1", "erg/cm^3", "Pressure elsewhere.")},
     {"v_r", &TubeKeys::v_r, {.preset = "0", .unit = "cm/s", .help = "Velocity elsewhere."}}}};

struct FallKeys {
  double p0, vy;
};

const Schema<FallKeys> fall_schema{
    "problem",
    OnResume::fixed,
    {{"P0", &FallKeys::p0,
      state_rules("2.5", "erg/cm^3",
                  "For `gacc`: the pressure, at a density of 1 + 0.1 sin 2 pi y.")},
     {"vy",
      &FallKeys::vy,
      {.preset = "0", .unit = "cm/s", .help = "For `gacc`: the velocity along y."}}}};

struct LayerKeys {
  double amp_v, p0, rho_low;
  std::optional<double> rho_high;
};

const Schema<LayerKeys> layer_schema{
    "rayleightaylor",
    OnResume::fixed,
    {{"amp_v",
      &LayerKeys::amp_v,
      {.preset = "0.01",
       .unit = "cm/s",
       .help = "Peak of the velocity (1 + cos 4 pi t)(1 + cos 3 pi s) / 4, where s runs along "
               "gravity and t across."}},
     {"P0", &LayerKeys::p0, state_rules("2.5", "erg/cm^3", "Pressure at s = 0.")},
     {"rho_low", &LayerKeys::rho_low,
      state_rules("1", "g/cm^3", "Density of material 0, where s < 0.")},
     {"rho_high", &LayerKeys::rho_high,
      state_rules(nullptr, "g/cm^3", "Density of material 1; by default, twice that.")}}};

struct VortexKeys {
  double rho0, p0, amplitude_x, amplitude_y, amplitude_z;
  int waves_x, waves_y, waves_z;
};

const KeyRules wave_rules{.preset = "1", .help = "Wavelengths across the mesh."};
KeyRules amplitude_rules(const char* preset) {
  return {
      .preset = preset, .unit = "cm/s", .help = "Of the velocity, which must have no divergence."};
}

const Schema<VortexKeys> vortex_schema{
    "taylor_green",
    OnResume::fixed,
    {{"rho0", &VortexKeys::rho0, state_rules("1", "g/cm^3", "Density.")},
     {"P0", &VortexKeys::p0,
      state_rules("1", "erg/cm^3", "Pressure, before the vortices add theirs.")},
     {"amplitude_x", &VortexKeys::amplitude_x, amplitude_rules("1")},
     {"amplitude_y", &VortexKeys::amplitude_y, amplitude_rules("-0.5")},
     {"amplitude_z", &VortexKeys::amplitude_z, amplitude_rules("-0.5")},
     {"wave_number_x", &VortexKeys::waves_x, wave_rules},
     {"wave_number_y", &VortexKeys::waves_y, wave_rules},
     {"wave_number_z", &VortexKeys::waves_z, wave_rules}}};

struct RippleKeys {
  double t_l, t_r, p_l, p_r, shock_x, pressure_jump, x0, amp;
  int nmodes, mode_min, seed, nfine;
};

const Schema<RippleKeys> ripple_schema{
    "rm",
    OnResume::fixed,
    {{"T_l", &RippleKeys::t_l, state_rules("300", "K", "Temperature of material 0, on the left.")},
     {"T_r", &RippleKeys::t_r, state_rules("300", "K", "Temperature of material 1.")},
     {"P_l", &RippleKeys::p_l, state_rules("1e6", "erg/cm^3", "Pressure of material 0.")},
     {"P_r", &RippleKeys::p_r, state_rules("1e6", "erg/cm^3", "Pressure of material 1.")},
     {"shock_x",
      &RippleKeys::shock_x,
      {.preset = "0.1", .unit = "cm", .help = "Where a shock starts to the right."}},
     {"pressure_jump",
      &RippleKeys::pressure_jump,
      {.preset = "2", .range = at_least(1), .help = "The shock's ratio of pressures."}},
     {"x0",
      &RippleKeys::x0,
      {.preset = "0.2", .unit = "cm", .help = "Mean place of the interface."}},
     {"amp",
      &RippleKeys::amp,
      {.preset = "3e-3",
       .range = at_least(0),
       .unit = "cm",
       .help = "Largest coefficient of its random modes."}},
     {"nmodes",
      &RippleKeys::nmodes,
      {.preset = "6", .range = {0, 256}, .help = "Modes along each of y and z."}},
     {"mode_min",
      &RippleKeys::mode_min,
      {.preset = "4", .range = {0, 1e6}, .help = "Wavelengths in 1 cm of the longest mode."}},
     {"seed", &RippleKeys::seed, {.preset = "123", .help = "Of the random coefficients."}},
     {"nfine",
      &RippleKeys::nfine,
      {.preset = "16",
       .range = {1, 128},
       .help = "Samples along each axis of a cell that the interface may cut."}}}};

bool has_two_materials(Reader& reader, const Fluid& fluid) {
  if (fluid.materials.size() < 2)
    reader.error("riot", "problem", "this problem needs two materials");
  return fluid.materials.size() >= 2;
}

}  // namespace

Gas ideal_gas_of(Reader& reader, const Fluid& fluid, int material) {
  const Gas* gas = fluid.materials.eos(fluid.materials[material].first_id).shared_ideal_gas();
  if (gas == nullptr)
    reader.error("riot", "problem",
                 fmt::format("this problem needs material {} to be an ideal gas", material));
  return gas != nullptr ? *gas : Gas{2, 1, 0, 0, 0};
}

Problem read_shock_tube(Reader& reader, Registry& registry) {
  return pointwise([keys = reader.read(tube_schema), fill = Filler{registry.require<Fluid>()}](
                       const Position& x, CellState cell) {
    const bool left = x.x < 0.5;
    fill(cell, 0, left ? keys.rho_l : keys.rho_r, left ? keys.p_l : keys.p_r,
         {left ? keys.v_l : keys.v_r, 0, 0});
  });
}

Problem read_free_fall(Reader& reader, Registry& registry) {
  return pointwise([keys = reader.read(fall_schema), fill = Filler{registry.require<Fluid>()}](
                       const Position& x, CellState cell) {
    fill(cell, 0, 1 + 0.1 * std::sin(2 * pi * x.y), keys.p0, {0, keys.vy, 0});
  });
}

Problem read_rayleigh_taylor(Reader& reader, Registry& registry) {
  const Fluid& fluid = registry.require<Fluid>();
  const LayerKeys keys = reader.read(layer_schema);
  has_two_materials(reader, fluid);
  const Gravity gravity = fluid.flow.gravity;
  if (gravity.acceleration == 0 || gravity.axis > 1)
    reader.error("riot", "problem", "this problem needs gravity along x or y");
  return pointwise([keys, gravity, fill = Filler{fluid}](const Position& x, CellState cell) {
    const double s = x[gravity.axis], t = x[1 - gravity.axis];
    const double rho = s < 0 ? keys.rho_low : keys.rho_high.value_or(2 * keys.rho_low);
    Position velocity{};
    velocity[gravity.axis] =
        0.25 * keys.amp_v * (1 + std::cos(4 * pi * t)) * (1 + std::cos(3 * pi * s));
    fill(cell, s < 0 ? 0 : 1, rho, keys.p0 + gravity.acceleration * rho * s, velocity);
  });
}

Problem read_taylor_green(Reader& reader, Registry& registry) {
  const VortexKeys keys = reader.read(vortex_schema);
  const Position extent = registry.mesh_spec.high - registry.mesh_spec.low;
  const Position k = 2 * pi *
                     Position{keys.waves_x / extent.x, keys.waves_y / extent.y,
                              keys.waves_z / extent.z},
                 size{keys.amplitude_x, keys.amplitude_y, keys.amplitude_z}, rates = k * size;
  if (std::abs(dot(k, size)) > 1e-5 * std::sqrt(dot(rates, rates)))
    reader.error(vortex_schema.block, "", "the amplitudes times the wavenumbers must sum to 0");
  return pointwise(
      [=, fill = Filler{registry.require<Fluid>()}](const Position& x, CellState cell) {
        using std::cos, std::sin;
        const auto [a, b, c] = k * x;
        fill(cell, 0, keys.rho0,
             keys.p0 + keys.rho0 / 16 * ((cos(2 * a) + cos(2 * b)) * (cos(2 * c) + 2) - 2),
             size * Position{sin(a) * cos(b) * cos(c), cos(a) * sin(b) * cos(c),
                             cos(a) * cos(b) * sin(c)});
      });
}

Problem read_richtmyer_meshkov(Reader& reader, Registry& registry) {
  const Fluid& fluid = registry.require<Fluid>();
  const RippleKeys keys = reader.read(ripple_schema);
  if (fluid.materials.ionized())
    reader.error("riot", "problem", "this problem is for gases of one temperature");
  if (!has_two_materials(reader, fluid)) return {};
  const auto state = [](const Gas& gas, double p, double t) {
    return MaterialState{p / ((gas.gamma - 1) * gas.cv * t), gas.cv * t};
  };
  const Gas gas = ideal_gas_of(reader, fluid, 0);
  const MaterialState left = state(gas, keys.p_l, keys.t_l),
                      right = state(ideal_gas_of(reader, fluid, 1), keys.p_r, keys.t_r);
  const double g = gas.gamma, jump = keys.pressure_jump,
               compression = ((g + 1) * jump + g - 1) / ((g - 1) * jump + g + 1);
  const MaterialState shocked{compression * left.density, jump / compression * left.energy};
  const double speed =
      std::sqrt(g * keys.p_l / left.density * (1 + (g + 1) * (jump - 1) / (2 * g))) *
      (1 - 1 / compression);
  const auto ripples = std::make_shared<const Ripples>(
      Ripples::Params{keys.x0, keys.amp, keys.nmodes, keys.mode_min, keys.seed, keys.nfine},
      registry.mesh_spec.shape.dimensions);
  return {[=, second = fluid.materials[1].first_id](const Shape& shape, const Geometry& geometry,
                                                    BlockState& block) {
    const std::vector<double> shares = ripples->left_shares(shape, geometry);
    for (int n = 0; n < block.cells; ++n) {
      const Int3 cell = shape.interior().point(n);
      const bool behind = geometry.centre(cell).x < keys.shock_x;
      const double share = shares[n];
      CellState{block, n}.add(0, behind ? shocked : left, share, {behind ? speed : 0, 0, 0});
      CellState{block, n}.add(second, right, 1 - share);
    }
  }};
}

}  // namespace tumult
