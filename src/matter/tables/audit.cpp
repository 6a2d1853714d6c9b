#include "matter/tables/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/errors.hpp"
#include "matter/tables/parts.hpp"

namespace tumult {
namespace {

// Counts the places of a sheet where something holds, and says where they lie.
class Survey {
 public:
  Survey(std::string title, const Sheet& sheet, std::vector<std::string>& lines)
      : title_(std::move(title)), sheet_(sheet), lines_(lines) {}

  // `holds` takes the index of a value.
  void count(const std::string& what, const std::function<bool(std::size_t)>& holds) const {
    std::size_t found = 0;
    double thinnest = infinity, densest = 0, coldest = infinity, hottest = 0;
    for (std::size_t n = 0; n < sheet_.points() * sheet_.groups; ++n) {
      if (!holds(n)) continue;
      ++found;
      const std::size_t node = n / sheet_.groups;
      const double rho = sheet_.density.nodes[node / sheet_.second.size()],
                   t = sheet_.second.nodes[node % sheet_.second.size()];
      thinnest = min(thinnest, rho), densest = max(densest, rho), coldest = min(coldest, t),
      hottest = max(hottest, t);
    }
    if (found == 0) return;
    lines_.push_back(fmt::format("{}{}, within {:.3g} to {:.3g} g/cm^3 and {:.3g} to {:.3g} {}",
                                 title_, fmt::format(fmt::runtime(what), found), thinnest, densest,
                                 coldest, hottest,
                                 sheet_.values.contains("temperature") ? "erg/g" : "K"));
  }

