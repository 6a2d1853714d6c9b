#include "matter/tables/gaps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "matter/tables/text.hpp"

namespace tumult {
namespace {

constexpr std::size_t values_per_stray = 20;

bool is_used(const std::string& quantity) {
  return quantity != "sound_speed" && quantity != "entropy";
}

// Pressure and energy are linear in the second variable, beyond the last good node too. Other
// quantities keep the value at the edge, and follow a power law where their axis is logarithmic.
double estimate(const Sheet& sheet, std::size_t at, std::size_t low, std::size_t high, double a,
                double b) {
  const std::vector<double>& x = sheet.second.nodes;
  const double weight = (x[at] - x[low]) / (x[high] - x[low]);
  if (sheet.values.contains("pressure")) return between(a, b, weight);
  if (at < low || at > high) return at < low ? a : b;
  if (sheet.second.spacing == Spacing::linear || !(a > 0 && b > 0)) return between(a, b, weight);
  return a * std::pow(b / a, std::log(x[at] / x[low]) / std::log(x[high] / x[low]));
}

// Returns whether every gap had two good nodes at its density. The others become zero.
bool fill(const Sheet& sheet, std::vector<double>& values, const std::vector<bool>& lost) {
  const std::size_t row = sheet.second.nodes.size(), groups = sheet.groups;
  bool filled = true;
  for (std::size_t line = 0; line < values.size() / row; ++line) {
    const auto index = [&](std::size_t n) {
      return (line / groups * row + n) * groups + line % groups;
    };
    const auto is_gap = [&](std::size_t n) {
      return lost[index(n)] || !std::isfinite(values[index(n)]);
    };
    std::vector<std::size_t> good, gaps;
    for (std::size_t n = 0; n < row; ++n) (is_gap(n) ? gaps : good).push_back(n);
    for (const std::size_t n : gaps) {
      if (good.size() < 2) {
        values[index(n)] = 0;
        filled = false;
        continue;
      }
      const auto high = std::lower_bound(good.begin() + 1, good.end() - 1, n), low = high - 1;
      values[index(n)] = estimate(sheet, n, *low, *high, values[index(*low)], values[index(*high)]);
    }
  }
  return filled;
}

// Where one of pressure and energy has overflowed, the other is no good either. So a node is lost
// for all the quantities of its part.
void fill_part(const std::string& name, Sheet& sheet, std::vector<std::string>& remarks) {
  std::vector<bool> lost(sheet.points() * sheet.groups);
  bool any = false;
  for (const auto& [quantity, values] : sheet.values) {
    for (std::size_t n = 0; n < values.size(); ++n) {
      if (std::isfinite(values[n])) continue;
      any = true;
      if (is_used(quantity)) lost[n] = true;
    }
  }
  if (!any) return;
  const std::size_t count = std::count(lost.begin(), lost.end(), true);
  std::string found =
      name +
      ": the sound speed or the entropy, which are not used, have values that are not finite";
  if (count > 0) {
    const std::size_t node =
        (std::find(lost.begin(), lost.end(), true) - lost.begin()) / sheet.groups;
    found = fmt::format("{}: {} nodes are not finite, the first at {:.3g} g/cm^3 and {:.3g} {}",
                        name, count, sheet.density.nodes[node / sheet.second.size()],
                        sheet.second.nodes[node % sheet.second.size()],
                        name.ends_with("_by_energy") ? "erg/g" : "K");
  }
  if (count > max<std::size_t>(1, lost.size() / values_per_stray))
    throw TableFault(fmt::format("{}; at most one in {} is filled in", found, values_per_stray));
  for (auto& [quantity, values] : sheet.values) {
    if (!fill(sheet, values, lost) && is_used(quantity))
      throw TableFault(found + "; to fill them in, their density needs two good nodes");
  }
  remarks.push_back(found + "; they were filled in from their neighbours");
}

// The source's node for each node of the mended axis.
std::vector<std::size_t> mend(TableAxis& axis, const std::string& part, const char* variable,
                              std::vector<std::string>& remarks) {
  std::vector<std::size_t> sources;
  const bool from_zero = axis.nodes.size() > 1 && axis.nodes[0] == 0;
  for (std::size_t n = from_zero ? 1 : 0; n < axis.nodes.size(); ++n) sources.push_back(n);
  if (from_zero) {
    axis.nodes.erase(axis.nodes.begin());
    remarks.push_back(fmt::format("{}: the nodes at zero {} are left out", part, variable));
  }
  if (sources.size() == 1) {
    sources.push_back(sources[0]);
    axis.nodes.push_back(2 * axis.nodes[0]);
    remarks.push_back(
        fmt::format("{}: there is only one {}, whose values hold at any other", part, variable));
  }
  axis.spacing = Spacing::logarithmic;
  return sources;
}

}  // namespace

void fill_gaps(Table& table) {
  for (auto& [name, sheet] : table.sheets) fill_part(name, sheet, table.remarks);
}

void fit_logarithmic_axes(Table& table, const std::string& part) {
  Sheet& sheet = table.sheets.at(part);
  const std::size_t row = sheet.second.nodes.size(), groups = sheet.groups;
  const std::vector<std::size_t> densities = mend(sheet.density, part, "density", table.remarks),
                                 temperatures =
                                     mend(sheet.second, part, "temperature", table.remarks);
  for (auto& [quantity, values] : sheet.values) {
    std::vector<double> kept;
    for (const std::size_t i : densities) {
      for (const std::size_t j : temperatures) {
        const std::span<const double> node =
            std::span(values).subspan((i * row + j) * groups, groups);
        kept.insert(kept.end(), node.begin(), node.end());
      }
    }
    values = std::move(kept);
  }
}

}  // namespace tumult
