// The planetary tables of SWIFT and WoMa, in SI units: by temperature, or by energy as for HM80.
// After the comments comes a date, which older files lack, and then the header.
#include <cmath>

#include "deck/values.hpp"
#include "matter/tables/formats.hpp"

namespace tumult {
namespace {

constexpr double cgs_per_kg_m3 = 1e-3, cgs_per_pascal = 10, cgs_per_j_kg = 1e4;

bool is_size(double value) { return value > 1 && value == std::floor(value); }

Table named_table(const TableText& top) {
  Table table{"SWIFT"};
  if (const std::size_t at = top.line().find("Material "); at != std::string_view::npos)
    table.name = trimmed(top.line().substr(at + 9));
  return table;
}

// Checks the two sizes that the header gives, and moves past it.
std::pair<int, int> take_sizes(TableText& text, double densities, double others, const char* what) {
  text.check_size(densities * others);
  const std::pair<int, int> sizes{text.count(densities, "the number of densities"),
                                  text.count(others, what)};
  text.next();
  return sizes;
}

std::vector<double> take_rest(TableText& text, std::size_t count) {
  text.admit_non_finite();
  std::vector<double> values = text.take(count, 0, "values that the sizes call for");
  if (!text.ended()) text.fail("there are more rows than the sizes call for");
  return values;
}

bool gives_sizes(const TableText& text) {
  const std::vector<double> sizes = plain_numbers(text.line());
  if (sizes.size() != 2 || !is_size(sizes[0])) return false;
  TableText below = text;
  below.next();
  return !below.ended() && fortran_number(words_of(below.line())[0]);
}

Table read_by_temperature(TableText top, TableText text, const TableChoice& /*choice*/) {
  Table table = named_table(top);
  const std::vector<double> sizes = plain_numbers(text.line());
  const auto [densities, temperatures] =
      take_sizes(text, sizes[0], sizes[1], "the number of temperatures");
  Sheet& sheet = table.sheets["total"];
  sheet.density.nodes = scaled(text.take(densities, 0, "densities"), cgs_per_kg_m3);
  sheet.second.nodes = text.take(temperatures, 0, "temperatures");
  const std::vector<double> rows = take_rest(text, 4 * sheet.points());
  std::size_t column = 0;
  for (const auto& [name, factor] : {std::pair{"energy", cgs_per_j_kg},
                                     {"pressure", cgs_per_pascal},
                                     {"sound_speed", 100},
                                     {"entropy", cgs_per_j_kg}})
    sheet.values[name] = by_density(std::span(rows).subspan(column++), sheet, factor, 4);
  return table;
}

// For the densities and then the energies: ln of the least, ln of the greatest, and their number.
bool gives_ranges(const TableText& text) {
  const std::vector<double> ranges = plain_numbers(text.line());
  const auto is_range = [&](std::size_t n) {
    return -700 < ranges[n] && ranges[n] < ranges[n + 1] && ranges[n + 1] < 700 &&
           is_size(ranges[n + 2]);
  };
  return ranges.size() == 6 && is_range(0) && is_range(3);
}

std::vector<double> even_in_logarithm(double first, double last, int size, double factor) {
  std::vector<double> nodes(size);
  for (int n = 0; n < size; ++n)
    nodes[n] = factor * portable::exp(between(first, last, n / (size - 1.0)));
  return nodes;
}

Table read_by_energy(TableText top, TableText text, const TableChoice& /*choice*/) {
  Table table = named_table(top);
  const std::vector<double> ranges = plain_numbers(text.line());
  const auto [densities, energies] =
      take_sizes(text, ranges[2], ranges[5], "the number of energies");
  const std::ptrdiff_t points = std::ptrdiff_t{densities} * energies;
  const std::vector<double> rows = take_rest(text, 2 * points);
  Sheet& sheet = table.sheets["total_by_energy"];
  sheet.density.nodes = even_in_logarithm(ranges[0], ranges[1], densities, cgs_per_kg_m3);
  sheet.second.nodes = even_in_logarithm(ranges[3], ranges[4], energies, cgs_per_j_kg);
  sheet.values["pressure"] = scaled({rows.begin(), rows.begin() + points}, cgs_per_pascal);
  sheet.values["temperature"] = {rows.begin() + points, rows.end()};
  return table;
}

}  // namespace

const TextFormat swift_format{gives_sizes, read_by_temperature};
const TextFormat swift_by_energy_format{gives_ranges, read_by_energy};

}  // namespace tumult
