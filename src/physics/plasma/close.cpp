// Closing a cell with two temperatures. Its materials share both, and the sum of both pressures.
#include "matter/closure/equal_pressure.hpp"
#include "matter/closure/mixture.hpp"
#include "physics/common/closure.hpp"
#include "physics/plasma/kernels.hpp"

namespace tumult {
namespace {

constexpr int most_iterations = 40;

struct ClosePlasma : PlasmaView, ClosureCall {
  MatterView before;
  FieldView energies, parts, amount;
  double power, tolerance;
  bool has_floor;

  // Each material starts at the density that it had. Returns their number, or 0 if a mass is
  // negative.
  TUMULT_INLINE int guess_volumes(int b, const Int3& at) const {
    const double density = matter.density(b, at);
    int present = 0;
    for (const int id : matter.state.ids[b]) present += matter.state.mass(b, id)(at) > 0 ? 1 : 0;
    for (const int id : matter.state.ids[b]) {
      const double mass = matter.state.mass(b, id)(at), earlier = before.state.mass(b, id)(at),
                   fraction = before.fractions(b, id)(at), normal = matter.eos[id].normal_density();
      const double rho = fraction > 0 && earlier > 0 ? earlier / fraction
                         : normal > 0                ? normal
                                                     : density;
      if (mass < 0) return 0;
      matter.fractions(b, id)(at) = static_cast<Real>(mass == 0      ? 0
                                                      : present == 1 ? 1
                                                                     : mass / rho);
      energies(b, id)(at) = parts(b, id)(at) = 0;
    }
    return present;
  }

  // Moves `stride` of the way towards the volumes at which the tangents to the isotherms have one
  // pressure. Returns the largest relative change that the whole way asks for.
  TUMULT_CALLED double level_pressures(int b, const Int3& at, const Temperatures& t,
                                       double stride) const {
    Isotherm isotherms[IdSet::capacity];
    IdSet members;
    double mean = 0;
    matter.for_each(b, at, [&](int id, double fraction, double rho) {
      const PlasmaState own = matter.plasma(id).at(rho, t);
      const double modulus =
          max(rho * (own.ions.dp_drho + own.electrons.dp_drho),
              max(0.1 * abs(own.pressure()), 1e-9 * rho * own.ions.de_dt * t.ions));
      isotherms[id] = {fraction, modulus, own.pressure() - modulus};
      members = members | IdSet::only(id);
      mean += fraction * own.pressure();
    });
    const CommonPressure common = equalise_pressures(isotherms, members, 1, mean);
    const auto volume = [&](int id) {
      return isotherms[id].fraction * isotherms[id].stiffness / common.modulus(isotherms[id]);
    };
    double change = 0, total = 0;
    matter.for_each(b, at, [&](int id, double fraction, double rho) {
      const double ratio = volume(id) / fraction,
                   least = max(0.1, min(0.5 * (1 + rho / matter.eos[id].densest()), 0.999));
      change = max(change, abs(ratio - 1));
      if (ratio < least) stride = min(stride, (1 - least) / (1 - ratio));
    });
    matter.for_each(b, at, [&](int id, double fraction, double) {
      total += between(fraction, volume(id), stride);
    });
    matter.for_each(b, at, [&](int id, double fraction, double) {
      matter.fractions(b, id)(at) =
          static_cast<Real>(between(fraction, volume(id), stride) / total);
    });
    return change;
  }

