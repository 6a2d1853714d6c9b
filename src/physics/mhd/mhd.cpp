#include "physics/mhd/mhd.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "mesh/block_data.hpp"
#include "physics/mhd/kernels.hpp"
#include "physics/mhd/split.hpp"

namespace tumult {
namespace {

// In a step, the field of a constant resistivity spreads by at most the root of this times the
// domain's length and a cell's width; and a driven wave in matter of the mean density crosses at
// most this part of a cell.
constexpr double most_spread = 0.02, most_crossing = 0.1;

Magnetic declare_field(Fields& fields, const MhdParams& params) {
  return {.on = true,
          .field = fields.add(
              {.name = "f.bulk.magnetic_field",
               .centring = Centring::face,
               .flags = flag::independent | flag::fill_ghost | flag::vector | flag::rewritten,
               .unit = "sqrt(erg/cm**3)",
               .prolongation = Prolongation::own}),
          .electric =
              fields.add({.name = "mhd.electric", .centring = Centring::edge, .flags = flag::flux}),
          .faces = fields.add(
              {.name = "mhd.faces", .centring = Centring::face, .components = Magnetic::on_face}),
          .cells = fields.add({.name = "mhd.cells", .components = Magnetic::in_cell}),
          .unit = std::sqrt(params.mu0),
          .least_beta = params.least_beta,
          .vacuum_density = params.resistivity.vacuum_density,
          .conducting_sides = params.conducting_sides};
}

class Sides : public Package {
 public:
  Sides(Registry& registry, unsigned mirror_sides) : Package(passive(Phase::boundaries)) {
    registry.hooks.on_walls =
        magnetic_walls(registry.require<Magnetic>(), registry.mesh_spec, mirror_sides, mesh_);
  }

  void mesh_changed(Mesh& mesh, const MeshChange& /*change*/) override { mesh_ = &mesh; }

 private:
  const Mesh* mesh_ = nullptr;
};

// It comes first, so that no package fills ghosts before new blocks have their faces.
class Remeshing : public Package {
 public:
  explicit Remeshing(Registry& registry)
      : Package(passive(Phase::boundaries)),
        magnetic_(registry.require<Magnetic>()),
        fluid_(registry.require<Fluid>()),
        origin_(registry.fields.add({.name = "mhd.origin",
                                     .components = origin_components,
                                     .flags = flag::restart | flag::rewritten,
                                     .prolongation = Prolongation::constant})),
        surfaces_({registry.fields.add({.name = "mhd.surfaces",
                                        .components = surface_components,
                                        .flags = flag::on_demand | flag::fill_ghost,
                                        .prolongation = Prolongation::constant})}) {
    registry.hooks.before_remesh = [this](Mesh& mesh) {
      record_origin(mesh, magnetic_, origin_);
      recorded_ = mesh.generation();
    };
  }

  void mesh_changed(Mesh& mesh, const MeshChange& /*change*/) override {
    if (mesh.generation() == recorded_ + 1)  // and set-up has not filled the mesh anew since
      settle_new_blocks(mesh, magnetic_, fluid_, origin_, surfaces_);
  }

 private:
  const Magnetic& magnetic_;
  const Fluid& fluid_;
  Field origin_;
  FieldList surfaces_;
  std::int64_t recorded_ = -1;
};

class NonIdeal : public Package {
 public:
  NonIdeal(Registry& registry, MhdParams params)
      : Package({.phase = Phase::plasma, .adds_to_stages = false}),
        registry_(registry),
        params_(std::move(params)),
        spec_(registry.mesh_spec),
        split_(registry.require<Magnetic>(), registry.require<Fluid>()),
        mean_density_(registry.ledger["hydro/mean_density"]),
        all_stages_(registry.ledger["resistive_stages"]) {
    if (params_.diffuses())
      registry.add_counter("resistive_stages", "mhd", "stages of resistive diffusion");
    if (params_.resistivity.vacuum_density > 0)
      registry.add_counter("vacuum_heat", "mhd", "the Joule heat of vacuum, which is discarded");
    if (!params_.drive) return;
    registry.add_counter("current_energy", "mhd", "the energy that the driven current has sent in");
    registry.columns.push_back({"current", "mhd", true, [this, &time = registry.time()](Mesh&) {
                                  return params_.drive->at(time);
                                }});
  }

  void mesh_changed(Mesh& mesh, const MeshChange& /*change*/) override {
    least_width_ = spec_.least_width(mesh.neighbourhood().finest_level());
  }

  double time_step() const override {
    const double spreading =
        most_spread * spec_.length() * least_width_ / params_.resistivity.diffusivity;
    if (!params_.drive) return spreading;
    const double speed = abs(moment_of(params_.drive->peak)) / spec_.high.x / sqrt(mean_density_);
    return min(spreading, most_crossing * least_width_ / speed);
  }

