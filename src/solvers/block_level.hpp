// The levels of multigrid that are made by shrinking every block.
#pragma once

#include "solvers/level.hpp"
#include "solvers/sides.hpp"

namespace tumult {

class BlockLevel : public Level {
 public:
  explicit BlockLevel(Sides& sides) : sides_(sides) {}

  void reset(const Grid& grid, int components, BlockLevel* coarser);

  const Grid& grid() const { return grid_; }
  Faces conductances() const { return conductances_.faces(); }

  // The left side for the present solution.
  void multiply(const Values& result);

  void restrict_terms() override;
  void relax(const Values& right, double weight, bool from_zero) override;
  void restrict_residual(const Values& right) override;
  void take_correction() override;

 private:
  Sides& sides_;
  Grid grid_;
  FaceArrays conductances_;
  BlockLevel* coarser_ = nullptr;
};

// to = keep to + a x + b y, in the interior.
void combine_values(const Grid& grid, const Values& to, double keep, double a, const Values& x,
                    double b, const Values& y);

}  // namespace tumult
