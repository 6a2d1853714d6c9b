// IONMIX's .cn4: ion and electron equations of state, and multigroup opacities.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/constants.hpp"
#include "matter/tables/formats.hpp"
#include "matter/tables/gaps.hpp"

namespace tumult {
namespace {

using cgs::atomic_mass_unit;
using cgs::boltzmann;

constexpr double erg_per_joule = 1e7;
constexpr std::size_t width = 12;

std::vector<double> after_colon(TableText& text, const char* what) {
  std::vector<double> numbers = plain_numbers(text.line().substr(text.line().find(':') + 1));
  if (numbers.empty()) text.fail(fmt::format("expected a label, a colon and {}", what));
  text.next();
  return numbers;
}

bool is_header(const TableText& text) {
  TableText below = text;
  below.next();
  return plain_numbers(text.line()).size() == 2 && below.has(":");
}

struct Header {
  std::size_t temperatures, densities, groups;
  std::vector<double> log_axes;  // density step and start, temperature step and start; or empty
};

Header read_header(TableText& text, Table& table) {
  const std::vector<double> sizes = plain_numbers(text.line());
  Header header{};
  header.temperatures = text.count(sizes[0], "the number of temperatures");
  header.densities = text.count(sizes[1], "the number of densities");
  text.next();
  const std::vector<double> elements = after_colon(text, "atomic numbers");
  const TableText at_shares = text;
  const std::vector<double> shares = after_colon(text, "the elements' shares");
  if (shares.size() != elements.size()) at_shares.fail("expected one share for each element");
  set_composition(table, elements, shares);
  const TableText at_groups = text;
  header.log_axes =
      text.take(text.line().size() > 4 * width ? 5 : 1, width, "numbers that give the groups");
  header.groups = at_groups.count(header.log_axes.back(), "the number of groups", 0);
  header.log_axes.pop_back();
  at_groups.check_size(sizes[0] * sizes[1] *
                       static_cast<double>(max<std::size_t>(header.groups, 1)));
  return header;
}

std::vector<double> log_axis(std::size_t size, double step, double first) {
  std::vector<double> nodes(size);
  for (std::size_t n = 0; n < size; ++n)
    nodes[n] = std::pow(10, first + static_cast<double>(n) * step);
  return nodes;
}

// The variants differ only in how many blocks come before the groups. A file without groups has
// up to two bounds all the same.
std::size_t count_blocks(const Header& header, std::size_t found, const TableText& end) {
  const std::size_t points = header.temperatures * header.densities;
  const std::size_t others =
      (header.log_axes.empty() ? header.temperatures + header.densities : 0) + header.groups + 1 +
      3 * header.groups * points;
  for (const std::size_t blocks : {12, 13, 4}) {
    const std::size_t expected = others + blocks * points;
    if (found == expected || (header.groups == 0 && found + 1 >= expected && found <= expected + 1))
      return blocks;
  }
  end.fail(fmt::format("the file {}: it has {} numbers, and its header calls for {}",
                       found < others + 12 * points ? "is cut short" : "is too long", found,
                       others + 12 * points));
}

// The numbers after the header, and how many of them there are up to the end of each line.
struct Body {
  std::vector<double> numbers;
  std::vector<std::pair<std::size_t, int>> line_ends;
};

// Without groups, the count of numbers is too loose to show that a short line is lost or doubled.
// But either the numbers flow on in full lines, or every block ends with a line.
void check_block_ends(const Body& body, const Header& header, std::size_t blocks) {
  const auto& ends = body.line_ends;
  bool flows = true;
  for (std::size_t n = 0; n + 1 < ends.size(); ++n)
    flows = flows && ends[n].first == (n + 1) * ends[0].first;
  std::vector<std::size_t> sizes(blocks, header.temperatures * header.densities);
  if (header.log_axes.empty()) sizes.insert(sizes.begin(), {header.temperatures, header.densities});
  std::size_t end = 0;
  for (const std::size_t size : sizes) {
    const auto line = std::ranges::lower_bound(ends, std::pair{end += size, 0});
    if (!flows && line->first != end)
      throw TableFault("a block ends inside this line, so a line above is missing or doubled",
                       line->second);
  }
}

// A converter fills the blocks that its source lacks with zeros.
void drop_blank_parts(Table& table) {
  const auto is_blank = [](const auto& quantity) {
    return std::ranges::all_of(quantity.second, [](double value) { return value == 0; });
  };
  const auto drop = [&](const char* part, std::initializer_list<const char*> with) {
    if (!std::ranges::all_of(table.sheets.at(part).values, is_blank)) return;
    for (const char* name : with) table.sheets.erase(name);
    table.sheets.erase(part);
    table.remarks.push_back(fmt::format("{}: it is zero throughout, and is left out", part));
  };
  drop("total", {"ions", "electrons"});
  drop("ionisation", {});
}

Table read_ionmix(TableText /*top*/, TableText text, const TableChoice& choice) {
  Table table{"IONMIX"};
  const Header header = read_header(text, table);
  if (choice.mean_atomic_mass) table.constants["mean_atomic_mass"] = *choice.mean_atomic_mass;
  if (!table.constants.contains("mean_atomic_mass"))
    throw TableFault("an element's mass is not known: give mean_atomic_mass");
  Body body;
  for (text.admit_non_finite(); !text.ended();) {
    const int line = text.line_number();
    text.take_line(body.numbers, width);
    body.line_ends.emplace_back(body.numbers.size(), line);
  }
  const std::size_t blocks = count_blocks(header, body.numbers.size(), text);
  if (header.groups == 0) check_block_ends(body, header, blocks);

  auto next = body.numbers.cbegin();
  const auto take = [&](std::size_t count, double factor) {
    next += static_cast<std::ptrdiff_t>(count);
    return scaled({next - static_cast<std::ptrdiff_t>(count), next}, factor);
  };
  const std::vector<double>& logs = header.log_axes;
  const std::vector<double> ev =
      logs.empty() ? take(header.temperatures, 1) : log_axis(header.temperatures, logs[2], logs[3]);
  const std::vector<double> ions =
      logs.empty() ? take(header.densities, 1) : log_axis(header.densities, logs[0], logs[1]);
  const Sheet grid{{scaled(ions, table.constants["mean_atomic_mass"] * atomic_mass_unit)},
                   {scaled(ev, kelvin_per_ev)}};
  const auto sheet = [&](const char* name) -> Sheet& {
    return table.sheets.try_emplace(name, grid).first->second;
  };
  const std::size_t points = grid.points();
  std::vector<std::vector<double>> block;
  while (block.size() < blocks) block.push_back(take(points, block.empty() ? 1 : erg_per_joule));

  sheet("ionisation").values["zbar"] = block[0];
  std::vector<double> pressure(points), energy = block[1];
  for (std::size_t n = 0; n < points; ++n) {
    const double ideal =
        (1 + block[0][n]) * ions[n / ev.size()] * boltzmann * grid.second.nodes[n % ev.size()];
    pressure[n] = blocks == 4 ? ideal : block[2][n] + block[3][n];
    if (blocks > 4) energy[n] = block[6][n] + block[7][n];
  }
  sheet("total").values = {{"pressure", pressure}, {"energy", energy}};
  if (blocks > 4) {
    sheet("ions").values = {{"pressure", block[2]}, {"energy", block[6]}};
    sheet("electrons").values = {{"pressure", block[3]}, {"energy", block[7]}};
  } else {
    table.remarks.emplace_back(
        "the one-temperature layout has no pressure, so that is (1 + zbar) n k T");
  }
  drop_blank_parts(table);
  if (header.groups == 0) return table;

  table.group_bounds = take(header.groups + 1, hertz_per_ev);
  Sheet& opacity = sheet("opacity");
  opacity.groups = static_cast<int>(header.groups);
  for (const char* name : {"rosseland", "planck", "planck_emission"}) {
    std::vector<double>& values = opacity.values[name];
    values.resize(points * header.groups);
    for (std::size_t n = 0; n < values.size(); ++n)
      values[n % points * header.groups + n / points] = *next++;
  }
  fit_logarithmic_axes(table, "opacity");
  return table;
}

}  // namespace

const TextFormat ionmix_format{is_header, read_ionmix};

}  // namespace tumult
