#include "physics/cooling/table.hpp"

#include <algorithm>
#include <numbers>

#include "base/constants.hpp"
#include "base/errors.hpp"
#include "package/column_file.hpp"

namespace tumult {
namespace {

constexpr double bremsstrahlung_power = 0.5;  // beyond the last row

// No table of logarithms goes beyond these.
constexpr double most_log_temperature = 12, least_log_lambda = -60, most_log_lambda = -5;

double ten_to_the(double x) { return portable::exp(std::numbers::ln10 * x); }

CoolingTable with_powers(CoolingTable table) {
  for (std::size_t n = 0; n + 1 < table.size(); ++n)
    table[n].power = portable::log(table[n + 1].lambda / table[n].lambda) /
                     portable::log(table[n + 1].temperature / table[n].temperature);
  table.back().power = bremsstrahlung_power;
  return table;
}

// Turns the columns that hold logarithms into plain values.
void undo_logarithms(ColumnFile& file, std::optional<bool> log_temperature) {
  std::vector<double>&temperatures = file.columns.values[0], &lambdas = file.columns.values[1];
  const bool log_lambda = std::ranges::all_of(
                 lambdas, [](double x) { return x > least_log_lambda && x < most_log_lambda; }),
             is_small = temperatures.back() < most_log_temperature;
  if (is_small && !log_lambda && !log_temperature)
    throw InputError(file.about(file.row_lines.back(),
                                "the temperatures end below 12; set cooling/log_temperature to say "
                                "whether they are logarithms, or name eV or keV in a heading"));
  if (!is_small && log_temperature.value_or(false))
    throw InputError(file.about(file.row_lines.back(),
                                "cooling/log_temperature is true, but this temperature is too "
                                "large for the logarithm of one in kelvin"));
  if (log_temperature.value_or(is_small))
    std::ranges::transform(temperatures, temperatures.begin(), ten_to_the);
  if (log_lambda) std::ranges::transform(lambdas, lambdas.begin(), ten_to_the);
}

}  // namespace

// Rosen and Bregman, Astrophys. J. 440, 634 (1995). Each law is taken at its lower end, and they
// meet to 0.2%.
CoolingTable solar_cooling_table() {
  CoolingTable table{{300, 2.2380e-32, 2},
                     {2000, 1.0012e-30, 1.5},
                     {8000, 4.6240e-36, 2.867},
                     {1e5, 1.7800e-18, -0.65},
                     {4e7, 3.2217e-27, 0.5}};
  for (CoolingRow& row : table) row.lambda *= portable::pow(row.temperature, row.power);
  return table;
}

CoolingTable read_cooling_table(const std::string& path, std::optional<bool> log_temperature) {
  constexpr double ev = cgs::electron_volt / cgs::boltzmann;
  ColumnFile file = read_curve(
      path, {{{"temperature", {{"K", 1}, {"kelvin", 1}, {"eV", ev}, {"keV", 1e3 * ev}}, 1, {"(T)"}},
              {"cooling rate",
               {{"erg", 1}, {"ergs", 1}, {"cgs", 1}},
               1,
               {"(T)", "(Lambda)", "(lambda)", "(Λ)"}}}});
  undo_logarithms(file, log_temperature);
  file.refuse_negative(1, "the cooling rate");
  CoolingTable table;
  for (std::size_t n = 0; n < file.row_lines.size(); ++n) {
    const double temperature = file.columns.values[0][n], lambda = file.columns.values[1][n];
    if (lambda == 0 && table.empty()) continue;
    if (!(temperature > 0))
      throw InputError(file.about(file.row_lines[n], "the temperature must be above 0"));
    if (lambda == 0)
      throw InputError(file.about(file.row_lines[n],
                                  "only the first rows may have a cooling rate of 0, since power "
                                  "laws join the others"));
    table.push_back({temperature, lambda, 0});
  }
  if (table.size() < 2) throw InputError(path + ": expected two rows with a cooling rate above 0");
  return with_powers(std::move(table));
}

CoolingTable from_temperature(CoolingTable table, double floor) {
  const auto above = std::ranges::upper_bound(table, floor, {}, &CoolingRow::temperature);
  if (above == table.begin()) return table;
  CoolingRow& first = *table.erase(table.begin(), above - 1);
  first.lambda *= portable::pow(floor / first.temperature, first.power);
  first.temperature = floor;
  return table;
}

}  // namespace tumult
