#include "physics/materials/params.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace tumult {
namespace {

struct SharedKeys {
  bool sparse_dealloc, use_general_pte, track_pte_statistics;
};

const Schema<SharedKeys> shared_schema{
    "materials",
    OnResume::may_change,
    {{"sparse_dealloc",
      &SharedKeys::sparse_dealloc,
      {.preset = "true", .help = "Free a material on blocks that it has left."}},
     {"use_general_pte",
      &SharedKeys::use_general_pte,
      {.preset = "false", .help = "Must be false: ideal gases are closed exactly."}},
     {"track_pte_statistics",
      &SharedKeys::track_pte_statistics,
      {.preset = "false", .help = "Must be false, likewise."}}}};

struct MaterialKeys {
  std::optional<std::string> name, eos;
  int nphase, max_bnd_level, max_mat_level;
  double block_cost;
};

const Schema<MaterialKeys> material_schema{
    "materialN",
    OnResume::may_change,
    {{"name",
      &MaterialKeys::name,
      {.help = "A suffix for region keys, and a label in files. Materials are numbered from 0 "
               "without gaps, up to 63.",
       .fixed = true}},
     {"eos",
      &MaterialKeys::eos,
      {.help = "The block that holds the equation of state's keys; by default, this one.",
       .fixed = true}},
     {"nphase",
      &MaterialKeys::nphase,
      {.preset = "1", .range = {1, 1}, .help = "Phases of the material."}},
     {"max_bnd_level",
      &MaterialKeys::max_bnd_level,
      {.preset = "0",
       .range = at_least(-1),
       .help = "The level wanted at this material's interfaces; -1 is the finest."}},
     {"max_mat_level",
      &MaterialKeys::max_mat_level,
      {.preset = "0",
       .range = at_least(-1),
       .help = "The level wanted wherever this material is; -1 is the finest."}},
     {"block_cost",
      &MaterialKeys::block_cost,
      {.preset = "0",
       .range = {0, 1e6},
       .help = "With `balancer = manual`, added to the cost, 1, of each block that holds this "
               "material."}}}};

struct EosKind {
  std::string eos_type;
};

const Schema<EosKind> kind_schema{
    "materialN",
    OnResume::fixed,
    {{"eos_type",
      &EosKind::eos_type,
      {.choices = {"IdealGas"},
       .help = "The equation of state: p = (Gamma - 1) rho e, e = Cv T."}}}};

struct GasKeys {
  double gamma, cv;
};

const Schema<GasKeys> gas_schema{
    "materialN",
    OnResume::fixed,
    {{"Gamma", &GasKeys::gamma, {.range = above(1), .help = "Ratio of specific heats."}},
     {"Cv",
      &GasKeys::cv,
      {.range = positive,
       .unit = "erg/(g K)",
       .help = "Specific heat. It affects the flow where gases mix."}}}};

struct HydroKeys {
  bool amr_interface, track_total_kinetic_energy;
};

const Schema<HydroKeys> hydro_schema{
    "hydro",
    OnResume::may_change,
    {{"amr_interface",
      &HydroKeys::amr_interface,
      {.preset = "true", .help = "Refine interfaces to each material's `max_bnd_level`."}},
     {"track_total_kinetic_energy",
      &HydroKeys::track_total_kinetic_energy,
      {.preset = "false",
       .help = "Add the mean kinetic energy density to the history, as `KE`.",
       .fixed = true}}}};

struct DiagnosticsKeys {
  std::vector<std::string> packages;
};

const Schema<DiagnosticsKeys> diagnostics_schema{
    "diagnostics",
    OnResume::fixed,
    {{"packages",
      &DiagnosticsKeys::packages,
      {.preset = "",
       .choices = {"masses", "energies"},
       .help = "Totals by material to add to the history."}}}};

Material read_gas(Reader& reader, const std::string& block, const MaterialKeys& keys) {
  Material material{keys.name.value_or(""), 2, 1};
  const std::string eos = keys.eos.value_or(block);
  if (!reader.has_block(eos)) {
    reader.error(block, "eos", "there is no block " + quoted(eos));
  } else if (reader.read(kind_schema, eos).eos_type.empty() && reader.has_key(eos, "eos_type")) {
    reader.skip(eos);
  } else {
    const GasKeys gas = reader.read(gas_schema, eos);
    reader.ignore(eos, {"mean_atomic_mass", "mean_atomic_number", "zsplit"},
                  "it matters only with ionization");
    if (gas.gamma > 1 && gas.cv > 0) material = {material.name, gas.gamma, gas.cv};
  }
  return material;
}

}  // namespace

MaterialsParams read_materials(Reader& reader, const MeshSpec& mesh) {
  const SharedKeys shared = reader.read(shared_schema);
  if (shared.use_general_pte)
    reader.error("materials", "use_general_pte", "the iterative closure is not part of Tumult yet");
  if (shared.track_pte_statistics)
    reader.error("materials", "track_pte_statistics",
                 "the iterative closure is not part of Tumult yet");
  reader.ignore("materials", {"sparse_init"}, "it has no meaning here");
  reader.ignore("materials",
                {"pte_rel_tolerance_p", "pte_rel_tolerance_e", "pte_abs_tolerance_p",
                 "pte_rel_tolerance_p_sufficient", "pte_rel_tolerance_e_sufficient",
                 "pte_abs_tolerance_p_sufficient", "pte_max_iter_per_mat", "pte_stats_mode"},
                "ideal gases are closed exactly");
  const HydroKeys hydro = reader.read(hydro_schema);
  const std::vector<std::string> listed = reader.read(diagnostics_schema).packages;
  MaterialsParams params{.free_absent = shared.sparse_dealloc,
                         .list_masses = std::ranges::count(listed, "masses") > 0,
                         .list_energies = std::ranges::count(listed, "energies") > 0,
                         .list_kinetic_energy = hydro.track_total_kinetic_energy};

  const auto level = [&](int wanted) {
    return wanted < 0 ? mesh.top_level : min(wanted, mesh.top_level);
  };
  for (int id = 0; reader.has_block(fmt::format("material{}", id)); ++id) {
    const std::string block = fmt::format("material{}", id);
    if (id == IdSet::capacity) {
      reader.error(block, "", fmt::format("a deck has at most {} materials", IdSet::capacity));
      break;
    }
    const MaterialKeys keys = reader.read(material_schema, block);
    reader.ignore(block, {"label"}, "a material is called by its name");
    if (keys.name && std::ranges::count(params.materials, *keys.name, &Material::name) > 0) {
      reader.error(block, "name", "another material has this name");
    }
    if (reader.is_new(block)) reader.error(block, "", "a resumed run cannot gain a material");
    params.materials.push_back(read_gas(reader, block, keys));
    params.levels.push_back(
        {hydro.amr_interface ? level(keys.max_bnd_level) : 0, level(keys.max_mat_level)});
    params.block_costs.push_back(keys.block_cost);
  }
  if (params.materials.empty()) {
    reader.error("material0", "", "is required");
    params.materials.push_back({"", 2, 1});
  }
  return params;
}

}  // namespace tumult
