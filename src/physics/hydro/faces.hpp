// Solves the faces normal to one axis, inside a kernel: for a block of one gas, and for any block.
// Where a cell and its neighbours hold one gas, the two give the same bits.
//
// `line` is a range of cells widened along the axis by 2 downwards, and by 2 upwards for both faces
// of each cell or by 1 for the low one alone. A face has the index of the cell above it.
#pragma once

#include "physics/common/closure.hpp"
#include "physics/hydro/reconstruction.hpp"
#include "physics/hydro/riemann.hpp"

namespace tumult {

// What a stage changes: one material's mass, and the momentum and energy of all.
struct Conserved {
  Real mass;
  Real3 momentum;
  Real energy;
};

struct PureCell {
  Real density;
  Real3 velocity;
  Real energy;
};

inline constexpr int pure_face_scratch = 2 * reals_in<PureCell>;

template <int axis, int high_faces, class Line, class Fluxes>
TUMULT_INLINE void solve_pure_faces(const Line& line, const FluidBlock& fluid, const IdealGas& gas,
                                    Fluxes& fluxes) {
  const BlockView mass = fluid.mass(fluid.ids.front());
  auto w = scratch<PureCell>(line);
  inner(line, [&](auto at) {
    const Motion motion = motion_of(mass(at), fluid.momentum.vector(at), fluid.energy(at));
    w.set(at, {mass(at), motion.velocity, motion.internal_energy});
  });
  line.barrier();
  auto rises = scratch<PureCell>(line);
  sweep(line.template narrowed<axis, 1, high_faces>(), [&](auto at) {
    const PureCell below = w(shift<axis, -1>(at)), cell = w(at), above = w(shift<axis, 1>(at));
    rises.set(at, {rise_plm(below.density, cell.density, above.density),
                   rise_plm(below.velocity, cell.velocity, above.velocity),
                   rise_plm(below.energy, cell.energy, above.energy)});
  });
  line.barrier();
  const auto state_at_face = [&](auto at, Real side) {
    const PureCell cell = w(at), rise = rises(at);
    const Real u = cell.energy + side * rise.energy;
    return FaceState{
        {cell.density + side * rise.density, u, gas.pressure_from_u(u), gas.modulus_from_u(u)},
        cell.velocity + side * rise.velocity};
  };
  sweep(line.template narrowed<axis, 0, high_faces>(), [&](auto at) {
    const FaceFlux flux =
        flux_hllc<axis>(state_at_face(shift<axis, -1>(at), 1), state_at_face(at, -1));
    fluxes.set(at, {flux.mass, flux.momentum, flux.energy});
  });
}

// A block with any number of gases.
struct MixedBlock {
  FluidBlock fluid;
  DeviceSpan<const IdealGas> gases;
  Real3 step_over_width;  // 0 along unused axes
  BlockView troubled;     // null, or positive in cells whose faces must be of first order
};

// One of a pair of gases. Among any other number, each is the first.
template <int n>
using Slot = std::integral_constant<int, n>;

// body(id, its slot). With `pair` there are exactly two gases, and the loop is unrolled.
template <bool pair, class Body>
TUMULT_INLINE void for_each_gas(IdSet ids, const Body& body) {
  if constexpr (pair) {
    body(ids.front(), Slot<0>());
    body((ids - IdSet::only(ids.front())).front(), Slot<1>());
  } else {
    for (const int id : ids) body(id, Slot<0>());
  }
}

inline constexpr int mixed_own_scratch = reals_in<GasMixture, SlopeRules, Real, Bulk, Real, Real>;
inline constexpr int mixed_face_scratch =
    mixed_own_scratch + reals_in<Real3, Real3, Portion, Portion, Bulk, Real, Real>;

// Scratch cannot hold a number of materials that is known only at run time, so each pass over them
// takes one material's portions afresh. Those of a pair are kept, and so are the masses on their
// faces.
template <int axis, int high_faces, class Line, bool pair = false>
class MixedFaces {
  template <class T>
  using Scratch = decltype(scratch<T>(std::declval<Line>()));
  template <class T>
  using OwnScratch = decltype(own_scratch<T>(std::declval<Line>()));

