#include "physics/materials/derived.hpp"

#include "physics/common/closure.hpp"
#include "physics/common/matter_view.hpp"

namespace tumult {
namespace {

enum class Quantity {
  density,
  velocity,
  internal_energy,
  kinetic_energy,
  pressure,
  temperature,
  modulus,
  signal_speed,
  // Of each material.
  fraction,
  energy_share,
  own_density,
  own_energy,
  own_pressure,
  own_temperature,
  own_modulus,
  own_heat,
};

// A cell of ideal gases, closed as it is asked.
struct GasCell {
  GasSums sums;
  Real u;
  IdealGas gas;  // the rest is for sparse fields
  Real mass;

  TUMULT_INLINE Real density() const { return sums.density; }
  TUMULT_INLINE Real pressure() const { return sums.pressure(u); }
  TUMULT_INLINE Real temperature() const { return sums.temperature(u); }
  TUMULT_INLINE Real modulus() const { return sums.modulus(u); }
  TUMULT_INLINE Portion portion() const { return GasMixture::close(sums, u).portion(gas, mass); }
  TUMULT_INLINE Properties own() const {
    return {temperature(), gas.cv * temperature(), pressure(), gas.cv, gas.gamma * pressure()};
  }
};

// A cell whose closure is stored.
struct StoredCell {
  Real total_mass;
  BlockView state;
  Int3 cell;
  const MatterView& matter;  // the rest is for sparse fields
  int b, id;
  bool shares_temperature;
  Real mass, fraction, energy;

  TUMULT_INLINE Real density() const { return total_mass; }
  TUMULT_INLINE Real pressure() const { return state(cell, ClosedFields::pressure); }
  TUMULT_INLINE Real temperature() const { return state(cell, ClosedFields::temperature); }
  TUMULT_INLINE Real modulus() const { return state(cell, ClosedFields::modulus); }
  TUMULT_INLINE Portion portion() const { return {fraction, mass / fraction, energy / fraction}; }
  TUMULT_CALLED Properties own() const {
    if (matter.ionized()) {
      const PlasmaState both = matter.plasma(id).at(mass / fraction, matter.temperatures(b, cell));
      return {temperature(), energy / mass, both.pressure(), both.ions.de_dt + both.electrons.de_dt,
              both.ions.modulus() + both.electrons.modulus()};
    }
    const Eos& eos = matter.eos[id];
    Lookup lookup;
    const double t = shares_temperature ? temperature()
                                        : eos.temperature(mass / fraction, energy / mass, lookup);
    Properties properties = eos.from_temperature(mass / fraction, t, lookup);
    properties.energy = energy / mass;
    return properties;
  }
};

// `active` is the momentum along the used axes.
template <class Cell>
TUMULT_INLINE Real value_of(Quantity quantity, const Cell& cell, const Motion& motion,
                            const Real3& active, int component) {
  switch (quantity) {
    case Quantity::density:
      return cell.density();
    case Quantity::velocity:
      return motion.velocity[component];
    case Quantity::internal_energy:
      return motion.internal_energy;
    case Quantity::kinetic_energy:
      return 0.5_r * dot(motion.velocity, active);
    case Quantity::pressure:
      return cell.pressure();
    case Quantity::temperature:
      return cell.temperature();
    case Quantity::modulus:
      return cell.modulus();
    case Quantity::signal_speed:
      return abs(motion.velocity[component]) + sqrt(cell.modulus() * motion.inverse_density);
    case Quantity::fraction:
      return cell.portion().fraction;
    case Quantity::energy_share:
      return cell.portion().fraction * cell.portion().energy;
    case Quantity::own_density:
      return cell.portion().density;
    default:
      break;
  }
  const Properties own = cell.own();
  return static_cast<Real>(quantity == Quantity::own_energy        ? own.energy
                           : quantity == Quantity::own_pressure    ? own.pressure
                           : quantity == Quantity::own_temperature ? own.temperature
                           : quantity == Quantity::own_modulus     ? own.bulk_modulus
                                                                   : own.specific_heat);
}

struct Derivation {
  FluidView state;
  FieldView result;
  Real3 used;

  // A material's own values are 0 where it is absent.
  template <class CellAt>
  TUMULT_INLINE void fill(const Loop<no_ghost>::Range& cells, int b, int id, Quantity quantity,
                          const CellAt& cell_at) const {
    const FluidBlock fluid = state(b);
    const BlockView mass = fluid.mass(id), out = result(b, result.sparse ? id : 0);
    const Real least = result.sparse ? 0 : -real_max;
    const Real3 axes = used;
    for (int c = 0; c < result.components; ++c) {
      inner(cells, [&](auto at) {
        const Real3 momentum = fluid.momentum.vector(at);
        const Motion motion =
            motion_of(cell_at(at, 0, mass(at)).density(), momentum, fluid.energy(at));
        const Real value = value_of(quantity, cell_at(at, motion.internal_energy, mass(at)), motion,
                                    axes * momentum, c);
        out(at, c) = mass(at) > least ? value : 0;
      });
    }
  }

