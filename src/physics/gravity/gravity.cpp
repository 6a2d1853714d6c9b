#include "physics/gravity/gravity.hpp"

#include "physics/common/fluid.hpp"

namespace tumult {
namespace {

struct GravityKeys {
  int axis;
  double acceleration;
  bool well_balanced;
};

const Schema<GravityKeys> schema{
    "gravity",
    OnResume::may_change,
    {{"gravity_dim",
      &GravityKeys::axis,
      {.preset = "2", .range = {0, 2}, .help = "The axis, counted from 0."}},
     {"gravity_g",
      &GravityKeys::acceleration,
      {.preset = "-979.9785002124", .unit = "cm/s^2", .help = "The acceleration along it."}},
     {"well_balanced",
      &GravityKeys::well_balanced,
      {.preset = "false", .help = "Keep hydrostatic layers at rest."}}}};

const Schema<Switch> switch_schema{
    "physics",
    OnResume::may_change,
    {{"gravity", &Switch::on, {.preset = "false", .help = "Use `<gravity>`."}}}};

}  // namespace

void register_gravity(Reader& reader, Registry& registry) {
  if (!reader.read(switch_schema).on) return;
  const GravityKeys keys = reader.read(schema);
  Fluid& fluid = registry.require<Fluid>();
  if (registry.mesh_spec.radial_power > 0 && keys.axis > 2 - registry.mesh_spec.radial_power)
    reader.error("gravity", "gravity_dim",
                 "must not be an angle: the axes are (r, z, phi) or (r, theta, phi)");
  if (keys.axis >= registry.mesh_spec.shape.dimensions && !reader.has_errors_in("gravity"))
    reader.warning("gravity", "gravity_dim",
                   "the mesh does not use this axis, so everything falls freely; the first is 0");
  if (!fluid.flow.feels_forces)
    return reader.warning("physics", "gravity", "ignored: the velocity is prescribed");
  fluid.flow.gravity = {keys.axis, keys.acceleration, keys.well_balanced};
  fluid.forced = fluid.forced || keys.acceleration != 0;
}

}  // namespace tumult
