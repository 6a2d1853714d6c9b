// Emission and absorption. With k the coupling and B(T) the black body's energy, a step solves
//
//   E = start - outflow / volume - k (E - B)    for each group,
//   the matter's gain = the sum over groups of k (E - B).
#include "matter/root.hpp"
#include "physics/radiation/coupling/kernels.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

constexpr double hottest = 1e15;

struct Coupling : RadiationWork {
  CouplingRules rules;

  // The energy is the gain since the start of the step, less that of earlier substeps.
  TUMULT_INLINE Heat heat(int b, const Int3& at, int n, double t) const {
    const double capacity = cell(b, start_capacity, n), earlier = cell(b, gained, n);
    if (rules.linear) return {capacity * (t - matter.temperature(b, at)) - earlier, capacity};
    const Heat now = matter.heat(b, at, t);
    return {(now.energy - cell(b, start_energy, n)) - earlier, now.capacity};
  }

  TUMULT_INLINE double coldest(int b, const Int3& at) const {
    return min(max(rules.coldest, 1e-8 * matter.temperature(b, at)), matter.temperature(b, at));
  }

  // The temperature at which the matter's gain is what it absorbs. `absorbed(g, B)` gives that, and
  // by how much it falls as B rises.
  template <class Absorbed>
  TUMULT_INLINE double balance(int b, const Int3& at, int n, double least,
                               const Absorbed& absorbed) const {
    const auto excess = [&](double t) {
      const Heat own = heat(b, at, n, t);
      Residual sum{own.energy, own.capacity};
      for_each_emitted(
          b, n, rules.implicit ? t : matter.temperature(b, at),
          [&](int g, double emitted, double slope) {
            const Residual group = absorbed(g, emitted);
            sum = {sum.value - group.value, sum.slope + (rules.implicit ? group.slope * slope : 0)};
          });
      return sum;
    };
    return rising_root(excess, least, hottest,
                       max(cell(b, iterate_temperature, n), 1.000001 * least));
  }
};

// What a group absorbs is either kept by the matter, or given back to all groups in their shares.
struct Linearise : Coupling {
  CellTerms terms;
  Values right;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double volume = geometry(b).volume(at), t = cell(b, iterate_temperature, n);
    const Heat own = heat(b, at, n, t);
    double imbalance = own.energy, stiffness = 0, slopes = 0;
    for_each_emitted(b, n, t, [&](int g, double emitted, double slope) {
      const double k = coupling(b, g, n);
      spare(b, g, n) = rules.implicit ? slope : 0;
      imbalance -= right(b, g, n) = k * (energy(b, g, n) - emitted);
      stiffness += k * spare(b, g, n);
      slopes += spare(b, g, n);
    });
    const double inverse = 1 / (own.capacity + stiffness);
    for (int g = 0; g < spectrum.groups; ++g) {
      const double k = coupling(b, g, n),
                   absorbed = right(b, g, n) + k * spare(b, g, n) * inverse * imbalance;
      right(b, g, n) = volume * ((start(b, g, n) - energy(b, g, n)) - absorbed) - outflow(b, g, n);
      terms.sink(b, g, n) = volume * (1 + k * (own.capacity * inverse));
      if (spectrum.groups == 1) return;
      terms.giving(b, g, n) = volume * k * (stiffness * inverse);
      terms.share(b, g, n) = slopes > 0 ? terms.giving(b, g, n) * (spare(b, g, n) / slopes) : 0;
    }
  }
};

struct TakePass : Coupling {
  Values change;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int g = 0; g < spectrum.groups; ++g) energy(b, g, n) += change(b, g, n);
    if (!rules.implicit) return;
    const double before = cell(b, iterate_temperature, n);
    const double t = cell(b, iterate_temperature, n) =
        balance(b, at, n, max(0.2 * before, coldest(b, at)), [&](int g, double emitted) {
          return Residual{coupling(b, g, n) * (energy(b, g, n) - emitted), coupling(b, g, n)};
        });
    tally(Max<Tally>(), &report->pass_change, ordered_key(abs(t - before) / t));
    double& record = cell(b, hottest_iterate, n);
    if (t <= record) return;
    tally(Max<Tally>(), &report->advance, ordered_key(1 - record / t));
    record = t;
  }
};

// Shares a cell's energy between the matter and `start`. A group that is left negative takes
// nothing from the matter.
struct Sharing : Coupling {
  double weight;  // of the coupling

  struct Shared {
    double temperature, heat;
    bool negative;
  };

  TUMULT_INLINE Residual absorbed(int b, int g, int n, double emitted) const {
    const double k = weight * coupling(b, g, n), held = start(b, g, n);
    if (held + k * emitted < 0) return {-k * emitted, k};
    return {k / (1 + k) * (held - emitted), k / (1 + k)};
  }

