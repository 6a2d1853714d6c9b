#include "physics/hydro/closure/trouble.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/block_data.hpp"
#include "physics/common/describe.hpp"
#include "physics/hydro/closure/closure.hpp"

namespace tumult {
namespace {

// The first test that the cell fails.
std::string failed_test(const Fluid& fluid, const CellReading& cell) {
  const Real u = cell.motion.internal_energy;
  double at_floor = 0;
  IdSet present;
  for (const int id : cell.ids) {
    const double mass = cell.masses[id];
    if (mass < 0) return fmt::format("the mass of {} is negative", describe_material(fluid, id));
    if (mass == 0) continue;
    present = present | IdSet::only(id);
    const Eos& eos = fluid.materials.eos(id);
    if (mass >= eos.densest())
      return describe_material(fluid, id) + " is denser than its model allows";
    Lookup lookup;
    at_floor += mass * eos.at(mass == cell.density ? mass : max(mass, eos.normal_density()),
                              fluid.closure.pte.least_temperature, lookup)
                           .energy;
  }
  if (present.empty()) return "it has no mass";
  if (!std::isfinite(u)) return "a value is not finite";
  if (u <= 0 && (present - fluid.materials.models().ideal_ids).empty())
    return "its internal energy is not positive";
  if (u <= at_floor) return "it is colder than hydro/temp_floor, or than absolute zero";
  if (present.size() > 1) return "its materials reach no common pressure";
  return "its material has no stable state at this density and energy";
}

std::string describe_own(const Mesh& mesh, const Fluid& fluid, Field troubled, const Stage& stage) {
  const Box interior = mesh.shape().interior();
  for (const BlockRange blocks : batches(mesh, interior.size())) {
    const std::vector<Real> marks = download(mesh, {troubled}, blocks, interior);
    const auto found = std::ranges::find(marks, still_invalid);
    if (found == marks.end()) continue;
    const int b = blocks[(found - marks.begin()) / interior.size()];
    const Int3 cell = interior.point((found - marks.begin()) % interior.size());
    const CellReading now = read_cell(mesh, fluid, stage.out, b, cell);
    std::string text = fmt::format("{} is invalid, because {}: {}", describe_place(mesh, b, cell),
                                   failed_test(fluid, now), describe_contents(fluid, now));
    if (stage.start == stage.out) return text;
    return text + "\n  before the step: " +
           describe_contents(fluid, read_cell(mesh, fluid, stage.start, b, cell));
  }
  return "";
}

}  // namespace

std::string describe_invalid_cell(const Mesh& mesh, const Fluid& fluid, Field troubled,
                                  const Stage& stage) {
  return ranks::first_text(describe_own(mesh, fluid, troubled, stage));
}

}  // namespace tumult
