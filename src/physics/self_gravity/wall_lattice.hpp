// Evenly spaced points on the sides where the potential is held. They belong to no block, so they
// stay as they are when the mesh is refined or distributed.
#pragma once

#include "base/vec3.hpp"

namespace tumult {

// The points lie at the middles of equal intervals. An unused axis has one.
struct LatticeAxis {
  enum End { open, mirror, periodic };

  int points = 1;
  double low = 0, spacing = 1;
  End ends[2]{open, open};

  // Lagrange's weights for up to four points around a position.
  struct Stencil {
    int count;
    int point[4];
    double weight[4];
  };

  TUMULT_INLINE Stencil around(double position) const {
    Stencil stencil{min(points, 4), {}, {}};
    const double s = (position - low) / spacing - 0.5;
    int first = static_cast<int>(s + 1) - 1 - (stencil.count - 1) / 2;
    if (ends[0] == open) first = max(first, 0);
    if (ends[1] == open) first = min(first, points - stencil.count);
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

 private:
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

  // body(point, weight) for the points from which a value at the position is interpolated.
  template <class Body>
  TUMULT_INLINE void for_each_around(const Position& position, const Body& body) const {
    const LatticeAxis::Stencil u = along[0].around(position[tangents[0]]),
                               v = along[1].around(position[tangents[1]]);
    for (int j = 0; j < v.count; ++j) {
      for (int i = 0; i < u.count; ++i)
        body(first + v.point[j] * along[0].points + u.point[i], u.weight[i] * v.weight[j]);
    }
  }
};

}  // namespace tumult
