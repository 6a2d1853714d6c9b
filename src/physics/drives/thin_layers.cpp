#include "physics/drives/thin_layers.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "mesh/block_data.hpp"

namespace tumult {
namespace {

// A thicker layer errs by about a cell's mass at most. Any more has crossed the other sides.
constexpr int least_cells = 8;

double mass_of(const Mesh& mesh, const Fluid& fluid, const Material& material) {
  if (fluid.materials.models().void_ids.has(material.first_id)) return 0;
  return integrate(mesh, {fluid.mass, material.first_id, material.phases});
}

}  // namespace

ThinLayerWatch::ThinLayerWatch(Registry& registry, const DriveParams& params)
    : params_(params),
      fluid_(registry.require<Fluid>()),
      work_(registry.fields.add(
          {.name = "drive.layer_" + side_name(params.side), .flags = flag::on_demand})) {
  for (int n = 0; n < static_cast<int>(fluid_.materials.size()); ++n)
    first_masses_.push_back(&registry.ledger[fmt::format("{}/mass_{}", params.block, n)]);
}

void ThinLayerWatch::begin(const Mesh& mesh) {
  for (int n = 0; n < std::ssize(first_masses_); ++n)
    *first_masses_[n] = mass_of(mesh, fluid_, fluid_.materials[n]);
}

void ThinLayerWatch::check(Mesh& mesh, const DrivenSurface& surface) const {
  for (int n = 0; n < std::ssize(first_masses_); ++n) {
    const Material& material = fluid_.materials[n];
    if (*first_masses_[n] == 0) continue;
    const double mass = mass_of(mesh, fluid_, material), gain = mass / *first_masses_[n] - 1;
    if (!(std::abs(gain) > params_.max_mass_error)) continue;
    const double layer = mass_of_one_layer(mesh, fluid_, surface, material.ids(), work_,
                                           params_.far, 2 * least_cells);
    if (mass < least_cells * layer)
      throw RunError(fmt::format(
          "{0} is only {1:.1f} cells thick at the surface that <{2}> drives, and has {3} {4:.0f}% "
          "of its mass. Refine the mesh until it has {5} cells when it is compressed. To allow the "
          "error, raise {2}/max_mass_error",
          material.name.empty() ? fmt::format("material {}", n) : material.name, mass / layer,
          params_.block, gain > 0 ? "gained" : "lost", 100 * std::abs(gain), least_cells));
  }
}

}  // namespace tumult
