// The states on the faces of a line that holds one material: an ideal gas, or one whose closure is
// stored.
#pragma once

#include "physics/common/closure_view.hpp"
#include "physics/hydro/faces/portions.hpp"

namespace tumult {

struct GasState {
  Real density, energy;
  Real3 velocity;
};

template <bool stored>
using PureState = std::conditional_t<stored, FaceState, GasState>;

// A line keeps each cell's state and the change to its high face. The change to its low face is the
// opposite, unless the method is a wide one.
template <bool stored, class Method>
inline constexpr ScratchNeed pure_scratch{
    .values = Method::reach * reals_in<PureState<stored>> + (Method::reach == 2 ? 1 : 0),
    .halo = Method::reach,
    .own = Method::reach == 2 ? 1 : reals_in<PureState<stored>>};

// What Shocks needs to know of such a line.
template <bool stored>
TUMULT_INLINE auto stiffness_of(const ClosureView& view, int b) {
  return [closed = stored ? view.state(b) : BlockView{}](auto at) {
    return stored ? closed(at, ClosedFields::modulus) : 0;
  };
}

template <bool stored, class Line>
class PureFaces {
  using State = PureState<stored>;
  using LowChange = std::conditional_t<Line::reach == 2, Real, State>;  // the first is not used

 public:
  template <class Method>
  TUMULT_INLINE PureFaces(const Line& line, const Method& method, const ClosureView& view, int b,
                          int id)
      : gas_(view.gases[id]),
        cells_(scratch<State>(line.all())),
        low_(own_scratch<LowChange>(line.all())),
        high_(scratch<State>(line.all())) {
    const FluidBlock fluid = view.fluid(b);
    const BlockView mass = fluid.mass(id), closed = stored ? view.state(b) : BlockView{};
    inner(line.all(), [&](auto at) {
      const Motion motion = motion_of(mass(at), fluid.momentum.vector(at), fluid.energy(at));
      cells_.set(at, packed({{mass(at), motion.internal_energy,
                              stored ? closed(at, ClosedFields::pressure) : 0,
                              stored ? closed(at, ClosedFields::modulus) : 0},
                             motion.velocity}));
    });
    line.barrier();
    reconstruct_faces(line, method);
    line.barrier();
  }

  template <class Index>
  TUMULT_INLINE FaceState low(const Index& at) const {
    if constexpr (Line::reach == 2) {
      return on_face(cells_(at), -1, high_(at));
    } else {
      return on_face(cells_(at), 1, low_(at));
    }
  }
  template <class Index>
  TUMULT_INLINE FaceState high(const Index& at) const {
    return on_face(cells_(at), 1, high_(at));
  }
  template <class Index>
  TUMULT_INLINE Real3 velocity(const Index& at) const {
    return cells_(at).velocity;
  }

 private:
  TUMULT_INLINE static State packed(const FaceState& state) {
    if constexpr (stored) {
      return state;
    } else {
      return {state.bulk.density, state.bulk.energy, state.velocity};
    }
  }

  TUMULT_INLINE FaceState unpacked(const State& state) const {
    if constexpr (stored) {
      return state;
    } else {
      const Real u = state.energy;
      return {{state.density, u, gas_.pressure_from_u(u), gas_.modulus_from_u(u)}, state.velocity};
    }
  }

  TUMULT_INLINE FaceState on_face(const State& mean, Real sign, const State& by) const {
    const FaceState cell = unpacked(mean), change = unpacked(by);
    const Bulk& more = change.bulk;
    return unpacked(packed({cell.bulk + Bulk{sign * more.density, sign * more.energy,
                                             sign * more.pressure, sign * more.modulus},
                            cell.velocity + sign * change.velocity}));
  }

  template <class Method>
  TUMULT_INLINE void reconstruct_faces(const Line& line, const Method& method) {
    const auto edges_of = [&](auto member) {
      return reconstruct(line, method, cautious, steps_of<Line>([this, member](auto at) {
                           return member(unpacked(cells_(at)).bulk);
                         }));
    };
    const auto velocity_at = [this](auto at) { return velocity(at); };
    const FaceVelocities<Line, Method, decltype(velocity_at)> velocities(line, method, velocity_at);
    const auto densities = edges_of([](const Bulk& cell) { return cell.density; });
    const auto energies = edges_of([](const Bulk& cell) { return cell.energy; });
    const auto fill = [&](const auto& pressures, const auto& moduli) {
      sweep(line.sloped(), [&](auto at) {
        const Bulk cell = unpacked(cells_(at)).bulk;
        const Edges rho = kept_positive<Line::reach>(densities(at), cell.density),
                    u = stored ? energies(at)
                               : kept_positive<Line::reach>(energies(at), cell.energy),
                    p = pressures(at),
                    modulus = kept_positive<Line::reach>(moduli(at), cell.modulus);
        const BothFaces<Real3> v = velocities.changes(at);
        if constexpr (Line::reach > 2)
          low_.set(at, packed({{rho.low, u.low, p.low, modulus.low}, v.low}));
        high_.set(at, packed({{rho.high, u.high, p.high, modulus.high}, v.high}));
      });
    };
    if constexpr (stored) {
      const auto pressures = edges_of([](const Bulk& cell) { return cell.pressure; });
      const auto moduli = edges_of([](const Bulk& cell) { return cell.modulus; });
      fill(pressures, moduli);
    } else {
      const auto unused = [](auto /*at*/) { return Edges{}; };
      fill(unused, unused);
    }
  }

  IdealGas gas_;
  LineScratch<State, Line> cells_;
  OwnLineScratch<LowChange, Line> low_;
  LineScratch<State, Line> high_;
};

}  // namespace tumult