  // Returns the energy that the materials hold at these temperatures.
  TUMULT_CALLED double store(int b, const Int3& at, const Temperatures& t, bool keep_amount) const {
    double pressure = 0, modulus = 0, energy = 0, carried = 0, pressure_e = 0, energy_e = 0;
    bool admitted = true;
    matter.for_each(b, at, [&](int id, double fraction, double rho) {
      const PlasmaState own = matter.plasma(id).at(rho, t);
      const double part = fraction * Electrons::amount_of(rho * own.electrons.energy, power);
      energies(b, id)(at) = static_cast<Real>(fraction * rho * own.energy());
      parts(b, id)(at) = static_cast<Real>(part);
      carried += part;
      energy += fraction * rho * own.energy();
      pressure += fraction * max(own.pressure(), -matter.eos[id].most_tension);
      modulus +=
          fraction * (safe_modulus(own.ions, t.ions) + safe_modulus(own.electrons, t.electrons));
      pressure_e += fraction * own.electrons.pressure;
      energy_e += fraction * rho * own.electrons.energy;
      // A solid that is squeezed and yet breaks is far beyond its model.
      const Eos& eos = matter.eos[id];
      admitted = admitted && eos.admits(rho) &&
                 !(own.pressure() < -eos.most_tension && eos.normal_density() > 0 &&
                   rho > 1.5 * eos.normal_density());
      count_closure(*this, off_table, own.off_table ? 1 : 0);
    });
    const BlockView state = matter.closed(b), electrons = matter.electrons(b);
    cell(b, at).store(t);
    state(at, ClosedFields::pressure) = static_cast<Real>(pressure);
    state(at, ClosedFields::modulus) = admitted ? static_cast<Real>(modulus) : 0;
    electrons(at, Electrons::pressure) = static_cast<Real>(pressure_e);
    electrons(at, Electrons::energy) = static_cast<Real>(energy_e);
    if (rules.viscosity.on)
      electrons(at, Electrons::viscosity) = static_cast<Real>(viscosity(b, at, t));
    if (!keep_amount) amount(b)(at) = static_cast<Real>(carried);
    return energy;
  }

  // A split step leaves the electrons' energy in their state, and a stage leaves their amount.
  TUMULT_CALLED void close(int b, const Int3& at) const {
    const PlasmaCell own = cell(b, at);
    const bool edited = which == Closing::all;
    const double given = edited ? matter.electrons(b)(at, Electrons::energy) : amount(b)(at);
    Real& total = matter.state.energy(b)(at);
    const double u = own.internal_energy(),
                 energy = has_floor ? u : resolved_heat(static_cast<Real>(u), total);
    PlasmaCell::Shared shared{before.temperatures(b, at), false};
    const int present = guess_volumes(b, at);
    matter.closed(b)(at, ClosedFields::stamp) = stamp(b);
    matter.closed(b)(at, ClosedFields::modulus) = 0;
    if (present == 0 || (!has_floor && energy <= 0) || !(abs(u) < real_max) ||
        !(abs(given) < real_max))
      return;
    int steps = 0;
    double change = present > 1 ? infinity : 0;
    for (;; ++steps) {
      shared = own.share(energy, given, edited ? 1 : power, shared.t);
      if (change <= tolerance || steps == most_iterations) break;
      change = level_pressures(b, at, shared.t, steps < most_iterations / 4 ? 1 : 0.5);
    }
    const double held = store(b, at, shared.t, !edited && !shared.repaired);
    count_closure(*this, mixed_cells, present > 1 ? 1 : 0);
    count_closure(*this, iterations, steps);
    const bool frozen = own.is_coldest(shared.t.ions) && own.is_coldest(shared.t.electrons);
    const double lacking = frozen ? held - u : energy - u;
    count_closure(*this, repairs, shared.repaired && !frozen ? 1 : 0);
    if (!(change <= tolerance) || !apply_floor(*this, b, at, total, lacking))
      matter.closed(b)(at, ClosedFields::modulus) = 0;
  }

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    inner(cells, [&](auto at) {
      if (which != Closing::stale || matter.closed(b)(at, ClosedFields::stamp) != stamp(b))
        close(b, at.ijk);
    });
  }
};

}  // namespace

void close_plasma(const Mesh& mesh, const Fluid& fluid, const PlasmaRules& rules,
                  const ClosureCall& call, const IndexSpace& blocks) {
  const Electrons& electrons = fluid.electrons;
  Loop<no_ghost>::outer("close plasma", blocks,
                        ClosePlasma{{{mesh, fluid, call.out}, rules},
                                    call,
                                    {mesh, fluid, call.in},
                                    mesh.view(fluid.closure.fields.energy, call.out),
                                    mesh.view(electrons.parts, call.out),
                                    mesh.view(electrons.amount, call.out),
                                    electrons.power,
                                    max<double>(fluid.closure.pte.tolerance_p, 64 * real_epsilon),
                                    fluid.closure.pte.least_temperature > 0});
}

}  // namespace tumult
