// The randomly rippled interface of the Richtmyer-Meshkov problem.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <vector>

#include "mesh/geometry.hpp"
#include "mesh/shape.hpp"

namespace tumult {

// The surface x = x0 + sum over n and m of (a cos k_m z + b sin k_m z) cos k_n y
//                                        + (g cos k_m z + d sin k_m z) sin k_n y.
class Ripples {
 public:
  struct Params {
    double x0, amplitude;
    int modes, first_mode, seed;
    int samples;  // along each axis of a cell
  };

  Ripples(const Params& params, int dimensions);

  // For each cell of a block, with x fastest, the share of its samples that lie to the left of the
  // surface. Any thread may call it.
  std::vector<double> left_shares(const Shape& shape, const Geometry& geometry) const;

 private:
  // The lines of samples along x that meet the surface in one cell of a row.
  struct Crossing {
    double cell;  // its low face, in cell widths from the middle of the domain
    int lines, left_samples;
  };
  using Row = std::vector<Crossing>;  // in order of x

  // The blocks of a level that lie behind one another along x share their rows.
  struct Rows {
    std::once_flag found;
    std::vector<Row> rows;  // with y fastest
  };

  std::vector<Row> find_rows(const Shape& shape, const Geometry& geometry) const;
  void add_crossing(Row& row, const Geometry& geometry, double x) const;
  int samples_along(int axis) const { return axis < dimensions_ ? params_.samples : 1; }

  Params params_;
  int dimensions_;
  std::vector<std::array<double, 4>> modes_;  // a, b, g and d, with m fastest
  double height_ = 0;                         // that no point of the surface exceeds
  mutable std::mutex mutex_;
  mutable std::map<std::array<double, 5>, Rows> known_;
};

}  // namespace tumult