  TUMULT_INLINE IdSet ids(int b) const {
    return result.sparse ? state.ids[b] : IdSet::only(state.ids[b].front());
  }
};

template <Quantity quantity>
struct DeriveOfGases : Derivation {
  DeviceSpan<const IdealGas> gases;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    auto sums = scratch<GasSums>(cells);
    sum_gases(cells, state(b), gases, sums);
    for (const int id : ids(b)) {
      const IdealGas gas = gases[id];
      fill(cells, b, id, quantity, [&](auto at, Real u, Real mass) {
        return GasCell{sums(at), u, gas, mass};
      });
    }
  }
};

struct DeriveOfStored : Derivation {
  Quantity quantity;
  MatterView matter;
  FieldView energies;
  bool shares_temperature;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    auto density = scratch<Real>(cells);
    sum_masses(cells, state(b), density);
    for (const int id : ids(b)) {
      const BlockView fraction = matter.fractions(b, id), energy = energies(b, id),
                      stored = matter.closed(b);
      fill(cells, b, id, quantity, [&](auto at, Real /*u*/, Real mass) {
        return StoredCell{density(at),        stored, at.ijk,       matter,    b, id,
                          shares_temperature, mass,   fraction(at), energy(at)};
      });
    }
  }
};

template <class Kernel>
void derive_everywhere(const Mesh& mesh, const Kernel& kernel) {
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer(
        "derive", mesh.space(blocks.all, Domain::entire).with_scratch({reals_in<GasSums>}), kernel);
}

template <Quantity quantity>
void add(Fields& fields, const Fluid& fluid, const char* name, const char* unit,
         int components = 1) {
  const auto derive = [&fluid](const Mesh& mesh, Field field) {
    const auto used = [&](int axis) { return static_cast<Real>(mesh.shape().used()[axis]); };
    const Derivation common{
        fluid.view(mesh, mesh.current()), mesh.view(field), {used(0), used(1), used(2)}};
    if (!fluid.general)
      return derive_everywhere(mesh, DeriveOfGases<quantity>{common, fluid.gases});
    derive_everywhere(mesh, DeriveOfStored{common,
                                           quantity,
                                           {mesh, fluid},
                                           mesh.view(fluid.closed.energy),
                                           fluid.closure == Closure::pte});
  };
  fields.add({.name = name,
              .components = components,
              .flags = quantity >= Quantity::fraction ? flag::sparse : flag::derived,
              .unit = unit,
              .derive = derive});
}

}  // namespace

void add_derived_fields(Fields& fields, const Fluid& fluid) {
  const char *density = "g/cm**3", *pressure = "erg/cm**3";
  add<Quantity::density>(fields, fluid, "c.c.bulk.rho", density);
  add<Quantity::velocity>(fields, fluid, "c.c.bulk.velocity", "cm/s", 3);
  add<Quantity::internal_energy>(fields, fluid, "c.c.bulk.internal_energy", pressure);
  add<Quantity::kinetic_energy>(fields, fluid, "c.c.bulk.kinetic_energy", pressure);
  add<Quantity::pressure>(fields, fluid, "c.c.bulk.pressure", pressure);
  add<Quantity::temperature>(fields, fluid, "c.c.bulk.temperature", "K");
  add<Quantity::modulus>(fields, fluid, "c.c.bulk.bulk_modulus", pressure);
  add<Quantity::signal_speed>(fields, fluid, "c.c.bulk.max_signal", "cm/s", 3);
  add<Quantity::fraction>(fields, fluid, "c.c.mat.volume_fraction", "1");
  add<Quantity::energy_share>(fields, fluid, "c.c.mat.internal_energy", pressure);
  add<Quantity::own_density>(fields, fluid, "c.m.rho", density);
  add<Quantity::own_energy>(fields, fluid, "c.m.sie", "erg/g");
  add<Quantity::own_pressure>(fields, fluid, "c.m.pressure", pressure);
  add<Quantity::own_temperature>(fields, fluid, "c.m.temperature", "K");
  add<Quantity::own_modulus>(fields, fluid, "c.m.bulk_modulus", pressure);
  add<Quantity::own_heat>(fields, fluid, "c.m.specific_heat", "erg/(g*K)");
}

}  // namespace tumult
