#include "physics/hydro/closure/trouble.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/block_data.hpp"
#include "physics/hydro/closure/closure.hpp"

namespace tumult {
namespace {

std::string describe_state(const Mesh& mesh, const Fluid& fluid, Part copy, int b,
                           const Int3& cell) {
  const auto values = [&](Field field, int id = 0) {
    return download_cell(mesh, {field, id}, copy, b, cell);
  };
  std::string text;
  Real density = 0;
  for (const int id : mesh.ids(b)) {
    const Real mass = values(fluid.mass, id)[0];
    const int number = mesh.fields().group_of(id);
    const Material& material = fluid.materials[number];
    density += mass;
    if (mass == 0 && mesh.ids(b).size() > 1) continue;
    text += fmt::format("material {}{}{} {:.6g} g/cm^3, ", number,
                        material.name.empty() ? "" : " (" + material.name + ")",
                        material.phases > 1 ? fmt::format(" phase {}", id - material.first_id) : "",
                        mass);
  }
  const std::vector<Real> momentum = values(fluid.momentum);
  const Real energy = values(fluid.energy)[0];
  const Motion motion = motion_of(density, {momentum[0], momentum[1], momentum[2]}, energy);
  return text +
         fmt::format(
             "velocity ({:.6g}, {:.6g}, {:.6g}) cm/s, internal energy {:.6g} of {:.6g} erg/cm^3",
             motion.velocity.x, motion.velocity.y, motion.velocity.z, motion.internal_energy,
             energy);
}

std::string describe_own(const Mesh& mesh, const Fluid& fluid, Field troubled, const Stage& stage) {
  const Box interior = mesh.shape().interior();
  for (const BlockRange blocks : batches(mesh, interior.size())) {
    const std::vector<Real> marks = download(mesh, {troubled}, blocks, interior);
    const auto found = std::ranges::find(marks, still_invalid);
    if (found == marks.end()) continue;
    const int b = blocks.first + static_cast<int>((found - marks.begin()) / interior.size());
    const Int3 cell = interior.point((found - marks.begin()) % interior.size());
    const Position x = mesh.info().host()[b].geometry.centre(cell);
    std::string text = fmt::format(
        "the cell at position ({:.6g}, {:.6g}, {:.6g}) on level {} is invalid: {}", x.x, x.y, x.z,
        mesh.location(b).level, describe_state(mesh, fluid, stage.out, b, cell));
    if (stage.start == stage.out) return text;
    return text + "\n  before the step: " + describe_state(mesh, fluid, stage.start, b, cell);
  }
  return "";
}

}  // namespace

std::string describe_invalid_cell(const Mesh& mesh, const Fluid& fluid, Field troubled,
                                  const Stage& stage) {
  return ranks::first_text(describe_own(mesh, fluid, troubled, stage));
}

}  // namespace tumult
