#include "physics/cooling/losses.hpp"

#include "physics/common/largest.hpp"
#include "physics/common/matter_view.hpp"

namespace tumult {
namespace {

struct Emitters {
  MatterView matter;
  CoolingRules rules;

  // Each material radiates at its own density, from its own part of the cell.
  TUMULT_INLINE CoolingParcel parcel_of(const Strip& at, const Constituent& part) const {
    const Lanes atoms = rules.ids.has(part.id) ? rules.atoms * part.rho : 0;
    return {matter.temperature(at, part), part.of(atoms * atoms), part.of(rules.heating * atoms)};
  }
};

// Returns the temperatures of what cools.
struct Cool : Emitters {
  double dt;
  FieldView record;

  // With one material's heat, or with that of the whole cell.
  TUMULT_CALLED Lanes gain_of(const Strip& at, CoolingParcel parcel,
                              const Constituent* alone) const {
    parcel.emission = select(matter.is_valid(at), parcel.emission, 0);
    return heat_gained(rules.curve, parcel, dt, [&](Lanes t) {
      return alone != nullptr ? matter.heat(*alone, t).energy : matter.heat(at, t).energy;
    });
  }

  TUMULT_INLINE Lanes operator()(const Strip& at) const {
    CoolingParcel cell{matter.temperature(at), 0, 0};
    Lanes gain = 0, hottest = 0;
    matter.for_each(at, [&](const Constituent& part) {
      const CoolingParcel own = parcel_of(at, part);
      cell.emission += own.emission;
      cell.heating += own.heating;
      hottest = max(hottest, select(own.emission > 0, own.temperature, 0));
      if (!matter.separate) return;
      const Lanes own_gain = gain_of(at, own, &part);
      matter.give_heat(at, part, own_gain);
      gain += own_gain;
    });
    if (!matter.separate) gain = gain_of(at, cell, nullptr);
    matter.add_heat(at, gain);
    write(record(at.b), at, CoolingRecord::radiated, dt * cell.heating - gain);
    write(record(at.b), at, CoolingRecord::heating, dt * cell.heating);
    return hottest;
  }
};

struct DeriveRate : Emitters {
  FieldView result;

  TUMULT_INLINE void operator()(const Strip& at) const {
    Lanes rate = 0;
    matter.for_each(at, [&](const Constituent& part) {
      const CoolingParcel own = parcel_of(at, part);
      const Lanes t = select(own.temperature > 0, own.temperature, 1);
      rate += own.emission * rules.curve.law_at(t, true).at(t);
    });
    write(result(at.b), at, 0, rate);
  }
};

}  // namespace

double cool(const Mesh& mesh, const Fluid& fluid, const CoolingRules& rules, double dt,
            Field record) {
  return largest(mesh, "cool", Cool{{{mesh, fluid}, rules}, dt, mesh.view(record)});
}

void derive_cooling_rate(const Mesh& mesh, const Fluid& fluid, const CoolingRules& rules,
                         Field field) {
  const DeriveRate kernel{{{mesh, fluid}, rules}, mesh.view(field)};
  for (const Partition& blocks : mesh.partitions())
    for_strips("cooling rate", mesh.space(blocks.all, Domain::entire), kernel);
}

}  // namespace tumult
