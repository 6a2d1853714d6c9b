// A fixed mass. Within its softening radius it is a uniform sphere, so beyond that it is exact.
#pragma once

#include "exec/strip.hpp"
#include "mesh/geometry.hpp"

namespace tumult {

struct PointMass {
  double gm = 0;  // the mass times Newton's constant
  Position position{};
  double softening = 0;
  int dimensions = 1;

  // From the mass to the cells' centres. Along an unused axis there is no distance.
  TUMULT_INLINE Vec3<Lanes> offset(const Geometry& block, const Strip& at) const {
    const auto along = [&](int axis) -> Lanes {
      return axis < dimensions ? block.position(axis, at.index(axis) + 0.5) - position[axis] : 0;
    };
    return {along(0), along(1), along(2)};
  }

  TUMULT_INLINE Vec3<Lanes> acceleration(const Geometry& block, const Strip& at) const {
    if (gm == 0) return {0, 0, 0};
    const Vec3<Lanes> d = offset(block, at);
    const Lanes r = max(sqrt(dot(d, d)), Lanes(softening));
    return (-gm / (r * r * r)) * d;
  }

  TUMULT_INLINE Lanes potential(const Geometry& block, const Strip& at) const {
    if (gm == 0) return 0;
    const Vec3<Lanes> d = offset(block, at);
    const Lanes square = dot(d, d), r = max(sqrt(square), Lanes(softening));
    return -gm / r * (1.5 - 0.5 * (square / (r * r)));
  }
};

}  // namespace tumult
