#include "physics/setup/linear_modes.hpp"

#include <fmt/format.h>

#include <numbers>

#include "mesh/block_data.hpp"
#include "physics/setup/error_file.hpp"
#include "physics/setup/generators.hpp"

namespace tumult {
namespace {

struct WaveKeys {
  int iprob, wave_flag;
  double amp, nperiod, vflow;
  bool along_x1, along_x2, along_x3;
};

const KeyRules along{.preset = "false",
                     .help = "Send the wave along this axis, not across the box."};
const Schema<WaveKeys> schema{
    "problem",
    OnResume::fixed,
    {{"iprob",
      &WaveKeys::iprob,
      {.range = {1, 4},
       .help = "For `linear_modes`. 1: one gas. Otherwise two like gases: in layers (2), 1 to 9 "
               "(3), or varying with the wave (4)."}},
     {"wave_flag",
      &WaveKeys::wave_flag,
      {.range = {0, 4},
       .help = "0 and 4: sound, against and along the direction. 1 and 2: shear. 3: entropy."}},
     {"amp",
      &WaveKeys::amp,
      {.range = {-0.5, 0.5}, .help = "Amplitude, on a density and sound speed of 1."}},
     {"nperiod",
      &WaveKeys::nperiod,
      {.preset = "1", .range = positive, .help = "Periods to run; this replaces `tlim`."}},
     {"vflow",
      &WaveKeys::vflow,
      {.preset = "0", .unit = "cm/s", .help = "Background speed along the wave."}},
     {"along_x1", &WaveKeys::along_x1, along},
     {"along_x2", &WaveKeys::along_x2, along},
     {"along_x3", &WaveKeys::along_x3, along}}};

// The wave's normal, two tangents, and the length that fits the box once along each used axis.
struct WaveFrame {
  Position normal, first, second;
  double length = infinity;
};

WaveFrame wave_frame(const WaveKeys& keys, const MeshSpec& mesh) {
  const Position box = mesh.high - mesh.low;
  const auto cos_sin = [](double x, double y) {
    return std::pair(x / std::sqrt(x * x + y * y), y / std::sqrt(x * x + y * y));
  };
  auto [ca, sa] = mesh.shape.dimensions > 1 ? cos_sin(box.y, box.x) : cos_sin(1, 0);
  auto [cb, sb] =
      mesh.shape.dimensions > 2 ? cos_sin(2 * box.z, box.x * ca + box.y * sa) : cos_sin(1, 0);
  if (keys.along_x1 || keys.along_x2 || keys.along_x3) {
    std::tie(ca, sa) = keys.along_x2 ? cos_sin(0, 1) : cos_sin(1, 0);
    std::tie(cb, sb) = keys.along_x3 ? cos_sin(0, 1) : cos_sin(1, 0);
  }
  WaveFrame frame{{cb * ca, cb * sa, sb}, {-sa, ca, 0}, {-sb * ca, -sb * sa, cb}};
  for (int axis = 0; axis < 3; ++axis) {
    if (frame.normal[axis] > 0) frame.length = min(frame.length, box[axis] * frame.normal[axis]);
  }
  return frame;
}

Problem wave(const WaveKeys& keys, const WaveFrame& frame, double gamma, const Fluid& fluid) {
  const int first_id = 0, second_id = fluid.materials[0].phases;
  const double v = keys.vflow, enthalpy = 1 / (gamma - 1) + v * v / 2;
  using Vector = std::array<double, 5>;  // density, momentum along the normal and tangents, energy
  const std::array<Vector, 5> modes{{{1, v - 1, 0, 0, enthalpy - v},
                                     {0, 0, 1, 0, 0},
                                     {0, 0, 0, 1, 0},
                                     {1, v, 0, 0, v * v / 2},
                                     {1, v + 1, 0, 0, enthalpy + v}}};
  return pointwise([=, mode = modes[keys.wave_flag]](const Position& x, CellState cell) {
    const double sine = std::sin(2 * std::numbers::pi * dot(frame.normal, x) / frame.length),
                 a = keys.amp * sine;
    const double density = 1 + a * mode[0];
    const std::array<double, 5> first_share{0, 1, density >= 1 ? 1.0 : 0.0, 0.1, 0.5 + 0.25 * sine};
    const double share = first_share[keys.iprob];
    const Position velocity =
        (1 / density) *
        ((v + a * mode[1]) * frame.normal + a * mode[2] * frame.first + a * mode[3] * frame.second);
    const double total = 1 / (gamma * (gamma - 1)) + v * v / 2 + a * mode[4],
                 energy = total / density - dot(velocity, velocity) / 2;
    const MaterialState state{.density = density, .energy = energy, .electron_energy = energy / 2};
    cell.add(first_id, state, share, velocity);
    cell.add(second_id, state, 1 - share, velocity);
  });
}

class WaveError : public Package {
 public:
  WaveError(const Fluid& fluid, Problem exact, double amplitude)
      : Package(passive(Phase::observers)),
        fluid_(fluid),
        exact_(std::move(exact)),
        amplitude_(amplitude) {}

