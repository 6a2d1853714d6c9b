#include "physics/common/entering.hpp"

#include "exec/loops.hpp"
#include "matter/closure/mixture.hpp"

namespace tumult {
namespace {

struct FillGhosts {
  Entering state;
  Pack pack;
  Field mass, momentum, energy;
  bool general;
  ClosedFields closed;
  DeviceSpan<const Rider> riders;
  DeviceSpan<const int> marked;
  int rider_count;
  Field electrons;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    const auto set = [&](Field field, int id, int c, Real value) {
      const BlockView q = pack.view(field)(b, id);
      inner(cells, [&](auto at) { q(at, c) = value; });
    };
    for (const int id : pack.ids[b]) {
      const Real share = id == state.id ? 1 : 0;
      set(mass, id, 0, share * state.density);
      if (general) set(closed.fraction, id, 0, share);
      if (general) set(closed.energy, id, 0, share * state.internal_energy);
    }
    for (int c = 0; c < 3; ++c) set(momentum, 0, c, state.density * state.velocity[c]);
    set(energy, 0, 0,
        state.internal_energy + 0.5_r * state.density * dot(state.velocity, state.velocity));
    if (!general) return;
    set(closed.state, 0, ClosedFields::pressure, state.pressure);
    set(closed.state, 0, ClosedFields::modulus, state.modulus);
    set(closed.state, 0, ClosedFields::temperature, state.temperature);
    for (int n = 0; n < rider_count; ++n) {
      const IdSet carrier = riders[n].carrier;
      set(riders[n].field, 0, 0,
          marked[n] == 0          ? 0
          : carrier.empty()       ? 1
          : carrier.has(state.id) ? state.density
                                  : 0);
      if (riders[n].parts == Field{}) continue;
      set(riders[n].field, 0, 0, state.electron_amount);
      for (const int id : pack.ids[b])
        set(riders[n].parts, id, 0, id == state.id ? state.electron_amount : 0);
      for (int c = 0; c < Electrons::components; ++c)
        set(electrons, 0, c, c < 3 ? state.electrons[c] : 0);
    }
  }
};

}  // namespace

Entering entering(const Fluid& fluid, int id, const MaterialState& state, const Position& v) {
  const double rho = state.density;
  Lookup lookup;
  const PlasmaState both = fluid.ionized()
                               ? fluid.plasma(id).at(rho, state.t)
                               : PlasmaState{fluid.models[id].model.at(rho, state.t.ions, lookup)};
  const double modulus = safe_modulus(both.ions, state.t.ions) +
                         (fluid.ionized() ? safe_modulus(both.electrons, state.t.electrons) : 0);
  const auto real = [](double x) { return static_cast<Real>(x); };
  return {
      id,
      real(rho),
      real(rho * state.energy),
      real(both.pressure()),
      real(modulus),
      real(state.t.ions),
      {real(v.x), real(v.y), real(v.z)},
      real(Electrons::amount_of(rho * state.electron_energy, fluid.electrons.power)),
      {real(both.electrons.pressure), real(rho * state.electron_energy), real(state.t.electrons)}};
}

void fill_inflow(const BoundaryWork& work, const Fluid& fluid, const Entering& state,
                 const SharedList<int>& marked) {
  Loop<no_ghost>::outer("inflow", work.ghosts,
                        FillGhosts{state, work.pack, fluid.mass, fluid.momentum, fluid.energy,
                                   fluid.general, fluid.closed, fluid.device_riders,
                                   marked.device(), marked.size(), fluid.electrons.state});
}

}  // namespace tumult
