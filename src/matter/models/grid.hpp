// Bilinear interpolation between nodes of any spacing.
#pragma once

#include "base/elementary.hpp"

namespace tumult {

// The coordinate in which values are linear between nodes. The last two are SP5's stand-ins for
// log2(2^n (1 + f)): n + f, and n + f + f (1 - f) / 3.
enum class Spacing : int { linear, logarithmic, first_order_log, second_order_log };

struct Coordinate {
  double value, slope;
};

TUMULT_INLINE Coordinate coordinate_of(Spacing spacing, double x) {
  if (spacing == Spacing::linear) return {x, 1};
  x = min(max(x, 1e-300), 1e300);
  if (spacing == Spacing::logarithmic)
    return {portable::log(x) / portable::ln2, 1 / (portable::ln2 * x)};
  const int n = portable::exponent_of(x);
  const double unit = portable::two_to_the(-n), f = x * unit - 1;
  if (spacing == Spacing::first_order_log) return {n + f, unit};
  return {n + f + f * (1 - f) / 3, (4 - 2 * f) / 3 * unit};
}

TUMULT_INLINE double at_coordinate(Spacing spacing, double coordinate) {
  if (spacing == Spacing::linear) return coordinate;
  if (spacing == Spacing::logarithmic) return portable::exp(coordinate * portable::ln2);
  const double n = std::floor(min(max(coordinate, -1000.0), 1000.0)), r = coordinate - n;
  return portable::two_to_the(static_cast<int>(n)) *
         (spacing == Spacing::first_order_log ? 1 + r : 3 - sqrt(4 - 3 * r));
}

// The last cell whose first node is at most `wanted`, or else the first. `hint` is tried first. If
// the nodes do not rise throughout, it is a cell across which they rise through `wanted`.
template <class Node>
TUMULT_INLINE int find_cell(const Node& node, int nodes, double wanted, int hint) {
  if (hint + 1 < nodes && node(hint) <= wanted && wanted < node(hint + 1)) return hint;
  int low = 0, high = nodes - 1;
  while (high - low > 1) {
    const int middle = (low + high) / 2;
    (node(middle) <= wanted ? low : high) = middle;
  }
  return low;
}

struct Bracket {
  int cell;
  double weight, slope;  // of the upper node, and its derivative
};

// Arrays are named by where they start in a table's one buffer, so that can be copied anywhere.
struct GridAxis {
  int start, size;  // the nodes, and then their coordinates
  int first, last;  // the source's own nodes; the cells of the rim around them are linear
  Spacing spacing;
  double offset;  // added before taking the coordinate

  TUMULT_INLINE bool in_rim(int cell) const { return cell < first || cell >= last; }

  TUMULT_INLINE bool covers(const double* data, double x) const {
    return x >= data[start + first] && x <= data[start + last];
  }

  TUMULT_INLINE Bracket locate(const double* data, double x, int& hint) const {
    const double* nodes = data + start;
    const int cell = hint = find_cell([&](int n) { return nodes[n]; }, size, x, hint);
    const Coordinate here = in_rim(cell) ? Coordinate{x, 1} : coordinate_of(spacing, x + offset);
    const double* ends = nodes + cell + (in_rim(cell) ? 0 : size);
    const double inverse = 1 / (ends[1] - ends[0]);
    return {cell, (here.value - ends[0]) * inverse, here.slope * inverse};
  }

  // Where a function that has these values at the nodes takes the value `wanted`. Where it is flat
  // at an end of the axis, that is the end.
  template <class Node>
  TUMULT_INLINE double invert(const double* data, const Node& node, double wanted,
                              int& hint) const {
    return invert_in(data, hint = find_cell(node, size, wanted, hint), node, wanted);
  }
  template <class Node>
  TUMULT_INLINE double invert_in(const double* data, int cell, const Node& node,
                                 double wanted) const {
    const double low = node(cell), rise = node(cell + 1) - low;
    const double weight = rise > 0 ? (wanted - low) / rise : wanted < low ? 0 : 1;
    const double* ends = data + start + cell + (in_rim(cell) ? 0 : size);
    const double x = ends[0] + weight * (ends[1] - ends[0]);
    return in_rim(cell) ? x : at_coordinate(spacing, x) - offset;
  }
};

// In this form, equal ends give that very value.
TUMULT_INLINE double between(double low, double high, double weight) {
  return low + weight * (high - low);
}

struct Interpolated {
  double value, along_density, along_second;
};

// `values` has one row of `row` nodes for each density, and `stride` numbers at each node.
TUMULT_INLINE Interpolated interpolate(const double* values, int row, const Bracket& density,
                                       const Bracket& second, std::ptrdiff_t stride = 1) {
  const double* thin = values + (std::ptrdiff_t{density.cell} * row + second.cell) * stride;
  const double* dense = thin + row * stride;
  const double low = between(thin[0], thin[stride], second.weight),
               high = between(dense[0], dense[stride], second.weight);
  return {between(low, high, density.weight), (high - low) * density.slope,
          between(thin[stride] - thin[0], dense[stride] - dense[0], density.weight) * second.slope};
}

}  // namespace tumult
