#include "physics/setup/plasma_problems.hpp"

#include <numbers>

#include "mesh/block_data.hpp"
#include "physics/setup/error_file.hpp"

namespace tumult {
namespace {

const KeyRules density_rules{.range = positive, .unit = "g/cm^3", .help = "Density."};

struct RelaxationKeys {
  double rho, te, ti;
};

const Schema<RelaxationKeys> relaxation_schema{
    "ei_relax",
    OnResume::fixed,
    {{"rho", &RelaxationKeys::rho, density_rules},
     {"Te0", &RelaxationKeys::te, {.range = positive, .unit = "K", .help = "Of the electrons."}},
     {"Ti0", &RelaxationKeys::ti, {.range = positive, .unit = "K", .help = "Of the ions."}}}};

struct ModeKeys {
  double rho, mean, amplitude, nx, ny, nz;
};

const KeyRules count_rules{.help = "Wavelengths along this axis."};
const Schema<ModeKeys> mode_schema{
    "conduction_analytic",
    OnResume::fixed,
    {{"rho0", &ModeKeys::rho, density_rules},
     {"constant", &ModeKeys::mean, {.range = positive, .unit = "K", .help = "Mean temperature."}},
     {"amplitude", &ModeKeys::amplitude, {.unit = "K", .help = "Of the sine wave on it."}},
     {"nx", &ModeKeys::nx, count_rules},
     {"ny", &ModeKeys::ny, count_rules},
     {"nz", &ModeKeys::nz, count_rules}}};

struct PulseKeys {
  double rho;
};

const Schema<PulseKeys> pulse_schema{
    "gaussian_conduction",
    OnResume::fixed,
    {{"rho0",
      &PulseKeys::rho,
      {.preset = "1",
       .range = positive,
       .unit = "g/cm^3",
       .help = "Density. The temperature is 0.1 + exp(-x^2 / (0.004 diffusivity))."}}}};

bool is_plasma(Reader& reader, const Fluid& fluid) {
  if (!fluid.materials.ionized())
    reader.error("riot", "problem", "this problem needs physics/ionization");
  return fluid.materials.ionized();
}

double diffusivity(Reader& reader, const Fluid& fluid, double rho, double t) {
  if (!is_plasma(reader, fluid)) return 1;
  if (!(fluid.electrons.conductivity > 0))
    reader.error("riot", "problem", "this problem needs a constant electron_conductivity");
  return fluid.electrons.conductivity /
         (rho * fluid.materials.plasma(0).electrons_at(rho, t).de_dt);
}

struct Mode {
  ModeKeys keys;
  Position wavenumbers;
  double diffusivity;

  // The mean over a cell.
  double temperature(const Geometry& geometry, const Int3& cell, double time) const {
    double size = keys.amplitude * std::exp(-diffusivity * dot(wavenumbers, wavenumbers) * time);
    for (int axis = 0; axis < 3; ++axis) {
      const double half = wavenumbers[axis] * geometry.width[axis] / 2;
      size *= half == 0 ? 1 : std::sin(half) / half;
    }
    return keys.mean + size * std::sin(dot(wavenumbers, geometry.centre(cell)));
  }
};

class ModeError : public Package {
 public:
  ModeError(Registry& registry, const Mode& mode)
      : Package(passive(Phase::observers)),
        fluid_(registry.require<Fluid>()),
        mode_(mode),
        time_(registry.time()) {}

  void finish(Mesh& mesh, const std::string& stem, std::int64_t cycles) override {
    const Box interior = mesh.shape().interior();
    ExactSum sum;
    for (int b = 0; b < mesh.blocks(); ++b) {
      const Geometry& geometry = mesh.info().host()[b].geometry;
      const std::vector<Real> state = download(mesh, {fluid_.electrons.state}, {&b, 1}, interior);
      int n = Electrons::temperature * interior.size();
      for_each_point(interior, [&](const Int3& cell) {
        sum.add(geometry.volume(cell) *
                std::abs(state[n++] - mode_.temperature(geometry, cell, time_)));
      });
    }
    append_errors(mesh, stem, cycles, "Te_L1", {mean_error(mesh, sum)});
  }

 private:
  const Fluid& fluid_;
  Mode mode_;
  const double& time_;
};

}  // namespace

Problem read_relaxation(Reader& reader, Registry& registry) {
  const Fluid& fluid = registry.require<Fluid>();
  is_plasma(reader, fluid);
  return pointwise(
      [&fluid, keys = reader.read(relaxation_schema)](const Position& /*x*/, CellState cell) {
        cell.add(0, state_from(fluid, 0, {keys.rho, {}, keys.ti, {}}, keys.te), 1);
      });
}

Problem read_heat_mode(Reader& reader, Registry& registry) {
  const Fluid& fluid = registry.require<Fluid>();
  const ModeKeys keys = reader.read(mode_schema);
  const MeshSpec& mesh = registry.mesh_spec;
  Mode mode{keys, {keys.nx, keys.ny, keys.nz}, diffusivity(reader, fluid, keys.rho, keys.mean)};
  for (int axis = 0; axis < 3; ++axis)
    mode.wavenumbers[axis] *= axis < mesh.shape.dimensions
                                  ? 2 * std::numbers::pi / (mesh.high[axis] - mesh.low[axis])
                                  : 0;
  registry.packages.push_back(std::make_unique<ModeError>(registry, mode));
  return {[&fluid, mode](const Shape& shape, const Geometry& geometry, BlockState& block) {
    for (int n = 0; n < block.cells; ++n) {
      const double t = mode.temperature(geometry, shape.interior().point(n), 0);
      CellState{block, n}.add(0, state_from(fluid, 0, {mode.keys.rho, {}, t, {}}), 1);
    }
  }};
}

Problem read_heat_pulse(Reader& reader, Registry& registry) {
  const Fluid& fluid = registry.require<Fluid>();
  const double rho = reader.read(pulse_schema).rho,
               spread = 0.004 * diffusivity(reader, fluid, rho, 1);
  reader.ignore(pulse_schema.block, {"T0", "Te0"}, "the pulse has a fixed height");
  return pointwise([&fluid, rho, spread](const Position& x, CellState cell) {
    cell.add(0, state_from(fluid, 0, {rho, {}, 0.1 + std::exp(-x.x * x.x / spread), {}}), 1);
  });
}

}  // namespace tumult
