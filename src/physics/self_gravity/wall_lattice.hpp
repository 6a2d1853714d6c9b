// Equal patches on the sides where the potential is held, each with a point at its middle. They
// belong to no block, so they stay as they are when the mesh is refined or distributed.
#pragma once

#include "base/vec3.hpp"

namespace tumult {

// Weights for a few points along an axis.
struct LatticeStencil {
  int count;
  int point[4];
  double weight[4];
};

// An unused axis has one point.
struct LatticeAxis {
  enum End { open, mirror, periodic };

  int points = 1;
  double low = 0, spacing = 1;
  End ends[2]{open, open};

  // The parts of an interval that lie in each patch. It is no wider than they are.
  TUMULT_INLINE LatticeStencil covering(double middle, double width) const {
    if (points == 1) return {1, {0}, {1}};
    const double size = width / spacing, start = (middle - low) / spacing - 0.5 * size;
    const int first = min(static_cast<int>(start + 1e-3 * size), points - 1);
    const double part = (first + 1 - start) / size;
    if (part > 0.999 || first + 1 == points) return {1, {first}, {1}};
    return {2, {first, first + 1}, {part, 1 - part}};
  }

  // Lagrange's weights for the value at a position.
  TUMULT_INLINE LatticeStencil around(double position) const {
    LatticeStencil stencil{min(points, 4), {}, {}};
    const double s = (position - low) / spacing - 0.5;
    const int first = inside(static_cast<int>(s + 1) - 1 - (stencil.count - 1) / 2, stencil.count);
    for (int n = 0; n < stencil.count; ++n) {
      double above = 1, below = 1;
      for (int other = 0; other < stencil.count; ++other) {
        if (other != n) above *= s - (first + other), below *= n - other;
      }
      stencil.point[n] = folded(first + n);
      stencil.weight[n] = above / below;
    }
    return stencil;
  }

  // The weights for the amount in the n-th third of a patch, from the parabola that has the
  // amounts of three patches.
  LatticeStencil third(int n) const {
    if (points < 3) return {1, {n / 3}, {1.0 / 3}};
    const int first = inside(n / 3 - 1, 3);
    const double x = (n + 0.5) / 3 - (first + 1.5), bend = x * x + 1.0 / 108 - 1.0 / 12;
    return {3,
            {folded(first), folded(first + 1), folded(first + 2)},
            {(bend - x) / 6, (1 - bend) / 3, (bend + x) / 6}};
  }

 private:
  // Moves a run of points away from the open ends.
  TUMULT_INLINE int inside(int first, int count) const {
    if (ends[0] == open) first = max(first, 0);
    return ends[1] == open ? min(first, points - count) : first;
  }
  TUMULT_INLINE int folded(int n) const {
    if (ends[0] == periodic) return (n + points) % points;
    return n < 0 ? -1 - n : n >= points ? 2 * points - 1 - n : n;
  }
};

// The points of one side, which are numbered from `first` on.
struct WallPoints {
  int first = 0;
  int tangents[2]{};
  LatticeAxis along[2];

  TUMULT_INLINE int size() const { return along[0].points * along[1].points; }

  // body(point, weight) for the product of stencils along the two tangents.
  template <class Body>
  TUMULT_INLINE void for_each(const LatticeStencil& u, const LatticeStencil& v,
                              const Body& body) const {
    for (int j = 0; j < v.count; ++j) {
      for (int i = 0; i < u.count; ++i)
        body(first + v.point[j] * along[0].points + u.point[i], u.weight[i] * v.weight[j]);
    }
  }
};

}  // namespace tumult
