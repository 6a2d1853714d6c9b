// A level of multigrid, and the system that every level holds:
//
//   sink x + sum over faces of conductance (x - neighbour's x)
//          + giving x - share (sum of giving x) / (sum of share) = right side
//
// for each cell and component. The last two terms, which a system may lack, move what a cell's
// components give among them. All coefficients are amounts for the whole cell or face, and none is
// negative. Beyond a wall x is 0.
#pragma once

#include <utility>

#include "solvers/grid.hpp"

namespace tumult {

struct CellTerms {
  Values sink, giving, share;
};

class Level {
 public:
  Level() = default;
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  virtual ~Level() = default;

  // Coarsens the coefficients into the next level.
  virtual void restrict_terms() = 0;

  // A step of Jacobi's method on `solution`, with each cell's components solved together.
  virtual void relax(const Values& right, double weight, bool from_zero) = 0;

  // Makes the residual the right side of the next level; and adds that level's solution.
  virtual void restrict_residual(const Values& right) = 0;
  virtual void take_correction() = 0;

  CellTerms terms() const { return {sink_, giving_, share_}; }
  const Values& right_side() const { return right_; }
  const Values& solution() const { return solution_; }

 protected:
  template <class Extent>
  void reset_cells(const Extent& extent, int components, bool coupled) {
    for (GridArray* array : {&sink_, &right_, &solution_, &spare_})
      array->reset(extent, components);
    for (GridArray* array : {&giving_, &share_}) array->reset(extent, coupled ? components : 0);
  }

  GridArray sink_, giving_, share_, right_, solution_, spare_;
};

}  // namespace tumult
