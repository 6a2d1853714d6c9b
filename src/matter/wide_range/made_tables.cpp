#include "matter/wide_range/made_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <filesystem>
#include <functional>
#include <random>

#include "base/errors.hpp"
#include "base/file.hpp"
#include "matter/wide_range/opacity_table.hpp"
#include "matter/wide_range/qeos_table.hpp"

namespace tumult {
namespace {

namespace fs = std::filesystem;

// Each version of the code that makes tables has a folder of its own. Empty if there is no cache.
fs::path cache_folder() {
  for (const auto& [variable, below] :
       {std::pair{"TUMULT_CACHE", ""}, {"XDG_CACHE_HOME", "tumult"}, {"HOME", ".cache/tumult"}}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') return fs::path(folder) / below / TUMULT_TABLE_MAKER;
  }
  return {};
}

// Other runs may be writing the same table. A cache that cannot be written only costs time.
void store(const Table& table, const fs::path& path) {
  const std::string own = fmt::format("{}.{:08x}", path.string(), std::random_device()());
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  try {
    write_table(table, own);
  } catch (const RunError&) {
    return;
  }
  fs::rename(own, path, ignored);
  fs::remove(own, ignored);
}

// Nothing if it is missing or damaged.
std::optional<Table> load(const fs::path& path) try {
  return read_table(path);
} catch (const InputError&) {
  return std::nullopt;
}

// The recipe, which says all that a table is made from, is also its name.
Table cached(const std::string& recipe, const MadeTables& rules,
             const std::function<Table()>& make) {
  const fs::path folder = cache_folder(),
                 path = folder / fmt::format("{:08x}.h5", checksum(recipe));
  if (std::optional<Table> kept = folder.empty() ? std::nullopt : load(path);
      kept && kept->name == recipe)
    return std::move(*kept);
  if (!rules.may_make) throw InputError("the table is not in the cache");
  Table table = make();
  table.name = recipe;
  if (rules.fills_cache && !folder.empty()) store(table, path);
  return table;
}

std::string recipe_of(const QeosConstants& own) {
  const GasConstants& gas = own.gas;
  if (own.is_gas())
    return fmt::format("QEOS of the gas {}: {}, {}, {}, {}, {}, {}", own.formula, own.rho0, own.t0,
                       gas.ionisation_energy, gas.gamma, gas.molar_mass, gas.binding_energy);
  std::string recipe = fmt::format("QEOS of {}: rho0 {}, K0 {}, T0 {}, tension {}", own.formula,
                                   own.rho0, own.k0, own.t0, own.tension);
  for (const auto& [key, value] :
       {std::pair{"Ecoh", own.cohesive_energy}, {"soft_m", own.soft_m}, {"soft_n", own.soft_n}}) {
    if (value > 0) recipe += fmt::format(", {} {}", key, value);
  }
  return recipe;
}

}  // namespace

const Table& MadeTables::eos(const std::string& use, const QeosConstants& constants) {
  if (!tables.contains(use))
    tables[use] = cached(recipe_of(constants), *this, [&] { return qeos_table(constants); });
  return tables.at(use);
}

const Table& MadeTables::opacity(const std::string& use, const std::string& formula,
                                 const std::vector<double>& bounds) {
  if (!tables.contains(use) || tables.at(use).group_bounds != bounds)
    tables[use] =
        cached(fmt::format("average atoms of {}: groups {}", formula, fmt::join(bounds, " ")),
               *this, [&] { return average_atom_table(formula, bounds); });
  return tables.at(use);
}

std::uint32_t MadeTables::checksum() const {
  std::uint32_t sum = 0;
  for (const auto& [use, table] : tables) {
    for (const auto& [name, sheet] : table.sheets) {
      for (const auto& [quantity, values] : sheet.values)
        sum = tumult::checksum(
            {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)}, sum);
    }
  }
  return sum;
}

}  // namespace tumult
