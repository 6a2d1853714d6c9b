#include "physics/gravity/gravity.hpp"

#include "exec/loops.hpp"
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

struct Accelerate {
  FluidView in, out;
  int axis;
  Real kick;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    const FluidBlock now = in(b), next = out(b);
    auto density = scratch<Real>(cells);
    sum_masses(cells, now, density);
    inner(cells, [&](auto at) {
      next.momentum(at, axis) += kick * density(at);
      next.energy(at) += kick * now.momentum(at, axis);
    });
  }
};

class Weight : public Package {
 public:
  explicit Weight(const Fluid& fluid) : fluid_(fluid) {}

  void update(const Mesh& mesh, const Partition& blocks, const Stage& stage) override {
    Loop<no_ghost>::outer(
        "gravity", mesh.space(blocks.awake).with_scratch({1}),
        Accelerate{fluid_.view(mesh, stage.in), fluid_.view(mesh, stage.out), fluid_.gravity.axis,
                   static_cast<Real>(stage.dt * fluid_.gravity.acceleration)});
  }

 private:
  const Fluid& fluid_;
};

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
  if (!fluid.feels_forces)
    return reader.warning("physics", "gravity", "ignored: the velocity is prescribed");
  fluid.use_general_scheme(registry.fields);
  fluid.forced = true;
  fluid.gravity = {keys.axis, keys.acceleration};
  if (keys.well_balanced) fluid.hydrostatic = fluid.gravity;
  registry.packages.push_back(std::make_unique<Weight>(fluid));
}

}  // namespace tumult
