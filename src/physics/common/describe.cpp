#include "physics/common/describe.hpp"

#include <fmt/format.h>

#include "mesh/block_data.hpp"
#include "physics/common/odd_cells.hpp"

namespace tumult {
namespace {

std::string describe_first(const Mesh& mesh, const Fluid& fluid, const Oddity& oddity) {
  const std::vector<Tally> found = find_odd_cells(mesh, fluid, oddity);
  std::string text;
  for (const int b : mesh.neighbourhood().order()) {
    if (found[b] == 0 || !text.empty()) continue;
    const Int3 cell = mesh.shape().interior().point(static_cast<int>(found[b] - 1));
    const std::vector<Real> closed =
        download_cell(mesh, {fluid.closure.fields.state}, mesh.current(), b, cell);
    text = fmt::format("{}, with {}, pressure {:.6g} erg/cm^3 and temperature {:.6g} K",
                       describe_place(mesh, b, cell),
                       describe_contents(fluid, read_cell(mesh, fluid, mesh.current(), b, cell)),
                       closed[ClosedFields::pressure], closed[ClosedFields::temperature]);
  }
  return ranks::first_text(text);
}

}  // namespace

CellReading read_cell(const Mesh& mesh, const Fluid& fluid, Part copy, int b, const Int3& cell) {
  const auto values = [&](Field field, int id = 0) {
    return download_cell(mesh, {field, id}, copy, b, cell);
  };
  CellReading found{mesh.ids(b)};
  for (const int id : found.ids) found.density += found.masses[id] = values(fluid.mass, id)[0];
  const std::vector<Real> momentum = values(fluid.momentum);
  found.energy = values(fluid.energy)[0];
  found.motion = motion_of(found.density, {momentum[0], momentum[1], momentum[2]}, found.energy);
  return found;
}

std::string describe_material(const Fluid& fluid, int id) {
  std::size_t number = 0;
  while (!fluid.materials[number].ids().has(id)) ++number;
  const Material& material = fluid.materials[number];
  return fmt::format("material {}{}{}", number,
                     material.name.empty() ? "" : " (" + material.name + ")",
                     material.phases > 1 ? fmt::format(" phase {}", id - material.first_id) : "");
}

std::string describe_place(const Mesh& mesh, int b, const Int3& cell) {
  const Position x = mesh.info().host()[b].geometry.centre(cell);
  return fmt::format("the cell at position ({:.6g}, {:.6g}, {:.6g}) on level {}", x.x, x.y, x.z,
                     mesh.location(b).level);
}

std::string describe_contents(const Fluid& fluid, const CellReading& cell) {
  std::string text;
  for (const int id : cell.ids) {
    if (cell.masses[id] != 0 || cell.ids.size() == 1)
      text += fmt::format("{:.6g} g of {} in each cm^3, ", cell.masses[id],
                          describe_material(fluid, id));
  }
  const Real3& v = cell.motion.velocity;
  return text +
         fmt::format(
             "velocity ({:.6g}, {:.6g}, {:.6g}) cm/s, internal energy {:.6g} of {:.6g} erg/cm^3",
             v.x, v.y, v.z, cell.motion.internal_energy, cell.energy);
}

std::string describe_frozen_cell(const Mesh& mesh, const Fluid& fluid) {
  if (!fluid.closure.stored) return "";
  return describe_first(mesh, fluid, {.coldest = 2 * fluid.closure.pte.least_temperature});
}

std::string describe_cell_out_of_range(const Mesh& mesh, const Fluid& fluid, int id) {
  return describe_first(mesh, fluid, {.id = id});
}

}  // namespace tumult
