#include "physics/cooling/cooling.hpp"

#include <fmt/format.h>

#include "base/constants.hpp"
#include "base/errors.hpp"
#include "mesh/block_data.hpp"
#include "physics/cooling/losses.hpp"
#include "physics/cooling/table.hpp"

namespace tumult {
namespace {

constexpr const char* block = "cooling";
constexpr double hydrogen_mass = 1.00782503 * cgs::atomic_mass_unit;

struct Keys {
  std::optional<std::string> table;
  std::optional<bool> log_temperature;
  double factor, hydrogen_fraction, heating;
  std::optional<double> floor;
  std::optional<std::vector<int>> materials;
};

const Schema<Keys> schema{
    block,
    OnResume::may_change,
    {{"table",
      &Keys::table,
      {.help =
           "A [file](cooling.md#tables) of two columns: the temperature, and Λ in erg cm³/s. By "
           "default, the curve for solar gas.",
       .is_file = true}},
     {"log_temperature",
      &Keys::log_temperature,
      {.help = "Whether the table's first column is log₁₀ T. By default, it is if it ends below 12 "
               "and the second is log₁₀ Λ."}},
     {"factor",
      &Keys::factor,
      {.preset = "1",
       .range = positive,
       .help = "Multiplies Λ, as for a table that is meant for another product of densities."}},
     {"hydrogen_fraction",
      &Keys::hydrogen_fraction,
      {.preset = "0.715",
       .range = {0, 1, true},
       .help = "By mass. It gives the density of atoms."}},
     {"heating",
      &Keys::heating,
      {.preset = "0", .range = at_least(0), .unit = "erg/s", .help = "For each atom of hydrogen."}},
     {"temperature_floor",
      &Keys::floor,
      {.range = positive,
       .unit = "K",
       .help = "Nothing cools below this, or below the curve's first temperature."}},
     {"materials",
      &Keys::materials,
      {.range = at_least(0), .help = "Those that cool and are heated; by default, all."}}}};

const Schema<Switch> switch_schema{
    "physics",
    OnResume::may_change,
    {{"cooling", &Switch::on, {.preset = "false", .help = "Use `<cooling>`."}}}};

class Cooling : public Package {
 public:
  Cooling(Registry& registry, const Keys& keys, const CoolingTable& table, IdSet ids)
      : Package({.phase = Phase::sources, .adds_to_stages = false}),
        registry_(registry),
        fluid_(registry.require<Fluid>()),
        rows_(table),
        rules_{{rows_.data(), static_cast<int>(table.size())},
               ids,
               keys.hydrogen_fraction / hydrogen_mass,
               keys.heating},
        table_end_(keys.table ? table.back().temperature : infinity),
        record_(registry.fields.add(
            {.name = "cooling.record", .components = CoolingRecord::components})) {
    registry.fields.add({.name = "c.c.bulk.cooling_rate",
                         .unit = "erg/(cm**3*s)",
                         .derive = [this](const Mesh& mesh, Field field) {
                           derive_cooling_rate(mesh, fluid_, rules_, field);
                         }});
    registry.add_counter("cooling_energy", "cooling", "energy lost by cooling");
    registry.add_counter("heating_energy", "cooling", "energy from cooling/heating");
  }

  bool split_step(Mesh& mesh, double /*time*/, double dt) override {
    hottest_ = cool(mesh, fluid_, rules_, dt, record_);
    radiated_ = integrate(mesh, {record_}, CoolingRecord::radiated);
    heating_ = rules_.heating > 0 ? integrate(mesh, {record_}, CoolingRecord::heating) : 0;
    return true;
  }

  void accept_step() override {
    registry_.ledger["cooling_energy"] += radiated_;
    registry_.ledger["heating_energy"] += heating_;
    if (hottest_ > 1.001 * table_end_ &&
        std::exchange(registry_.ledger["cooling/beyond_table"], 1) == 0)
      registry_.notices.push_back(
          fmt::format("gas at {:.3g} K is beyond cooling/table, which ends at {:.3g} K; from there "
                      "its cooling rate rises as the root of the temperature",
                      hottest_, table_end_));
  }

 private:
  Registry& registry_;
  const Fluid& fluid_;
  Array<CoolingRow> rows_;
  CoolingRules rules_;
  double table_end_;
  Field record_;
  double hottest_ = 0, radiated_ = 0, heating_ = 0;  // in the step in hand
};

IdSet cooled_ids(Reader& reader, const Materials& materials, const Keys& keys) {
  if (!keys.materials) return IdSet::first(materials.ids());
  IdSet ids;
  for (const int number : *keys.materials) {
    if (number >= std::ssize(materials))
      reader.error(block, "materials", fmt::format("there is no material {}", number));
    else if (materials.models().void_ids.has(materials[number].first_id))
      reader.error(block, "materials", "void cannot cool");
    else
      ids = ids | materials[number].ids();
  }
  return ids;
}

}  // namespace

void register_cooling(Reader& reader, Registry& registry) {
  if (!reader.read(switch_schema).on) return;
  const Keys keys = reader.read(schema);
  const IdSet ids = cooled_ids(reader, registry.require<Fluid>().materials, keys);
  if (keys.log_temperature && !keys.table) reader.error(block, "log_temperature", "needs a table");
  CoolingTable table = solar_cooling_table();
  try {
    if (keys.table) table = read_cooling_table(*keys.table, keys.log_temperature);
  } catch (const InputError& error) {
    reader.error(block, "table", error.what());
  }
  if (keys.floor && *keys.floor < 0.999 * table[0].temperature && !reader.has_errors_in(block))
    reader.warning(
        block, "temperature_floor",
        fmt::format("has no effect: the curve starts at {:.6g} K", table[0].temperature));
  table = from_temperature(std::move(table), keys.floor.value_or(0));
  for (CoolingRow& row : table) row.lambda *= keys.factor;
  registry.descriptions.push_back(fmt::format(
      "Cooling: {}, down to {:.6g} K", keys.table.value_or("solar gas"), table[0].temperature));
  registry.packages.push_back(std::make_unique<Cooling>(registry, keys, table, ids));
}

}  // namespace tumult