  TUMULT_INLINE Shared share(int b, const Int3& at, int n) const {
    const double before = matter.temperature(b, at);
    const double t =
        !rules.heats ? before : balance(b, at, n, coldest(b, at), [&](int g, double emitted) {
          return absorbed(b, g, n, emitted);
        });
    double lost = 0, size = 0;
    bool negative = false;
    for_each_emitted(b, n, rules.implicit ? t : before,
                     [&](int g, double emitted, double /*slope*/) {
                       const double k = weight * coupling(b, g, n), held = start(b, g, n),
                                    sum = held + k * emitted;
                       start(b, g, n) = sum < 0 ? sum : sum / (1 + k);
                       lost += held - start(b, g, n);
                       size += abs(held) + abs(start(b, g, n));
                       negative = negative || sum < 0;
                     });
    if (!rules.heats) return {t, 0, negative};

    // The two agree but for rounding, which is left with whichever holds more energy; or unless the
    // matter is as cold as it gets, and then radiation has to make up for it.
    const Heat own = heat(b, at, n, t);
    const bool frozen = t <= 1.000001 * coldest(b, at) && lost < own.energy;
    if (frozen) start(b, 0, n) -= own.energy - lost;
    return {t, frozen || size > own.capacity * t ? own.energy : lost,
            negative || start(b, 0, n) < 0};
  }
};

// Whatever the iterate, the fluxes only move energy between cells.
struct Settle : Sharing {
  StepControl control;
  double length;  // of the mesh

  TUMULT_INLINE double trapped(int b, int n) const {
    double sum = 0;
    for (int g = 0; g < spectrum.groups; ++g)
      sum += opacity(b, g, n) * length > 1 ? start(b, g, n) : 0;
    return sum;
  }

  TUMULT_INLINE double hottest_light(int b, const Int3& at, int n) const {
    double sum = 0, drive = 0;
    for (int g = 0; g < spectrum.groups; ++g) sum += max(start(b, g, n), 0.0);
    for (int side = 0; side < 2 * grid.shape.dimensions; ++side) {
      const int axis = side / 2, ghost = n + (2 * (side % 2) - 1) * grid.layout.strides[axis];
      if (kind_of(b, side_of(axis, at + side % 2 * unit(axis))) == Link::wall)
        drive = max(drive, cell(b, wall_temperature, ghost));
    }
    return max(sqrt(sqrt(sum / spectrum.a)), drive);
  }

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double volume = geometry(b).volume(at), inverse_volume = 1 / volume,
                 before = matter.temperature(b, at), light = trapped(b, n),
                 hottest_before = hottest_light(b, at, n);
    for (int g = 0; g < spectrum.groups; ++g) start(b, g, n) -= outflow(b, g, n) * inverse_volume;
    const auto [t, gain, negative] = share(b, at, n);
    matter.add_heat(b, at, gain);
    tally(Sum<Tally>(), &report->negative_cells, negative ? 1 : 0);
    cell(b, heat_lost, n) = volume * max(-gain, 0.0);
    cell(b, heat_held, n) = volume * cell(b, start_capacity, n) * before;
    tally(Max<Tally>(), &report->warming, ordered_key(max(t - before, 0.0)));
    tally(Max<Tally>(), &report->brightening, ordered_key(abs(trapped(b, n) - light)));
    tally(Max<Tally>(), &report->hottest,
          ordered_key(max(max(hottest_before, hottest_light(b, at, n)),
                          t > before || trapped(b, n) > light ? t : 0)));
    if (t > control.least_temperature)
      tally(Max<Tally>(), &report->step_change,
            ordered_key(abs(t - before) / (t + control.temperature_scale)));
  }
};

struct ShareInStage : Sharing {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    if (weight == 1) cell(b, gained_before, n) = cell(b, gained, n);
    cell(b, gained, n) = between(cell(b, gained_before, n), cell(b, gained, n), weight);
    const Shared shared = share(b, at, n);
    cell(b, gained, n) += shared.heat;
    cell(b, iterate_temperature, n) = shared.temperature;
  }
};

struct HandOverHeat : RadiationWork {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    matter.add_heat(b, at, cell(b, gained, n));
  }
};

}  // namespace

void linearise(const RadiationWork& work, const CouplingRules& rules, const CellTerms& terms,
               const Values& right) {
  for_cells("linearise", work.grid, Linearise{{work, rules}, terms, right});
}

void take_pass(const RadiationWork& work, const CouplingRules& rules, const Values& change) {
  for_cells("take pass", work.grid, TakePass{{work, rules}, change});
}

void settle_step(const RadiationWork& work, const CouplingRules& rules, const StepControl& control,
                 double length) {
  for_cells("settle radiation", work.grid, Settle{{{work, rules}, 1}, control, length});
}

void share_energy(const RadiationWork& work, const CouplingRules& rules, double weight) {
  for_cells("share energy", work.grid, ShareInStage{{{work, rules}, weight}});
}

void hand_over_heat(const RadiationWork& work) {
  for_cells("hand over heat", work.grid, HandOverHeat{work});
}

}  // namespace tumult