  // The mesh follows the wave's nodes.
  void vote(Mesh& mesh, std::vector<Vote>& votes) override {
    for (int b = 0; b < mesh.blocks(); ++b) {
      double nearest = infinity;
      for (const double density : densities(mesh, b)) nearest = min(nearest, std::abs(density - 1));
      if (nearest <= 0.6 * amplitude_)
        votes[b] = std::max(votes[b], nearest < 0.3 * amplitude_ ? Vote::refine : Vote::keep);
    }
  }

  void finish(Mesh& mesh, const std::string& stem, std::int64_t cycles) override {
    std::array<ExactSum, 5> sums;
    for (int b = 0; b < mesh.blocks(); ++b) add_block(mesh, b, sums);
    std::vector<double> errors{0};
    for (ExactSum& sum : sums) {
      errors.push_back(mean_error(mesh, sum));
      errors[0] += errors.back() * errors.back();
    }
    errors[0] = std::sqrt(errors[0]);
    append_errors(mesh, stem, cycles, "RMS-L1 d_L1 M1_L1 M2_L1 M3_L1 E_L1", errors);
  }

 private:
  std::vector<double> densities(const Mesh& mesh, int b) const {
    std::vector<double> total(mesh.shape().interior().size());
    for (const int id : mesh.ids(b))
      std::ranges::transform(total,
                             download(mesh, {fluid_.mass, id}, {&b, 1}, mesh.shape().interior()),
                             total.begin(), std::plus());
    return total;
  }

  void add_block(const Mesh& mesh, int b, std::array<ExactSum, 5>& sums) const {
    const Box interior = mesh.shape().interior();
    const Geometry& geometry = mesh.info().host()[b].geometry;
    const BlockState exact = sample_block(exact_, fluid_, mesh, geometry);
    const std::vector<double> density = densities(mesh, b);
    const std::vector<Real> momentum = download(mesh, {fluid_.momentum}, {&b, 1}, interior),
                            energy = download(mesh, {fluid_.energy}, {&b, 1}, interior);
    for (int n = 0; n < interior.size(); ++n) {
      const double volume = geometry.volume(interior.point(n));
      double excess = density[n];
      for (const int id : exact.ids) excess -= exact.values(fluid_.mass, id)[n];
      sums[0].add(volume * std::abs(excess));
      for (int axis = 0, at = n; axis < 3; ++axis, at += interior.size())
        sums[1 + axis].add(volume * std::abs(momentum[at] - exact.values(fluid_.momentum)[at]));
      sums[4].add(volume * std::abs(energy[n] - exact.values(fluid_.energy)[n]));
    }
  }

  const Fluid& fluid_;
  Problem exact_;
  double amplitude_;
};

}  // namespace

Problem read_linear_modes(Reader& reader, Registry& registry) {
  const WaveKeys keys = reader.read(schema);
  const Fluid& fluid = registry.require<Fluid>();
  if (keys.iprob > 1 && fluid.materials.size() < 2)
    reader.error("problem", "iprob", "above 1 it needs two materials");
  const std::array chosen{keys.along_x1, keys.along_x2, keys.along_x3};
  for (int axis = 0; axis < 3; ++axis) {
    if (chosen[axis] &&
        (axis >= registry.mesh_spec.shape.dimensions || std::ranges::count(chosen, true) > 1)) {
      reader.error("problem", fmt::format("along_x{}", axis + 1),
                   "the wave goes along one axis, which must be in use");
    }
  }
  const WaveFrame frame = wave_frame(keys, registry.mesh_spec);
  const double speed = keys.vflow + (keys.wave_flag == 0 ? -1 : keys.wave_flag == 4 ? 1 : 0);
  if (speed == 0 && !reader.has_errors_in("problem"))
    reader.error("problem", "vflow", "this wave would stand still and so have no period");
  registry.end_time = keys.nperiod * frame.length / std::abs(speed);
  Problem problem = wave(keys, frame, ideal_gas_of(reader, fluid, 0).gamma, fluid);
  registry.packages.push_back(std::make_unique<WaveError>(fluid, problem, std::abs(keys.amp)));
  return problem;
}

}  // namespace tumult
