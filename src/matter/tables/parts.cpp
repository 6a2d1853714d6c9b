#include "matter/tables/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"

namespace tumult {
namespace {

// Each density has its own temperatures. A common axis keeps this many for each energy of the
// source, which bounds the cost.
constexpr std::size_t temperatures_per_energy = 8;

struct Node {
  double temperature, pressure, energy;
};

// The nodes of one density, in order of rising temperature.
struct Isochore {
  double density;
  std::vector<Node> nodes;
};

// The longest sequence along which temperature rises, found by patience sorting. It passes over a
// spike of either sign. Of equal temperatures it keeps the last: below the cold curve, files give
// 0.
std::vector<Node> rising(const std::vector<Node>& nodes) {
  std::vector<int> ends, before(nodes.size());
  for (int n = 0; n < std::ssize(nodes); ++n) {
    if (nodes[n].temperature < 0) continue;
    const auto place = std::ranges::lower_bound(ends, nodes[n].temperature, {},
                                                [&](int end) { return nodes[end].temperature; });
    before[n] = place == ends.begin() ? -1 : place[-1];
    if (place == ends.end()) {
      ends.push_back(n);
    } else {
      *place = n;
    }
  }
  std::vector<Node> kept;
  for (int n = ends.empty() ? -1 : ends.back(); n >= 0; n = before[n]) kept.push_back(nodes[n]);
  std::ranges::reverse(kept);
  return kept;
}

std::vector<Isochore> isochores_of(const std::string& name, const Sheet& sheet,
                                   std::vector<std::string>& lines) {
  const auto values = [&](const char* quantity) {
    const auto found = sheet.values.find(quantity);
    return found == sheet.values.end() ? nullptr : found->second.data();
  };
  const double *p = values("pressure"), *t = values("temperature"), *e = values("energy"),
               *cold = values("cold_energy");
  if (p == nullptr || (t == nullptr && e == nullptr) || sheet.groups != 1)
    throw InputError(fmt::format("the part \"{}\" is no equation of state", name));
  std::vector<Isochore> isochores;
  std::size_t n = 0, kept = 0;
  for (const double rho : sheet.density.nodes) {
    std::vector<Node> nodes;
    for (const double second : sheet.second.nodes) {
      nodes.push_back(t != nullptr ? Node{t[n], p[n], second + (cold != nullptr ? cold[n] : 0)}
                                   : Node{second, p[n], e[n]});
      ++n;
    }
    nodes = rising(nodes);
    if (nodes.size() < 2) continue;
    kept += nodes.size();
    isochores.push_back({rho, std::move(nodes)});
  }
  if (isochores.size() < 2)
    throw InputError(
        fmt::format("in the part \"{}\", temperature does not rise with energy", name));
  if (kept < n)
    lines.push_back(fmt::format(
        "{}: left out {} nodes at which temperature does not rise with energy", name, n - kept));
  return isochores;
}

// All the temperatures if there is room, and otherwise evenly many of them apart, so that the axis
// is fine where the source is. Intervals too narrow to give a slope are closed up.
std::vector<double> common_temperatures(std::vector<double> all, std::size_t room) {
  std::ranges::sort(all);
  const double coldest = min(1e-2, 1e-6 * all.back());
  std::vector<double> distinct{all[0]};
  for (const double t : all) {
    if (t > max(coldest, distinct.back() * (1 + 1e-6))) distinct.push_back(t);
  }
  if (distinct.size() == 1) distinct.emplace_back();
  distinct.back() = all.back();
  if (distinct.size() <= room) return distinct;
  // Half of the room is for even steps in the logarithm, which serve where few densities have
  // nodes.
  const std::size_t half = room / 2;
  const double steps = static_cast<double>(half - 1);
  const double ratio = portable::exp(portable::log(distinct.back() / distinct[1]) / steps);
  const auto stride =
      static_cast<std::size_t>(std::ceil(static_cast<double>(distinct.size()) / steps));
  std::vector<double> axis{distinct[0]};
  for (std::size_t n = 1; n + 1 < distinct.size(); ++n) {
    if (n % stride == 0 || distinct[n] >= ratio * axis.back()) axis.push_back(distinct[n]);
  }
  axis.push_back(distinct.back());
  return axis;
}

// Linear between the nodes, and along the nearest interval beyond them. There, cooling makes no
// tension and raises no pressure, and heating lowers none.
Node at_temperature(const std::vector<Node>& nodes, double t) {
  const int cell =
      find_cell([&](int n) { return nodes[n].temperature; }, static_cast<int>(nodes.size()), t, 0);
  const Node &low = nodes[cell], &high = nodes[cell + 1];
  const double weight = (t - low.temperature) / (high.temperature - low.temperature);
  double p = between(low.pressure, high.pressure, weight);
  if (weight < 0) p = std::clamp(p, min(low.pressure, 0.0), low.pressure);
  if (weight > 1) p = max(p, high.pressure);
  return {t, p, between(low.energy, high.energy, weight)};
}

Sheet on_axis(const std::vector<Isochore>& isochores, const std::vector<double>& temperatures) {
  Sheet sheet{{}, {temperatures}};
  std::vector<double>&p = sheet.values["pressure"], &e = sheet.values["energy"];
  for (const Isochore& isochore : isochores) {
    sheet.density.nodes.push_back(isochore.density);
    for (const double t : temperatures) {
      const Node node = at_temperature(isochore.nodes, t);
      p.push_back(node.pressure);
      e.push_back(node.energy);
    }
  }
  return sheet;
}

}  // namespace

void complete_parts(Table& table) {
  const auto derive = [&](const char* name, const char* first, double sign, const char* second) {
    const auto a = table.sheets.find(first), b = table.sheets.find(second);
    if (table.sheets.contains(name) || a == table.sheets.end() || b == table.sheets.end() ||
        !a->second.has_grid_of(b->second))
      return;
    for (auto& [quantity, values] : (table.sheets[name] = a->second).values) {
      const std::vector<double>& other = b->second.values.at(quantity);
      for (std::size_t n = 0; n < values.size(); ++n) values[n] += sign * other[n];
    }
  };
  derive("ions", "total", -1, "electrons");
  derive("electrons", "total", -1, "ions");
  derive("total", "ions", 1, "electrons");
}

bool needs_inversion(const Table& table) {
  const auto by_energy = [](const auto& sheet) { return sheet.first.ends_with("_by_energy"); };
  return !table.is_sp5() && std::ranges::any_of(table.sheets, by_energy);
}

Table inverted(const Table& table, std::vector<std::string>& lines) {
  std::map<std::string, std::vector<Isochore>> parts;
  std::vector<double> all;
  std::size_t room = 0, densities = 1;
  for (const std::string part : {"total", "ions", "electrons"}) {
    const auto source = table.sheets.find(table.sheets.contains(part) ? part : part + "_by_energy");
    if (source == table.sheets.end()) continue;
    parts[part] = isochores_of(source->first, source->second, lines);
    for (const Isochore& isochore : parts[part]) {
      for (const Node& node : isochore.nodes) all.push_back(node.temperature);
    }
    room = max(room, temperatures_per_energy * source->second.second.nodes.size());
    densities = max(densities, parts[part].size());
  }
  if (parts.empty()) throw InputError("the table holds no equation of state");
  const std::vector<double> temperatures = common_temperatures(
      std::move(all), std::clamp<std::size_t>(max<std::size_t>(room, 256), 4,
                                              max<std::size_t>(4, most_table_values / densities)));
  Table result{table.format, table.name, table.constants};
  for (const auto& [part, isochores] : parts)
    result.sheets[part] = on_axis(isochores, temperatures);
  complete_parts(result);
  return result;
}

}  // namespace tumult
