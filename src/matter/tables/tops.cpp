// Opacity listings from the Los Alamos TOPS service, as text or as the web page. Every heading
// and row is checked against the grids, so that a lost or doubled line cannot shift the values.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "matter/tables/formats.hpp"

namespace tumult {
namespace {

constexpr double kelvin_per_kev = 1e3 * kelvin_per_ev, placeholder = 1e10;

std::vector<double> numbers_among(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace(spaced, '=', ' ');
  std::vector<double> numbers;
  for (const std::string_view word : words_of(spaced)) {
    if (const std::optional<double> number = fortran_number(word)) numbers.push_back(*number);
  }
  return numbers;
}

// Headings start with a word.
bool is_row(const TableText& text) {
  return !text.ended() && fortran_number(words_of(text.line())[0]).has_value();
}

// The listing has five digits.
bool agree(double a, double b) { return std::abs(a - b) <= 2e-4 * std::abs(b); }

// Passes over other headings, but over no numbers.
void go_to(TableText& text, std::string_view heading) {
  for (; !text.has(heading); text.next()) {
    if (text.ended())
      text.fail(fmt::format("the file is cut short: a heading \"{}\" is missing", heading));
    if (is_row(text))
      text.fail(
          fmt::format("expected a heading \"{}\", found numbers: that heading is missing, or a "
                      "line above is doubled",
                      heading));
  }
}

std::vector<double> read_grid(TableText& text, std::string_view heading) {
  go_to(text, heading);
  const std::vector<double> size = numbers_among(text.line());
  const std::size_t count = text.count(size.empty() ? 0 : size[0], "the number of points");
  std::vector<double> nodes;
  for (text.next(); nodes.size() < count;) {
    if (!is_row(text))
      text.fail(fmt::format("the {} is cut short: it has {} of its {} points", heading,
                            nodes.size(), count));
    const TableText here = text;
    const std::size_t before = nodes.size();
    text.take_line(nodes, 0);
    if (before > 0 && nodes[before] <= nodes[before - 1])
      here.fail(fmt::format("the {} does not rise: {:g} follows {:g}", heading, nodes[before],
                            nodes[before - 1]));
    if (nodes.size() > count)
      here.fail(fmt::format("the {} has more than its {} points", heading, count));
  }
  return nodes;
}

// Appends a part: headings, of which the last ends in `state`, and a row for each of `nodes`.
void read_part(TableText& text, const std::vector<double>& state, const std::vector<double>& nodes,
               std::size_t columns, std::vector<double>& all) {
  const std::string name =
      state.size() == 1 ? fmt::format("the part for {:g} keV", state[0])
                        : fmt::format("the part for {:g} keV and {:g} g/cm^3", state[0], state[1]);
  TableText heading = text;
  std::vector<double> given;
  for (; !text.ended() && !is_row(text); text.next()) {
    heading = text;
    given = numbers_among(text.line());
  }
  if (text.ended()) text.fail("the file is cut short before " + name);
  if (!std::ranges::equal(given, state, agree))
    heading.fail(fmt::format("expected the heading of {}: a line is missing or doubled", name));
  for (const double node : nodes) {
    if (!is_row(text))
      text.fail(fmt::format("{} is cut short: its row for {:g} is missing", name, node));
    const TableText here = text;
    const std::size_t first = all.size();
    text.take_line(all, 0);
    if (all.size() != first + columns)
      here.fail(
          fmt::format("expected {} numbers on this line, found {}", columns, all.size() - first));
    if (!agree(all[first], node))
      here.fail(fmt::format(
          "expected the row for {:g} of {}, found that for {:g}: a line is missing or doubled",
          node, name, all[first]));
  }
  if (is_row(text)) text.fail(fmt::format("{} has more than its {} rows", name, nodes.size()));
}

void read_composition(TableText& text, double count, Table& table) {
  int copied = 0;
  for (; !text.ended() && !text.has("Normalized composition"); text.next()) {
    if (text.has("Temperature grid"))
      text.fail("the heading \"Normalized composition\" is missing above");
    copied += plain_numbers(text.line()).size() == 3 ? 1 : 0;
  }
  if (copied > 0)
    table.remarks.push_back(fmt::format(
        "{} nodes lie beyond TOPS's own data, and repeat the nearest density's values", copied));
  std::vector<double> elements, shares;
  for (; !text.ended() && !text.has("Temperature grid"); text.next()) {
    const std::vector<double> row = numbers_among(text.line());
    if (!is_row(text)) continue;
    if (row.size() < 3 || static_cast<double>(elements.size()) == count)
      text.fail(
          fmt::format("expected {} elements, and then the heading \"Temperature grid\"", count));
    shares.push_back(row[0]);
    elements.push_back(row[2]);
  }
  if (static_cast<double>(elements.size()) != count)
    text.fail(fmt::format("the composition is cut short: it has {} of the {} elements",
                          elements.size(), count));
  set_composition(table, elements, shares);
}

void read_groups(TableText& text, Table& table, Sheet sheet, const std::vector<double>& kev,
                 const std::vector<double>& edges) {
  go_to(text, "Multigroup opacities");
  const std::size_t groups = sheet.groups = static_cast<int>(table.group_bounds.size()) - 1;
  text.check_size(static_cast<double>(sheet.points() * groups));
  std::size_t column = 0, replaced = 0;
  std::vector<double> all;
  for (const double t : kev) {
    for (const double rho : sheet.density.nodes) read_part(text, {t, rho}, edges, 3, all);
  }
  for (const char* name : {"rosseland", "planck"}) {
    std::vector<double>& values = sheet.values[name];
    ++column;
    for (std::size_t n = 0; n < sheet.points(); ++n) {
      const std::size_t node =
          n % sheet.second.size() * sheet.density.size() + n / sheet.second.size();
      const auto given = [&](std::size_t g) { return all[3 * (node * groups + g) + column]; };
      std::size_t source = 0;
      while (source + 1 < groups && given(source) == placeholder) ++source;
      for (std::size_t g = 0; g < groups; ++g) {
        if (given(g) != placeholder) source = g;
        replaced += source != g ? 1 : 0;
        values.push_back(given(source));
      }
    }
  }
  if (replaced > 0)
    table.remarks.push_back(fmt::format(
        "{} placeholders of 1e10 were replaced by a neighbouring group's opacity", replaced));
  table.sheets["opacity"] = std::move(sheet);
}

// The line of units tells a listing that has lost its first line.
bool is_header(const TableText& text) {
  return text.has("Number of T") || text.has("Opacities in cm**2/gm");
}

Table read_tops(TableText /*top*/, TableText text, const TableChoice& /*choice*/) {
  const TableText header = text;
  const std::vector<double> sizes = numbers_among(text.line());
  if (!text.has("Number of T") || sizes.size() != 3)
    text.fail("a TOPS listing starts with its numbers of temperatures, densities and materials");
  text.check_size(sizes[0] * sizes[1]);
  Table table{"TOPS"};
  read_composition(text, text.count(sizes[2], "the number of materials"), table);
  const std::vector<double> kev = read_grid(text, "Temperature grid");
  const Sheet grid{{read_grid(text, "Density grid"), Spacing::logarithmic},
                   {scaled(kev, kelvin_per_kev), Spacing::logarithmic}};
  if (grid.second.size() != sizes[0] || grid.density.size() != sizes[1])
    header.fail(fmt::format("the grids have {} temperatures and {} densities, not these numbers",
                            grid.second.size(), grid.density.size()));
  std::vector<double> edges, all;
  if (text.has("Photon grid")) {
    edges = read_grid(text, "Photon grid");
    table.group_bounds = scaled(edges, 1e3 * hertz_per_ev);
    table.group_bounds.push_back(infinity);
  }
  text.admit_non_finite();
  for (const double t : kev) {
    go_to(text, "Rosseland and Planck");
    read_part(text, {t}, grid.density.nodes, 5, all);
  }
  const auto column = [&](std::size_t n) {
    return by_density(std::span(all).subspan(n), grid, 1, 5);
  };
  const bool grey = table.group_bounds.empty();
  (table.sheets[grey ? "opacity" : "grey_opacity"] = grid).values = {{"rosseland", column(1)},
                                                                     {"planck", column(2)}};
  (table.sheets["ionisation"] = grid).values = {{"zbar", column(3)}};
  if (grey) table.group_bounds = {0, infinity};
  if (grey && text.has("Multigroup opacities"))
    text.fail("these groups have no \"Photon grid\" above");
  if (!grey) read_groups(text, table, grid, kev, edges);
  return table;
}

}  // namespace

const TextFormat tops_format{is_header, read_tops};

}  // namespace tumult
