// The scheme, and what its specialisations share.
//
// Each material of a cell has a Portion: a volume fraction, and a density and energy of its own.
// Those and the velocity are reconstructed. An ideal gas adds the pressure and modulus that its
// energy on the face gives. The other materials together add the cell's stored pressure and their
// part of its stored modulus, both reconstructed. The sums go to the Riemann solver, and each mass
// moves with the volume that crosses the face.
//
// A face between two blocks is solved by both, so pure.hpp, pair.hpp and mixed.hpp give the same
// bits wherever more than one of them applies.
#pragma once

#include "matter/ideal_gas.hpp"
#include "physics/hydro/reconstruction/line.hpp"
#include "physics/hydro/riemann/hllc.hpp"

namespace tumult {

template <class T>
struct BothFaces {
  T low, high;
};

// What a portion adds on a face. For any other material than an ideal gas, `gas` is zero.
TUMULT_INLINE Bulk bulk_of(const IdealGas& gas, const Portion& face) {
  const Real u = face.fraction * face.energy;
  return {face.fraction * face.density, u, gas.pressure_from_u(u), gas.modulus_from_u(u)};
}

// The velocities on a cell's faces.
template <class Line, class Method, class Velocity>
class FaceVelocities {
  struct Component {
    Velocity velocity;
    int c;

    template <class Index>
    TUMULT_INLINE Real operator()(const Index& at) const {
      return velocity(at)[c] - velocity(Line::below(at))[c];
    }
  };

 public:
  TUMULT_INLINE FaceVelocities(const Line& line, const Method& method, const Velocity& velocity)
      : velocity_(velocity),
        x_(reconstruct(line, method, sharp, Component{velocity, 0})),
        y_(reconstruct(line, method, sharp, Component{velocity, 1})),
        z_(reconstruct(line, method, sharp, Component{velocity, 2})) {}

  template <class Index>
  TUMULT_INLINE BothFaces<Real3> changes(const Index& at) const {
    const Edges x = x_(at), y = y_(at), z = z_(at);
    return {{x.low, y.low, z.low}, {x.high, y.high, z.high}};
  }

  // `order` is 1, or 0 for first order.
  template <class Index>
  TUMULT_INLINE BothFaces<Real3> operator()(const Index& at, Real order = 1) const {
    const BothFaces<Real3> change = changes(at);
    return {velocity_(at) + order * change.low, velocity_(at) + order * change.high};
  }

 private:
  Velocity velocity_;
  decltype(reconstruct(std::declval<Line>(), std::declval<Method>(), sharp,
                       std::declval<Component>())) x_,
      y_, z_;
};

// The flux of what has the values `left` and `right` on the face, for each unit of `speed`.
TUMULT_INLINE Real upwind(Real speed, Real left, Real right) {
  return speed * (speed > 0 ? left : right);
}

}  // namespace tumult
