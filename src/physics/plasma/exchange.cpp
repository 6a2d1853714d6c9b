// The exchange of heat between ions and electrons. What is integrated is the logarithm of the gap
// between their temperatures, and each gap gives both temperatures from the cell's energy. So
// energy is conserved, and no step can overshoot.
#include "exec/loops.hpp"
#include "physics/plasma/kernels.hpp"

namespace tumult {
namespace {

constexpr double most_change = 0.04;  // of a temperature in a substep
constexpr int most_substeps = 500;
constexpr double full_decay = 40;  // the gap is then below rounding

struct ExchangeHeat : PlasmaView {
  double dt;

  struct Decay {
    double rate;
    double reach;  // the larger relative change of a temperature, if the gap were to close
  };

  TUMULT_CALLED Decay decay(int b, const Int3& at, const Temperatures& t) const {
    const auto [ions, electrons, cross] = cell(b, at).heats(t);
    const double slowness = 1 / ions.capacity + 1 / electrons.capacity;
    const double rate =
        coupling(b, at, t, electrons.capacity) *
        max(slowness + cross / (ions.capacity * electrons.capacity), 0.1 * slowness);
    return {min(rate, 1e100), abs(t.ions - t.electrons) / slowness /
                                  min(ions.capacity * t.ions, electrons.capacity * t.electrons)};
  }

  TUMULT_INLINE Temperatures relaxed(int b, const Int3& at, double energy, Temperatures t) const {
    double left = dt, gap = t.ions - t.electrons;
    const auto after = [&](double exponent) {
      return cell(b, at).tied(energy, gap * portable::exp(-exponent), 1, t.electrons);
    };
    for (int n = 1; left > 0; ++n) {
      const Decay now = decay(b, at, t);
      if (n == 1 && now.rate * dt > full_decay) {
        const Temperatures settled = after(full_decay);
        if (decay(b, at, settled).rate * dt > full_decay) return settled;
      }
      // While much of the gap is left, a substep closes at most half of it.
      const double most = now.reach < 1e-4 ? infinity : min(most_change / now.reach, 0.5);
      const double h = now.rate * left <= most || n == most_substeps ? left : most / now.rate;
      const double k2 = decay(b, at, after(h / 2 * now.rate)).rate;
      double rate = k2;
      if (abs(k2 - now.rate) > 1e-4 * k2) {  // then Runge and Kutta's rule, not the midpoint's
        const double k3 = decay(b, at, after(h / 2 * k2)).rate;
        rate = (now.rate + 2 * (k2 + k3) + decay(b, at, after(h * k3)).rate) / 6;
      }
      t = after(h * rate);
      gap *= portable::exp(-h * rate);
      left -= h;
    }
    return t;
  }

  TUMULT_CALLED void advance(int b, const Int3& at) const {
    const PlasmaCell own = cell(b, at);
    const double energy = own.internal_energy();
    Real& of_electrons = matter.electrons(b)(at, Electrons::energy);
    Temperatures t = own.share(energy, of_electrons, 1, matter.temperatures(b, at)).t;
    if (rules.exchange.on) {
      t = relaxed(b, at, energy, t);
      of_electrons = static_cast<Real>(matter.heat(b, at, t.electrons).energy);
    }
    own.store(t);
  }

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    inner(cells, [&](auto at) {
      if (matter.closed(b)(at, ClosedFields::modulus) > 0) advance(b, at.ijk);
    });
  }
};

}  // namespace

void exchange_heat(const Mesh& mesh, const PlasmaView& plasma, double dt) {
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer("exchange heat", mesh.space(blocks.all), ExchangeHeat{plasma, dt});
}

}  // namespace tumult