 public:
  TUMULT_INLINE MixedFaces(const Line& line, const MixedBlock& block)
      : line_(line),
        block_(block),
        mixture_(own_scratch<GasMixture>(line)),
        velocity_(scratch<Real3>(line)),
        rules_(own_scratch<SlopeRules>(line)),
        portion_(scratch<Portion>(line)),
        masses_(line),
        transport_(own_scratch<Real>(line)),
        second_(line) {
    close_cells();
    set_slope_rules();
  }

  // Fills all of `fluxes` but their masses.
  template <class Fluxes>
  TUMULT_INLINE void solve(Fluxes& fluxes) {
    OnFaces<Bulk> sums(line_);
    auto velocity_rise = scratch<Real3>(line_);
    sweep(sloped(), [&](auto at) {
      sums.set(at, {}, {});
      velocity_rise.set(at,
                        rules_(at).order * rise_plm(velocity_(shift<axis, -1>(at)), velocity_(at),
                                                    velocity_(shift<axis, 1>(at))));
    });
    for_each_gas<pair>(block_.fluid.ids, [&](int id, auto slot) {
      const IdealGas gas = block_.gases[id];
      const auto& portion = pair ? portions(slot) : take_portions(id, slot);
      reconstruct(portion, [&](auto at, const Portion& low, const Portion& high) {
        sums.set(at, with(sums.low(at), gas, low), with(sums.high(at), gas, high));
        if constexpr (pair) masses(slot).set(at, mass_of(low), mass_of(high));
      });
    });
    line_.barrier();
    sweep(faces(), [&](auto at) {
      const auto below = shift<axis, -1>(at);
      const FaceFlux flux =
          flux_hllc<axis>({sums.high(below), velocity_(below) + velocity_rise(below)},
                          {sums.low(at), velocity_(at) - velocity_rise(at)});
      transport_.set(at, flux.transport);
      fluxes.set(at, {0, flux.momentum, flux.energy});
    });
  }

  // After `solve`: one material rides on the mixture.
  template <class Fluxes, int n = 0>
  TUMULT_INLINE void carry(int id, Fluxes& mass_fluxes, Slot<n> slot = {}) {
    OnFaces<Real>& mass = masses(slot);
    if constexpr (!pair) {
      reconstruct(take_portions(id, slot), [&](auto at, const Portion& low, const Portion& high) {
        mass.set(at, mass_of(low), mass_of(high));
      });
    }
    line_.barrier();
    sweep(faces(), [&](auto at) {
      const Real left = mass.high(shift<axis, -1>(at)), right = mass.low(at);
      mass_fluxes.set(at, transport_(at) * (transport_(at) > 0 ? left : right));
    });
  }

 private:
  struct Imbalance {
    Real rise, fall;
  };

  // Of a cell. Its low face is solved at its own point.
  template <class T>
  struct OnFaces {
    TUMULT_INLINE explicit OnFaces(const Line& line)
        : low(own_scratch<T>(line)), high(scratch<T>(line)) {}

    template <class Index>
    TUMULT_INLINE void set(const Index& at, const T& on_low, const T& on_high) {
      low.set(at, on_low);
      high.set(at, on_high);
    }

    OwnScratch<T> low;
    Scratch<T> high;
  };

  struct SecondGas {
    TUMULT_INLINE explicit SecondGas(const Line& line)
        : portion(scratch<Portion>(line)), masses(line) {}

    Scratch<Portion> portion;
    OnFaces<Real> masses;
  };
  struct Nothing {
    TUMULT_INLINE explicit Nothing(const Line& /*line*/) {}
  };

  TUMULT_INLINE Scratch<Portion>& portions(Slot<0> /*slot*/) { return portion_; }
  TUMULT_INLINE Scratch<Portion>& portions(Slot<1> /*slot*/) { return second_.portion; }
  TUMULT_INLINE OnFaces<Real>& masses(Slot<0> /*slot*/) { return masses_; }
  TUMULT_INLINE OnFaces<Real>& masses(Slot<1> /*slot*/) { return second_.masses; }

  TUMULT_INLINE auto sloped() const { return line_.template narrowed<axis, 1, high_faces>(); }
  TUMULT_INLINE auto faces() const { return line_.template narrowed<axis, 0, high_faces>(); }

