#include "physics/materials/materials.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/block_data.hpp"
#include "mesh/indicators.hpp"
#include "physics/materials/derived.hpp"
#include "physics/materials/params.hpp"
#include "physics/materials/prolongation.hpp"

namespace tumult {
namespace {

class Materials : public Package {
 public:
  explicit Materials(const MaterialsParams& params) : levels_(params.levels) {
    std::vector<IdealGas> gases;
    for (const Material& material : params.materials)
      gases.push_back(IdealGas::from_gamma_cv(material.gamma, material.cv));
    gases_.assign(std::move(gases));
  }

  DeviceSpan<const IdealGas> gases() const { return gases_.device(); }
  void watch(Field volume_fraction) { fraction_ = volume_fraction; }

  void vote(Mesh& mesh, std::vector<Vote>& votes) override {
    if (std::ranges::all_of(
            levels_, [](const WantedLevels& at) { return at.interface == 0 && at.inside == 0; }))
      return;
    mesh.activate(fraction_);
    for (int id = 0; id < static_cast<int>(levels_.size()); ++id) {
      vote_for_level(mesh, Indicator::difference, id, levels_[id].interface, votes);
      vote_for_level(mesh, Indicator::largest, id, levels_[id].inside, votes);
    }
  }

 private:
  // The gap between the two thresholds keeps blocks from flickering.
  void vote_for_level(const Mesh& mesh, Indicator indicator, int id, int level,
                      std::vector<Vote>& votes) const {
    if (level == 0) return;
    const std::vector<double> measures = indicate(mesh, indicator, {fraction_, id});
    for (int b = 0; b < mesh.blocks(); ++b) {
      if (measures[b] < 0.001 || mesh.location(b).level > level) continue;
      votes[b] =
          std::max(votes[b], measures[b] > 0.01 && mesh.location(b).level < level ? Vote::refine
                                                                                  : Vote::keep);
    }
  }

  std::vector<WantedLevels> levels_;
  SharedList<IdealGas> gases_;
  Field fraction_;
};

Fluid add_conserved_fields(Fields& fields) {
  const auto add = [&](const char* name, int components, unsigned flags, const char* unit) {
    return fields.add(
        {.name = name,
         .components = components,
         .flags = flags | flag::independent | flag::conserved | flag::fill_ghost | flag::fused,
         .unit = unit,
         .prolongation = Prolongation::own});
  };
  return {.mass = add("c.c.mat.rho", 1, flag::sparse, "g/cm**3"),
          .momentum = add("c.c.bulk.momentum", 3, flag::vector, "g/(cm**2*s)"),
          .energy = add("c.c.bulk.total_material_energy", 1, 0, "erg/cm**3")};
}

// The integral of a variable, which has memory only for as long as that takes if it is derived.
std::function<double(Mesh&)> total_of(Variable variable, int component = 0) {
  return [=](Mesh& mesh) {
    const Activation activation(mesh, variable.field);
    return integrate(mesh, variable, component);
  };
}

void add_columns(Registry& registry, const Fluid& fluid, const MaterialsParams& params) {
  const int count = static_cast<int>(fluid.materials.size());
  const auto field = [&](const char* name) { return registry.fields.find(name).value(); };
  std::vector<HistoryColumn>& columns = registry.columns;
  columns.push_back({"total_material_energy", "energies", params.list_energies,
                     total_of({fluid.energy}), HistoryColumn::total});
  for (int id = 0; id < count; ++id) {
    columns.push_back(
        {fmt::format("material_internal_energy_sums_{}", id), "energies", params.list_energies,
         [=, energy = total_of({field("c.c.mat.internal_energy"), id})](Mesh& mesh) {
           return std::ranges::any_of(mesh.all_ids(), [=](IdSet ids) { return ids.has(id); })
                      ? energy(mesh)
                      : 0;
         }});
  }
  for (int id = 0; id < count; ++id) {
    columns.push_back({fmt::format("material_mass_sums_{}", id), "masses", params.list_masses,
                       total_of({fluid.mass, id}),
                       count > 1 ? HistoryColumn::total : HistoryColumn::plain});
  }
  const Position extent = registry.mesh_spec.high - registry.mesh_spec.low;
  columns.push_back({"KE", "hydro", params.list_kinetic_energy,
                     [=, kinetic = total_of({field("c.c.bulk.kinetic_energy")})](Mesh& mesh) {
                       return kinetic(mesh) / (extent.x * extent.y * extent.z);
                     }});
  columns.push_back({"mass", "hydro", true,
                     [count, mass = fluid.mass](Mesh& mesh) {
                       double total = 0;
                       for (int id = 0; id < count; ++id) total += integrate(mesh, {mass, id});
                       return total;
                     },
                     HistoryColumn::total});
  for (int axis = 0; axis < 3; ++axis) {
    columns.push_back({fmt::format("momentum_{}", axis), "hydro", true,
                       total_of({fluid.momentum}, axis), HistoryColumn::total});
  }
}

void describe(Registry& registry, const std::vector<Material>& materials) {
  for (const Material& material : materials) {
    registry.texts["materials/names"].push_back(material.name);
    registry.numbers["materials/Gamma"].push_back(material.gamma);
    registry.numbers["materials/Cv"].push_back(material.cv);
  }
  // yt assumes one ideal gas. Where that is true, these make its temperature and sound speed right.
  if (materials.size() != 1) return;
  constexpr double boltzmann_over_hydrogen_mass = 1.3806488e-16 / (1.007947 * 1.660538921e-24);
  registry.numbers["Hydro/AdiabaticIndex"] = {materials[0].gamma};
  registry.numbers["Hydro/mu"] = {boltzmann_over_hydrogen_mass /
                                  ((materials[0].gamma - 1) * materials[0].cv)};
}

}  // namespace

void register_materials(Reader& reader, Registry& registry) {
  const MaterialsParams params = read_materials(reader, registry.mesh_spec);
  auto package = std::make_unique<Materials>(params);
  Fluid fluid = add_conserved_fields(registry.fields);
  fluid.materials = params.materials;
  fluid.gases = package->gases();
  registry.fields.set_sparse_ids(static_cast<int>(fluid.materials.size()), fluid.mass);
  registry.mesh_spec.free_ids = params.free_absent;
  add_derived_fields(registry.fields, fluid);
  package->watch(registry.fields.find("c.c.mat.volume_fraction").value());
  registry.hooks.prolongations.push_back(fluid_prolongation(fluid));
  registry.hooks.manual_cost = [costs = params.block_costs](const Location& /*location*/,
                                                            IdSet ids) {
    double cost = 1;
    for (const int id : ids) cost += costs[id];
    return cost;
  };
  add_columns(registry, fluid, params);
  describe(registry, fluid.materials);
  registry.provide(fluid);
  registry.packages.push_back(std::move(package));
}

}  // namespace tumult
