// Opacity listings from the Los Alamos TOPS service, as text or as the web page.
#include <fmt/format.h>

#include <algorithm>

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

void go_to(TableText& text, std::string_view heading) {
  if (!text.find_heading([&](const TableText& at) { return at.has(heading); }, INT32_MAX))
    text.fail(fmt::format("the file is cut short: a heading \"{}\" is missing", heading));
}

std::vector<double> read_grid(TableText& text, std::string_view heading) {
  go_to(text, heading);
  const std::vector<double> size = numbers_among(text.line());
  const int count = text.count(size.empty() ? 0 : size[0], "the number of points");
  text.next();
  return text.take(count, 0, fmt::format("points of the {}", heading));
}

// The rows of numbers that follow the headings from here on.
std::vector<double> read_rows(TableText& text, std::size_t rows, std::size_t columns) {
  text.find_heading(
      [](const TableText& at) { return fortran_number(words_of(at.line())[0]).has_value(); }, 5);
  return text.take(rows * columns, 0, fmt::format("values of a part with {} rows", rows));
}

void read_composition(TableText& text, Table& table) {
  int copied = 0;
  for (; !text.ended() && !text.has("Normalized composition"); text.next())
    copied += plain_numbers(text.line()).size() == 3 ? 1 : 0;
  if (copied > 0)
    table.remarks.push_back(fmt::format(
        "{} nodes lie beyond TOPS's own data, and repeat the nearest density's values", copied));
  std::vector<double> elements, shares;
  for (; !text.ended() && !text.has("Temperature grid"); text.next()) {
    const std::vector<double> row = numbers_among(text.line());
    if (row.size() < 3) continue;
    shares.push_back(row[0]);
    elements.push_back(row[2]);
  }
  set_composition(table, elements, shares);
}

void read_groups(TableText& text, Table& table, Sheet sheet) {
  go_to(text, "Multigroup opacities");
  const std::size_t groups = sheet.groups = static_cast<int>(table.group_bounds.size()) - 1;
  text.check_size(static_cast<double>(sheet.points() * groups));
  std::size_t column = 0, replaced = 0;
  std::vector<double> all;
  for (std::size_t n = 0; n < sheet.points(); ++n) {
    const std::vector<double> rows = read_rows(text, groups, 3);
    all.insert(all.end(), rows.begin(), rows.end());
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

}  // namespace

std::optional<Table> read_tops(TableText text, const TableChoice& /*choice*/) {
  if (!text.find_heading([](const TableText& at) { return at.has("Number of T"); }))
    return std::nullopt;
  Table table{"TOPS"};
  read_composition(text, table);
  Sheet grid{{{}, Spacing::logarithmic},
             {scaled(read_grid(text, "Temperature grid"), kelvin_per_kev), Spacing::logarithmic}};
  grid.density.nodes = read_grid(text, "Density grid");
  text.check_size(static_cast<double>(grid.points()));
  if (text.has("Photon grid")) {
    table.group_bounds = scaled(read_grid(text, "Photon grid"), 1e3 * hertz_per_ev);
    table.group_bounds.push_back(infinity);
  }
  std::vector<double> all;
  for (int n = 0; n < grid.second.size(); ++n) {
    go_to(text, "Rosseland and Planck");
    const TableText heading = text;
    const std::vector<double> rows = read_rows(text, grid.density.size(), 5);
    for (std::size_t row = 0; row < grid.density.nodes.size(); ++row) {
      if (std::abs(rows[5 * row] / grid.density.nodes[row] - 1) > 1e-3)
        heading.fail(fmt::format("row {} of this part is not at the grid's density", row + 1));
    }
    all.insert(all.end(), rows.begin(), rows.end());
  }
  const auto column = [&](std::size_t n) {
    return by_density(std::span(all).subspan(n), grid, 1, 5);
  };
  const bool grey = table.group_bounds.empty();
  (table.sheets[grey ? "opacity" : "grey_opacity"] = grid).values = {{"rosseland", column(1)},
                                                                     {"planck", column(2)}};
  (table.sheets["ionisation"] = grid).values = {{"zbar", column(3)}};
  if (grey) table.group_bounds = {0, infinity};
  if (!grey) read_groups(text, table, grid);
  return table;
}

}  // namespace tumult
