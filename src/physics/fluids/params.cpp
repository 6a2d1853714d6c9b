#include "physics/fluids/params.hpp"

#include <fmt/format.h>

namespace tumult {
namespace {

const Schema<Coefficients> material_schema{
    "materialN",
    OnResume::may_change,
    {{"viscosity",
      &Coefficients::shear,
      {.preset = "0", .range = at_least(0), .unit = "g/(cm s)", .help = "The shear viscosity."}},
     {"bulk_viscosity",
      &Coefficients::bulk,
      {.preset = "0",
       .range = at_least(0),
       .unit = "g/(cm s)",
       .help = "The viscosity that resists a change of volume."}},
     {"conductivity",
      &Coefficients::conductivity,
      {.preset = "0",
       .range = at_least(0),
       .unit = "erg/(cm s K)",
       .help = "The conductivity of heat."}}}};

struct SurfaceKeys {
  double tension;
  std::optional<int> material;
};

const Schema<SurfaceKeys> surface_schema{
    "physics",
    OnResume::fixed,
    {{"surface_tension",
      &SurfaceKeys::tension,
      {.preset = "0",
       .range = at_least(0),
       .unit = "dyn/cm",
       .help = "The tension of the surface of `surface_material`."}},
     {"surface_material",
      &SurfaceKeys::material,
      {.range = at_least(0),
       .help = "The number of the liquid. By default it is the only material that is neither an "
               "ideal gas nor void, or else the first of two."}}}};

const char* const prescribed = "the velocity is prescribed";

bool is_void(const Fluid& fluid, int number) {
  return fluid.materials.models().void_ids.has(fluid.materials[number].first_id);
}

Coefficients read_coefficients(Reader& reader, const Fluid& fluid, int number) {
  const std::string block = fmt::format("material{}", number);
  const Coefficients given = reader.read(material_schema, block);
  const auto check = [&](const char* key, double value, bool is_force, const char* of_plasma) {
    if (value == 0) return;
    if (is_void(fluid, number)) {
      reader.error(block, key, "void has none");
    } else if (fluid.materials.ionized()) {
      reader.error(block, key, fmt::format("with ionization, use ionization/{}", of_plasma));
    } else if (is_force && !fluid.flow.feels_forces) {
      reader.error(block, key, prescribed);
    }
  };
  check("viscosity", given.shear, true, "plasma_viscosity");
  check("bulk_viscosity", given.bulk, true, "plasma_viscosity");
  check("conductivity", given.conductivity, false, "electron_thermal_conduction");
  return given;
}

std::optional<int> default_liquid(const Fluid& fluid) {
  std::vector<int> matter, liquids;
  for (int number = 0; number < std::ssize(fluid.materials); ++number) {
    if (is_void(fluid, number)) continue;
    matter.push_back(number);
    if (fluid.materials.eos(fluid.materials[number].first_id).ideal_gas() == nullptr)
      liquids.push_back(number);
  }
  if (liquids.size() == 1) return liquids[0];
  if (fluid.materials.size() == 2 && !matter.empty()) return matter[0];
  return std::nullopt;
}

Surface read_surface(Reader& reader, const Fluid& fluid) {
  const SurfaceKeys keys = reader.read(surface_schema);
  if (keys.tension == 0) {
    if (keys.material)
      reader.warning("physics", "surface_material", "ignored: surface_tension is 0");
    return {};
  }
  const auto refuse = [&](const char* key, const char* why) {
    reader.error("physics", key, why);
    return Surface{};
  };
  if (!fluid.flow.feels_forces) return refuse("surface_tension", prescribed);
  if (fluid.materials.size() < 2)
    return refuse("surface_tension", "a surface needs a second material, which may be void");
  const std::optional<int> liquid = keys.material ? keys.material : default_liquid(fluid);
  if (!liquid) return refuse("surface_material", "is required: several materials could be meant");
  if (*liquid >= std::ssize(fluid.materials))
    return refuse("surface_material", "there is no such material");
  if (is_void(fluid, *liquid)) return refuse("surface_material", "must be the liquid, not void");
  return {keys.tension, fluid.materials[*liquid].ids()};
}

}  // namespace

FluidsParams read_fluids(Reader& reader, const Fluid& fluid) {
  FluidsParams params{.surface = read_surface(reader, fluid),
                      .fixed_fluid = reader.is_on("physics", "fixed_fluid")};
  for (int number = 0; number < std::ssize(fluid.materials); ++number)
    params.coefficients.insert(params.coefficients.end(), fluid.materials[number].phases,
                               read_coefficients(reader, fluid, number));
  return params;
}

}  // namespace tumult
