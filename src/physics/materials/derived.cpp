#include "physics/materials/derived.hpp"

#include "physics/common/closure.hpp"

namespace tumult {
namespace {

// All that a derived quantity may depend on.
struct Cell {
  GasSums sums;
  Motion motion;
  Real3 active_momentum;  // along the used axes
  int component;
  IdealGas gas;  // the rest is for sparse fields
  Real partial_density;

  TUMULT_INLINE Real u() const { return motion.internal_energy; }
  TUMULT_INLINE Portion portion() const {
    return GasMixture::close(sums, u()).portion(gas, partial_density);
  }
  TUMULT_INLINE Real speed() const { return motion.velocity[component]; }
};

template <class Quantity>
struct DeriveKernel {
  FluidView state;
  DeviceSpan<const IdealGas> gases;
  FieldView result;
  Real3 used;
  Quantity quantity;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    const FluidBlock fluid = state(b);
    auto sums = scratch<GasSums>(cells);
    sum_gases(cells, fluid, gases, sums);
    const bool sparse = result.sparse;
    for (const int id : sparse ? fluid.ids : IdSet::only(fluid.ids.front())) {
      const IdealGas gas = gases[id];
      const BlockView mass = fluid.mass(id), out = result(b, sparse ? id : 0);
      const Real least =
          sparse ? 0 : -real_max;  // a material's own values are 0 where it is absent
      for (int c = 0; c < result.components; ++c) {
        inner(cells, [&](auto at) {
          const Real3 momentum = fluid.momentum.vector(at);
          const Motion motion = motion_of(sums(at).density, momentum, fluid.energy(at));
          const Real value = quantity(Cell{sums(at), motion, used * momentum, c, gas, mass(at)});
          out(at, c) = mass(at) > least ? value : 0;
        });
      }
    }
  }
};

template <class Quantity>
void add(Fields& fields, const Fluid& fluid, FieldSpec spec, Quantity quantity) {
  spec.derive = [fluid, quantity](const Mesh& mesh, Field field) {
    const auto used = [&](int axis) { return static_cast<Real>(mesh.shape().used()[axis]); };
    const DeriveKernel<Quantity> kernel{fluid.view(mesh, mesh.current()),
                                        fluid.gases,
                                        mesh.view(field),
                                        {used(0), used(1), used(2)},
                                        quantity};
    for (const Partition& partition : mesh.partitions()) {
      Loop<no_ghost>::outer(
          "derive", mesh.space(partition.all, Domain::entire).with_scratch({reals_in<GasSums>}),
          kernel);
    }
  };
  fields.add(std::move(spec));
}

FieldSpec bulk(const char* name, const char* unit, int components = 1) {
  return {.name = std::string("c.c.bulk.") + name, .components = components, .unit = unit};
}

FieldSpec each(const char* name, const char* unit) {
  return {.name = name, .flags = flag::sparse, .unit = unit};
}

}  // namespace

void add_derived_fields(Fields& fields, const Fluid& fluid) {
  const char *density = "g/cm**3", *pressure = "erg/cm**3";
  add(
      fields, fluid, bulk("rho", density), TUMULT_LAMBDA(const Cell& c) { return c.sums.density; });
  add(
      fields, fluid, bulk("velocity", "cm/s", 3),
      TUMULT_LAMBDA(const Cell& c) { return c.speed(); });
  add(
      fields, fluid, bulk("internal_energy", pressure),
      TUMULT_LAMBDA(const Cell& c) { return c.u(); });
  add(
      fields, fluid, bulk("kinetic_energy", pressure),
      TUMULT_LAMBDA(const Cell& c) { return 0.5_r * dot(c.motion.velocity, c.active_momentum); });
  add(
      fields, fluid, bulk("pressure", pressure),
      TUMULT_LAMBDA(const Cell& c) { return c.sums.pressure(c.u()); });
  add(
      fields, fluid, bulk("temperature", "K"),
      TUMULT_LAMBDA(const Cell& c) { return c.sums.temperature(c.u()); });
  add(
      fields, fluid, bulk("bulk_modulus", pressure),
      TUMULT_LAMBDA(const Cell& c) { return c.sums.modulus(c.u()); });
  add(
      fields, fluid, bulk("max_signal", "cm/s", 3), TUMULT_LAMBDA(const Cell& c) {
        return abs(c.speed()) + sqrt(c.sums.modulus(c.u()) * c.motion.inverse_density);
      });
  add(
      fields, fluid, each("c.c.mat.volume_fraction", "1"),
      TUMULT_LAMBDA(const Cell& c) { return c.portion().fraction; });
  add(
      fields, fluid, each("c.c.mat.internal_energy", pressure),
      TUMULT_LAMBDA(const Cell& c) { return c.portion().fraction * c.portion().energy; });
  add(
      fields, fluid, each("c.m.rho", density),
      TUMULT_LAMBDA(const Cell& c) { return c.portion().density; });
  add(
      fields, fluid, each("c.m.sie", "erg/g"),
      TUMULT_LAMBDA(const Cell& c) { return c.gas.cv * c.sums.temperature(c.u()); });
  add(
      fields, fluid, each("c.m.pressure", pressure),
      TUMULT_LAMBDA(const Cell& c) { return c.sums.pressure(c.u()); });
  add(
      fields, fluid, each("c.m.temperature", "K"),
      TUMULT_LAMBDA(const Cell& c) { return c.sums.temperature(c.u()); });
  add(
      fields, fluid, each("c.m.bulk_modulus", pressure),
      TUMULT_LAMBDA(const Cell& c) { return c.gas.gamma * c.sums.pressure(c.u()); });
  add(
      fields, fluid, each("c.m.specific_heat", "erg/(g*K)"),
      TUMULT_LAMBDA(const Cell& c) { return c.gas.cv; });
}

}  // namespace tumult