  TUMULT_INLINE static Bulk with(const Bulk& sum, const IdealGas& gas, const Portion& face) {
    const Real u = face.fraction * face.energy;
    return {sum.density + face.fraction * face.density, sum.energy + u,
            sum.pressure + gas.pressure_from_u(u), sum.modulus + gas.modulus_from_u(u)};
  }

  TUMULT_INLINE static Real mass_of(const Portion& face) { return face.fraction * face.density; }

  // use(at, low, high) with a gas's portions on the two faces of each cell.
  template <class Use>
  TUMULT_INLINE void reconstruct(const Scratch<Portion>& portion, const Use& use) const {
    sweep(sloped(), [&](auto at) {
      const Portion rise = rise_plm(portion(shift<axis, -1>(at)), portion(at),
                                    portion(shift<axis, 1>(at)), rules_(at));
      use(at, at_face(portion(at), rise, -1), at_face(portion(at), rise, 1));
    });
  }

  TUMULT_INLINE void close_cells() {
    auto sums = own_scratch<GasSums>(line_);
    const FluidBlock& fluid = block_.fluid;
    sweep(line_, [&](auto at) { sums.set(at, {}); });
    for_each_gas<pair>(fluid.ids, [&](int id, auto /*slot*/) {
      const IdealGas gas = block_.gases[id];
      const BlockView mass = fluid.mass(id);
      inner(line_, [&](auto at) { sums.set(at, sums(at).with(gas, mass(at))); });
    });
    inner(line_, [&](auto at) {
      const Motion motion =
          motion_of(sums(at).density, fluid.momentum.vector(at), fluid.energy(at));
      mixture_.set(at, GasMixture::close(sums(at), motion.internal_energy));
      velocity_.set(at, motion.velocity);
    });
  }

  template <int n>
  TUMULT_INLINE Scratch<Portion>& take_portions(int id, Slot<n> slot) {
    const IdealGas gas = block_.gases[id];
    const BlockView mass = block_.fluid.mass(id);
    Scratch<Portion>& portion = portions(slot);
    line_.barrier();
    inner(line_, [&](auto at) { portion.set(at, mixture_(at).portion(gas, mass(at))); });
    line_.barrier();
    return portion;
  }

  TUMULT_INLINE void set_slope_rules() {
    auto totals = own_scratch<Imbalance>(line_);
    const Real3 pace = block_.step_over_width;
    sweep(sloped(), [&](auto at) {
      const Real3 v = velocity_(at);
      rules_.set(at, {steepest_fraction(dot({abs(v.x), abs(v.y), abs(v.z)}, pace)), 1, 1, 1});
      totals.set(at, {});
    });
    if (block_.troubled.data != nullptr) {
      const BlockView troubled = block_.troubled;
      inner(sloped(), [&](auto at) {
        if (troubled(shift<axis, -1>(at)) + troubled(at) + troubled(shift<axis, 1>(at)) > 0)
          rules_.set(at, {0, 1, 1, 0});
      });
    }
    for_each_gas<pair>(block_.fluid.ids, [&](int id, auto slot) {
      const auto& portion = take_portions(id, slot);
      sweep(sloped(), [&](auto at) {
        const Real rise =
            rise_of_fraction(portion(shift<axis, -1>(at)).fraction, portion(at).fraction,
                             portion(shift<axis, 1>(at)).fraction, rules_(at).steepest);
        totals.set(at, {totals(at).rise + max(rise, 0.0_r), totals(at).fall + max(-rise, 0.0_r)});
      });
    });
    sweep(sloped(),
          [&](auto at) { rules_.set(at, balanced(rules_(at), totals(at).rise, totals(at).fall)); });
  }

  Line line_;
  const MixedBlock& block_;
  OwnScratch<GasMixture> mixture_;
  Scratch<Real3> velocity_;
  OwnScratch<SlopeRules> rules_;
  Scratch<Portion> portion_;
  OnFaces<Real> masses_;
  OwnScratch<Real> transport_;
  std::conditional_t<pair, SecondGas, Nothing> second_;
};

}  // namespace tumult