  bool split_step(Mesh& mesh, double time, double dt) override {
    if (params_.biermann) run_biermann_battery(mesh, split_, dt);
    if (!params_.diffuses()) return true;
    const OuterField outer{params_.drive.has_value(),
                           params_.drive ? moment_of(params_.drive->at(time + dt)) : 0};
    found_ = diffuse_field(mesh, split_, params_.resistivity, outer, least_width_, dt);
    return params_.biermann || found_.stages > 0;
  }

  void accept_step() override {
    if (!params_.diffuses()) return;
    all_stages_ += found_.stages;
    if (params_.drive) registry_.ledger["current_energy"] += found_.delivered;
    if (params_.resistivity.vacuum_density > 0)
      registry_.ledger["vacuum_heat"] += found_.vacuum_heat;
    if (params_.drive && !found_.enters) {
      registry_.tell_once(
          "mhd/told/shut",
          "the current's field cannot enter, because the matter at the outer radius is an "
          "ideal conductor; it is denser than mhd/vacuum_density");
    }
    if (!found_.has_matter)
      registry_.tell_once(
          "mhd/told/empty",
          "every cell is thinner than mhd/vacuum_density, so none carries a current");
  }

 private:
  // A current of I amperes has a field of I / 5r gauss.
  static double moment_of(double current) { return current / (10 * std::sqrt(std::numbers::pi)); }

  Registry& registry_;
  MhdParams params_;
  const MeshSpec& spec_;
  SplitField split_;
  const double& mean_density_;
  double& all_stages_;
  double least_width_ = 0;
  Diffusion found_{};
};

class DivergenceMonitor : public Package {
 public:
  explicit DivergenceMonitor(Registry& registry)
      : Package(passive(Phase::observers)),
        magnetic_(registry.require<Magnetic>()),
        worst_(registry.ledger["worst_divB"]) {
    registry.add_counter("worst_divB", "mhd", "the largest |div B| dx of any step, over max |B|");
  }

  void end_step(Mesh& mesh, Part /*before*/, double /*dt*/) override {
    const FieldExtremes found = field_extremes(mesh, magnetic_);
    if (found.field > 0) worst_ = max(worst_, found.divergence / found.field);
  }

 private:
  const Magnetic& magnetic_;
  double& worst_;
};

void describe(Registry& registry, const MhdParams& params) {
  std::vector<std::string> walls;
  for (const int side : IdSet{params.conducting_sides}) {
    if (side > 0 || !registry.mesh_spec.has_axis()) walls.push_back(side_name(side));
  }
  std::string text = registry.require<Magnetic>().is_in_gauss()
                         ? "Magnetic field: in gauss"
                         : fmt::format("Magnetic field: mu0 = {:g}", params.mu0);
  if (!walls.empty()) text += fmt::format("; conducting walls at {}", fmt::join(walls, ", "));
  if (params.drive) text += fmt::format("; a current of up to {:.3g} A", abs(params.drive->peak));
  if (params.drive && params.drive->table) {
    const std::vector<double>& times = params.drive->table->values[0];
    text += fmt::format(", which changes from {:.3g} to {:.3g} s", times.front(), times.back());
  }
  registry.descriptions.push_back(text);
}

void add_columns(Registry& registry, const Magnetic& magnetic) {
  const auto energy = [field =
                           registry.fields.find("c.c.bulk.magnetic_energy").value()](Mesh& mesh) {
    const Activation activation(mesh, field);
    return integrate(mesh, {field});
  };
  auto& total =
      std::ranges::find(registry.columns, "total_material_energy", &HistoryColumn::label)->measure;
  total = [energy, matter = total](Mesh& mesh) { return matter(mesh) + energy(mesh); };
  registry.columns.push_back({"ME", "mhd", true, energy});
  registry.columns.push_back({"max_divB_dx", "mhd", true, [&magnetic](Mesh& mesh) {
                                mesh.fill_ghosts();
                                return magnetic.unit * field_extremes(mesh, magnetic).divergence;
                              }});
}

}  // namespace

void register_mhd(Reader& reader, Registry& registry) {
  const std::optional<MhdParams> params = read_mhd(reader, registry);
  const Magnetic& magnetic =
      registry.provide(params ? declare_field(registry.fields, *params) : Magnetic{});
  if (!params) return;
  registry.require<Fluid>().forced = true;
  const MeshSpec& spec = registry.mesh_spec;
  registry.packages.push_back(std::make_unique<Sides>(registry, params->mirror_sides));
  describe(registry, *params);
  registry.hooks.prolongations.push_back(magnetic_prolongation(magnetic, spec));
  add_magnetic_outputs(registry.fields, magnetic);
  add_columns(registry, magnetic);
  if (spec.refinement == Refinement::adaptive)
    registry.packages.push_back(std::make_unique<Remeshing>(registry));
  if (params->diffuses() || params->biermann)
    registry.packages.push_back(std::make_unique<NonIdeal>(registry, *params));
  if (params->monitor_divb)
    registry.packages.push_back(std::make_unique<DivergenceMonitor>(registry));
}

}  // namespace tumult
