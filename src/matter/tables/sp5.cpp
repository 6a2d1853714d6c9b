// SP5, the HDF5 files of singularity-eos and singularity-opac.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/hdf5.hpp"
#include "matter/tables/formats.hpp"

namespace tumult {
namespace {

constexpr double epsilon = 10 * 0x1p-52, log2_of_10 = 3.321928094887362626;

h5::Id member(hid_t parent, const std::string& name) {
  if (!h5::has(parent, name))
    throw TableFault(fmt::format("it lacks \"{}\", which SP5 requires", name));
  return h5::open_object(parent, name);
}

std::optional<double> attribute(hid_t object, const std::string& name) {
  if (std::ranges::count(h5::attributes(object), name) == 0) return std::nullopt;
  return h5::get_numbers(object, name).at(0);
}

std::vector<double> box_data(hid_t parent, const std::string& box) {
  return h5::read_all(member(parent, box), "data", most_table_values);
}

// A grid is one patch of even steps in the logarithm, or several that share their ends.
TableAxis read_axis(hid_t box, int number, Spacing spacing, double offset) {
  const h5::Id grids = member(box, "grids");
  const std::string name = fmt::format("grid_[{}]", number);
  const h5::Id grid = member(grids, name);
  const std::optional<double> patches = attribute(grid, "ngrids");
  TableAxis axis{{}, spacing, offset};
  for (int n = 1; n <= patches.value_or(1); ++n) {
    const std::string patch = patches ? fmt::format("{}/patch_[{}]", name, n) : name;
    const std::vector<double> range = h5::read_all(grids, patch, 3);
    const double points = attribute(h5::open_object(grids, patch), "npoints").value_or(0);
    if (points > most_table_values) throw std::length_error(patch);
    const double shared = axis.nodes.empty() ? 0 : axis.nodes.back();
    for (int i = 0; i < points; ++i) {
      const double node =
          at_coordinate(spacing, log2_of_10 * (range.at(0) + i * range.at(2))) - offset;
      axis.nodes.push_back(i == 0 && n > 1 ? shared : node);
    }
  }
  return axis;
}

void drop_shared_ends(Sheet& sheet) {
  const auto repeats = [](const TableAxis& axis, std::size_t n) {
    return n > 0 && axis.nodes[n] == axis.nodes[n - 1];
  };
  for (auto& [name, values] : sheet.values) {
    std::size_t kept = 0;
    for (std::size_t n = 0; n < values.size(); ++n) {
      if (!repeats(sheet.density, n / sheet.second.size()) &&
          !repeats(sheet.second, n % sheet.second.size()))
        values[kept++] = values[n];
    }
    values.resize(kept);
  }
  for (std::vector<double>* nodes : {&sheet.density.nodes, &sheet.second.nodes})
    nodes->erase(std::unique(nodes->begin(), nodes->end()), nodes->end());
}

// As singularity-eos does, this works out the bulk modulus and leaves the stored one.
Sheet read_eos_sheet(hid_t material, hid_t group, Spacing spacing, bool by_energy) {
  const auto offset = [&](const char* name) {
    return std::abs(attribute(material, name).value_or(0)) + epsilon;
  };
  const h5::Id first = member(group, "pressure");
  Sheet sheet{read_axis(first, 2, spacing, offset("rhoOffset")),
              read_axis(first, 1, spacing, offset(by_energy ? "sieOffset" : "TOffset"))};
  const auto box = [&](const char* name) {
    std::vector<double> values = box_data(group, name);
    if (values.size() != sheet.points())
      throw TableFault(fmt::format("\"{}\" does not fit its grid", name));
    return values;
  };
  sheet.values = {{"pressure", box("pressure")}, {"dp_de", box("dPdE")}, {"dt_de", box("dTdE")}};
  sheet.values[by_energy ? "temperature" : "energy"] =
      box(by_energy ? "temperature" : "specific internal energy");
  if (!by_energy) sheet.values["specific_heat"] = box("dEdT");
  const std::vector<double>&p = sheet.values["pressure"], &dp_de = sheet.values["dp_de"],
        de_drho = box("dEdRho");
  std::vector<double>& modulus = sheet.values["bulk_modulus"] = box("dPdRho");
  for (std::size_t n = 0; n < modulus.size(); ++n) {
    const double rho = sheet.density.nodes[n / sheet.second.size()] + epsilon;
    modulus[n] =
        max(rho * modulus[n] + dp_de[n] * (dp_de[n] > 0 ? p[n] / rho : rho * de_drho[n]), epsilon);
  }
  drop_shared_ends(sheet);
  return sheet;
}

std::string choose_material(hid_t file, const TableChoice& choice) {
  const std::vector<std::string> all = h5::members(file);
  std::vector<std::string> ids = all;
  std::erase_if(ids, [](const std::string& name) {
    return name.find_first_not_of("0123456789") != name.npos;
  });
  if (ids.empty()) throw TableFault("it is HDF5, but holds no table");
  std::string wanted =
      choice.id ? std::to_string(*choice.id) : choice.name.value_or(ids.size() == 1 ? ids[0] : "");
  if (std::ranges::count(all, wanted) > 0) return wanted;
  throw TableFault(
      fmt::format("choose a material by its id or name, from {}", fmt::join(all, ", ")));
}

void read_eos(hid_t file, hid_t material, Table& table) {
  const double type = attribute(file, "log_type").value_or(1);
  const Spacing spacing = type == 2   ? Spacing::second_order_log
                          : type == 1 ? Spacing::first_order_log
                                      : Spacing::logarithmic;
  if (type < -1 || type > 2) throw TableFault(fmt::format("log_type {} is not known", type));
  for (const auto& [name, key] : {std::pair{"mean_atomic_mass", "meanAtomicMass"},
                                  {"mean_atomic_number", "meanAtomicNumber"},
                                  {"normal_density", "normalDensity"}}) {
    if (const std::optional<double> value = attribute(material, key))
      table.constants[name] = *value;
  }
  for (const bool by_energy : {false, true}) {
    const char* path = by_energy ? "dependsLogRhoLogSie" : "dependsLogRhoLogT";
    if (by_energy && !h5::has(material, path)) continue;
    const h5::Id group = member(material, path);
    for (const auto& [name, part] : {std::pair<std::string, std::string>{"total", "."},
                                     {"ions", "ionCold"},
                                     {"electrons", "electronOnly"}}) {
      if (part != "." && !h5::has(group, part)) continue;
      table.sheets[by_energy ? name + "_by_energy" : name] =
          read_eos_sheet(material, h5::open_object(group, part), spacing, by_energy);
    }
  }
}

Sheet opacity_grid(hid_t box) {
  return {read_axis(box, 3, Spacing::logarithmic, 0), read_axis(box, 2, Spacing::logarithmic, 0)};
}

// Returns whether the group holds any.
bool read_opacities(hid_t group, Table& table) {
  for (const auto& [name, words] :
       {std::pair<std::string, std::string>{"opacity", " group opacity"},
        {"scattering", " group scattering opacity"}}) {
    if (!h5::has(group, "Planck" + words)) continue;
    table.group_bounds = box_data(group, "group bounds");
    Sheet& sheet = table.sheets[name] = opacity_grid(member(group, "Planck" + words));
    sheet.groups = static_cast<int>(table.group_bounds.size()) - 1;
    sheet.values = {{"planck", box_data(group, "Planck" + words)},
                    {"rosseland", box_data(group, "Rosseland" + words)}};
  }
  if (const std::string older = "Rosseland & Planck Mean Opacities"; h5::has(group, older)) {
    table.group_bounds = {0, infinity};
    Sheet& sheet = table.sheets["opacity"] = opacity_grid(member(group, older));
    std::size_t n = 0;
    for (const double logarithm : box_data(group, older))
      sheet.values[n++ % 2 == 0 ? "rosseland" : "planck"].push_back(std::pow(10, logarithm));
  }
  return !table.sheets.empty();
}

}  // namespace

Table read_sp5(std::int64_t file, const TableChoice& choice) {
  Table table{"SP5"};
  if (read_opacities(file, table)) return table;
  table.name = choose_material(file, choice);
  const h5::Id material = member(file, table.name);
  if (!read_opacities(material, table)) read_eos(file, material, table);
  return table;
}

}  // namespace tumult
