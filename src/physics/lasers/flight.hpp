// The flight of rays through one cell. Time is multiplied by the speed of light, and densities are
// over the critical one, so that a ray obeys x'' = -grad(n) / 2 and has the speed sqrt(1 - n).
//
// If n is linear in each Cartesian coordinate, each is a parabola in time: Kaiser, Phys. Rev. E 61,
// 895 (2000). Around an axis or a centre, n is instead linear in 1 / r^2. Then r^2 is a parabola
// too, whatever the ray's angular momentum, so the paths are exact in three dimensions.
#pragma once

#include "base/elementary.hpp"
#include "base/lanes.hpp"

namespace tumult {

// How a parabola leaves the space between two faces.
struct Exit {
  Lanes time, speed;
  Lanes sign;  // 1 through the high face, and -1 through the low one

  // The last two are the distances to the faces. Neither root is found by a difference, and a ray
  // at rest gets a huge time.
  TUMULT_INLINE Exit(Lanes velocity, Lanes acceleration, Lanes below, Lanes above) {
    const Mask rises = velocity > 0 || (velocity == 0 && acceleration > 0);
    const Lanes start = abs(velocity), push = select(rises, acceleration, -acceleration),
                ahead = select(rises, above, below), behind = select(rises, below, above),
                square = start * start + 2 * push * ahead;
    const Mask arrives = square > 0 || push >= 0;
    speed = sqrt(select(arrives, square, start * start - 2 * push * behind));
    time = select(arrives, 2 * ahead + 1e-100, start + speed) /
           select(arrives, start + speed + 1e-200, -push);
    sign = select(arrives, 1, -1) * select(rises, 1, -1);
  }
};

// A cell as the rays in it see it. If it is `radial`, the first coordinate is r^2.
template <int dimensions, bool radial>
struct OpticalCell {
  Lanes low[dimensions], high[dimensions];
  Lanes base, slopes[dimensions];
  Lanes opacity;  // the optical depth is this times the integral of n^2 over time
  Lanes heat;     // as in Optical, in quanta
  Mask on_axis;

  // The radial slope's part of the density.
  TUMULT_INLINE Lanes radial_part(const Lanes* u) const {
    return slopes[0] / select(on_axis, 1, u[0]);
  }

  TUMULT_INLINE Lanes other_parts(const Lanes* u) const {
    Lanes sum = base;
    TUMULT_UNROLL
    for (int axis = radial ? 1 : 0; axis < dimensions; ++axis)
      sum += slopes[axis] * (u[axis] - low[axis]);
    return sum;
  }

  TUMULT_INLINE Lanes density(const Lanes* u) const {
    return radial ? other_parts(u) + radial_part(u) : other_parts(u);
  }

  // For a radius, (r^2)'' = 2 (v^2 - v_z^2) - r dn/dr, in which the radial parts cancel.
  TUMULT_INLINE Lanes acceleration(int axis, const Lanes* u, Lanes axial_velocity) const {
    if (radial && axis == 0) return 2 * ((1 - other_parts(u)) - axial_velocity * axial_velocity);
    return -0.5 * slopes[axis];
  }

  // What a ray of this energy loses at this optical depth. Opacity falls as T^-1.5, so no ray can
  // leave a cell hotter than it would if it bleached the cell bit by bit.
  TUMULT_INLINE Lanes loss(Lanes energy, Lanes depth) const {
    const Lanes frozen = energy * (1 - portable::exp(-depth));
    const Mask bleaches = frozen > 2 * heat;
    if (!any(bleaches)) return frozen;
    return select(bleaches, min(frozen, heat * portable::pow(2.5 * depth * energy / heat, 0.4)),
                  frozen);
  }
};

}  // namespace tumult
