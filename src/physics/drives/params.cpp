#include "physics/drives/params.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "package/column_file.hpp"

namespace tumult {
namespace {

using List = std::optional<std::vector<double>>;

struct DriveKeys {
  List pressure, velocity, times;
  std::optional<std::string> table;
  std::optional<double> position;
  double max_mass_error;
};

const Schema<DriveKeys> schema{
    "drive/SIDE",
    OnResume::may_change,
    {{"pressure",
      &DriveKeys::pressure,
      {.range = at_least(0),
       .unit = "erg/cm^3",
       .help = "Where a boundary is `pressure`, the pressure on the surface: one value, or one for "
               "each of `times`. SIDE is `ix1` to `ox3`."}},
     {"velocity",
      &DriveKeys::velocity,
      {.unit = "cm/s",
       .help = "Where a boundary is `piston`, its velocity into the domain, likewise."}},
     {"times",
      &DriveKeys::times,
      {.unit = "s",
       .help = "Rising times. The drive is linear between them, and constant beyond them."}},
     {"table",
      &DriveKeys::table,
      {.help = "In place of those keys, a file of two columns: time, and pressure or velocity.",
       .is_file = true}},
     {"position",
      &DriveKeys::position,
      {.unit = "cm",
       .help = "Where the surface starts (on the side). Put it inside the mesh if it is to recede.",
       .fixed = true}},
     {"max_mass_error",
      &DriveKeys::max_mass_error,
      {.preset = "0.05",
       .range = at_least(0),
       .help =
           "The run stops if a layer at the surface is too thin for the mesh, and has gained or "
           "lost this part of its mass."}}}};

Columns read_table(const std::string& path, bool is_piston) {
  const Quantity velocity{"velocity", {{"cm/s", 1}, {"m/s", 100}, {"km/s", 1e5}, {"mm/us", 1e5}}};
  const Quantity pressure{"pressure",
                          {{"dyn", 1},
                           {"erg", 1},
                           {"Ba", 1},
                           {"Pa", 10},
                           {"kPa", 1e4},
                           {"MPa", 1e7},
                           {"GPa", 1e10},
                           {"TPa", 1e13},
                           {"atm", 1.01325e6},
                           {"bar", 1e6},
                           {"kbar", 1e9},
                           {"mbar", 1e3},
                           {"Mbar", 1e12},
                           {"Gbar", 1e15}}};
  const ColumnFile file = read_curve(path, {time_in_units(1), is_piston ? velocity : pressure});
  if (!is_piston) file.refuse_negative(1, "the pressure");
  return file.columns;
}

Columns listed_history(Reader& reader, const std::string& block, const std::string& key,
                       const std::vector<double>& values, const std::vector<double>& times) {
  if (values.size() != times.size() || values.empty())
    reader.error(block, key, "expected one value, or one for each of `times`");
  if (std::ranges::adjacent_find(times, std::greater_equal()) != times.end())
    reader.error(block, "times", "must rise");
  Columns history{{}, {times, values}, {0, 0}};
  for (const int n : {0, 1}) {
    for (const double value : history.values[n])
      history.peaks[n] = max(history.peaks[n], std::abs(value));
  }
  return history;
}

// Physics that acts at a distance would take the mirror image behind the surface for real matter,
// and a fixed fluid cannot be driven. hydro/mhd is the older spelling of physics/mhd.
void refuse_other_physics(Reader& reader, const std::string& key, const std::string& kind) {
  for (const char* name : {"multigroup_diffusion", "radiation_transport", "lasers", "mhd",
                           "self_gravity", "fixed_fluid"}) {
    if (reader.is_on("physics", name) ||
        (name == std::string_view("mhd") && reader.is_on("hydro", name)))
      reader.error("parthenon/mesh", key, fmt::format("{} cannot go with physics/{}", kind, name));
  }
}

}  // namespace

std::optional<DriveParams> read_drive(Reader& reader, const MeshSpec& mesh, int side) {
  const std::string& kind = mesh.boundaries[side];
  const int axis = side / 2;
  const std::string name = side_name(side), block = "drive/" + name;
  if (kind != "pressure" && kind != "piston") {
    for (const Key<DriveKeys>& key : schema.keys)
      reader.ignore(block, {key.info.name}, name + "_bc is neither pressure nor piston");
    return {};
  }
  refuse_other_physics(reader, name + "_bc", kind);
  if (mesh.radial_power > 0 && axis > 2 - mesh.radial_power)
    reader.error("parthenon/mesh", name + "_bc", "a drive cannot act along an angle");

  const DriveKeys keys = reader.read(schema, block);
  const double start = keys.position.value_or((side % 2 == 0 ? mesh.low : mesh.high)[axis]),
               far = (side % 2 == 0 ? mesh.high : mesh.low)[axis];
  DriveParams params{side, block, kind == "piston", {}, start, far, keys.max_mass_error};
  if (start < mesh.low[axis] || start > mesh.high[axis] || start == far)
    reader.error(block, "position", "must lie within the mesh");

  const std::string key = params.is_piston ? "velocity" : "pressure";
  const List& values = params.is_piston ? keys.velocity : keys.pressure;
  reader.refuse(block, {params.is_piston ? "pressure" : "velocity"},
                fmt::format("{}_bc = {} takes a {}", name, kind, key));
  if (keys.table) reader.refuse(block, {key, "times"}, "give this or a table");
  if (!keys.table && !values && !reader.has_errors_in(block))
    reader.error(block, key, fmt::format("{}_bc = {} needs this key or a table", name, kind));
  if (reader.has_errors_in(block)) return {};
  try {
    params.history = keys.table
                         ? read_table(*keys.table, params.is_piston)
                         : listed_history(reader, block, key, values.value_or(std::vector{0.0}),
                                          keys.times.value_or(std::vector{0.0}));
  } catch (const InputError& error) {
    reader.error(block, "table", error.what());
  }
  if (reader.has_errors_in(block)) return {};
  return params;
}

}  // namespace tumult