 private:
  std::string title_;
  const Sheet& sheet_;
  std::vector<std::string>& lines_;
};

void audit_eos(const Survey& survey, const Sheet& sheet) {
  const std::vector<double>&p = sheet.values.at("pressure"), &e = sheet.values.at("energy");
  const std::size_t row = sheet.second.size();
  const auto denser = [&](std::size_t n) { return n + row < p.size(); };
  const auto hotter = [&](std::size_t n) { return (n + 1) % row != 0; };
  survey.count("pressure is flat over {} density intervals",
               [&](std::size_t n) { return denser(n) && p[n + row] == p[n]; });
  survey.count("pressure falls over {} density intervals",
               [&](std::size_t n) { return denser(n) && p[n + row] < p[n]; });
  survey.count("pressure falls over {} temperature intervals",
               [&](std::size_t n) { return hotter(n) && p[n + 1] < p[n]; });
  survey.count("energy is flat over {} temperature intervals",
               [&](std::size_t n) { return hotter(n) && e[n + 1] == e[n]; });
  survey.count("energy falls over {} temperature intervals",
               [&](std::size_t n) { return hotter(n) && e[n + 1] < e[n]; });
  survey.count("pressure is negative at {} nodes", [&](std::size_t n) { return p[n] < 0; });
  if (const auto sound = sheet.values.find("sound_speed"); sound != sheet.values.end())
    survey.count("the sound speed, which is not used, is filler at {} nodes",
                 [&](std::size_t n) { return sound->second[n] <= 0; });
}

void audit_eos_by_energy(const Survey& survey, const Sheet& sheet) {
  const std::vector<double>&p = sheet.values.at("pressure"), &t = sheet.values.at("temperature");
  const auto hotter = [&](std::size_t n) { return (n + 1) % sheet.second.size() != 0; };
  survey.count("temperature is flat over {} energy intervals",
               [&](std::size_t n) { return hotter(n) && t[n + 1] == t[n]; });
  survey.count("temperature falls over {} energy intervals",
               [&](std::size_t n) { return hotter(n) && t[n + 1] < t[n]; });
  survey.count("temperature is negative at {} nodes", [&](std::size_t n) { return t[n] < 0; });
  survey.count("pressure is negative at {} nodes", [&](std::size_t n) { return p[n] < 0; });
}

void audit_opacity(const Survey& survey, const Sheet& sheet) {
  for (const auto& [name, values] : sheet.values) {
    if (name == "emission_factor") continue;
    const std::vector<double>& kappa = values;
    if (std::ranges::all_of(kappa, [](double value) { return value == 0; }))
      survey.count(name + " is zero at all {} values", [](std::size_t) { return true; });
    survey.count(name + " is negative, and counts as zero, at {} values",
                 [&](std::size_t n) { return kappa[n] < 0; });
    // The strongest lines of light atoms give a group mean some hundred times less.
    survey.count(name + " is unphysical, above 1e10 cm^2/g, at {} values",
                 [&](std::size_t n) { return kappa[n] > 1e10; });
  }
}

// A straight line in temperature replaces each stretch that fails to rise.
void make_rise(const std::vector<double>& t, double* e) {
  double slope = max(std::abs(e[0]), 1.0) / t.back();
  for (std::size_t good = 0, next = 1; good + 1 < t.size(); good = next++) {
    while (next < t.size() && e[next] <= e[good]) ++next;
    if (next < t.size()) slope = (e[next] - e[good]) / (t[next] - t[good]);
    for (std::size_t n = good + 1; n < next; ++n) e[n] = e[good] + slope * (t[n] - t[good]);
  }
}

// An isotherm with tension has two branches: the condensed one rises from the least pressure, and
// the vapour's holds no tension. Along each, pressure is held at its highest value so far.
std::vector<double> made_stable(std::vector<double> p, std::size_t row) {
  for (std::size_t first = 0; first < row; ++first) {
    std::size_t least = first;
    for (std::size_t n = first; n < p.size(); n += row)
      least = p[n] < min(p[least], 0.0) ? n : least;
    for (std::size_t n = first; n < p.size(); n += row) {
      if (n != least) p[n] = max(p[n], n == first ? 0 : p[n - row]);
    }
  }
  return p;
}

}  // namespace

std::vector<std::string> audit(const Table& table) {
  std::vector<std::string> lines = table.remarks;
  for (const auto& [name, sheet] : table.sheets) {
    const Survey survey(name + ": ", sheet, lines);
    if (sheet.values.contains("pressure") && sheet.values.contains("energy"))
      audit_eos(survey, sheet);
    if (!table.is_sp5() && sheet.values.contains("pressure") &&
        sheet.values.contains("temperature"))
      audit_eos_by_energy(survey, sheet);
    if (sheet.values.contains("rosseland") || sheet.values.contains("planck"))
      audit_opacity(survey, sheet);
  }
  return lines;
}

void audit_sum(const Table& table, std::vector<std::string>& lines) {
  std::vector<const double*> p;
  for (const char* name : {"total", "ions", "electrons"}) {
    const auto part = table.sheets.find(name);
    if (part == table.sheets.end() || !part->second.has_grid_of(table.sheets.at("total"))) return;
    p.push_back(part->second.values.at("pressure").data());
  }
  Survey("", table.sheets.at("total"), lines)
      .count("the pressures of ions and electrons miss the total by over 10% at {} nodes",
             [&](std::size_t n) {
               return std::abs(p[1][n] + p[2][n] - p[0][n]) >
                      0.1 * (std::abs(p[1][n]) + std::abs(p[2][n]));
             });
}

std::vector<std::string> repairs_of(const Table& table) try {
  std::vector<std::string> lines;
  if (needs_inversion(table)) {
    const Table by_temperature = inverted(table, lines);
    audit_sum(by_temperature, lines);
    std::ranges::move(repairs_of(by_temperature), std::back_inserter(lines));
    return lines;
  }
  for (const auto& [name, sheet] : table.sheets) {
    if (table.is_sp5() || !sheet.values.contains("pressure") || !sheet.values.contains("energy"))
      continue;
    std::vector<std::string> own;
    repaired(table, name, own);
    for (const std::string& line : own)
      lines.push_back(std::string(name).append(": ").append(line));
  }
  return lines;
} catch (const InputError& error) {
  return {std::string("it cannot be used: ") + error.what()};
}

Sheet repaired(const Table& table, const std::string& part, std::vector<std::string>& lines) {
  const Sheet& before = table.sheets.at(part);
  Sheet eos = before;
  std::vector<double>&p = eos.values.at("pressure"), &e = eos.values.at("energy");
  const std::size_t row = eos.second.size();
  const auto electrons = part == "ions" ? table.sheets.find("electrons") : table.sheets.end();
  if (electrons != table.sheets.end() && electrons->second.has_grid_of(eos)) {
    std::vector<double> sum = electrons->second.values.at("pressure");
    for (std::size_t n = 0; n < p.size(); ++n) sum[n] += p[n];
    const std::vector<double> stable = made_stable(sum, row);
    for (std::size_t n = 0; n < p.size(); ++n) p[n] += stable[n] - sum[n];
  } else if (part != "electrons") {
    p = made_stable(p, row);
  }
  for (std::size_t n = 0; n < e.size(); n += row) make_rise(eos.second.nodes, &e[n]);
  const Survey survey("", eos, lines);
  const std::vector<double>&old_p = before.values.at("pressure"),
        &old_e = before.values.at("energy");
  survey.count("raised the pressure at {} nodes so that it does not fall with density",
               [&](std::size_t n) { return p[n] != old_p[n]; });
  survey.count("raised the energy at {} nodes so that it rises with temperature",
               [&](std::size_t n) { return e[n] != old_e[n]; });
  return eos;
}

}  // namespace tumult
